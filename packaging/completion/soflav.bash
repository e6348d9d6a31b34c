# bash completion for soflav. It needs the bash-completion package, which loads it.
# shellcheck shell=bash

# @NEXT@

_soflav() {
    # shellcheck disable=SC2034 # _init_completion sets prev
    local cur prev words cword kind choices prefix offset word
    _init_completion -n =: || return
    local plain=()
    for word in "${words[@]:0:cword}"; do
        # xargs removes quotes and expands nothing.
        [[ $word == *[\\\'\"]* ]] && word=$(xargs printf %s <<<"$word" 2>/dev/null)
        plain+=("$word")
    done
    _soflav_next "${plain[@]}" "$cur"
    cur=${cur#"$prefix"}
    case $kind in
    files) _filedir ;;
    directories) _filedir -d ;;
    programs)
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$cur")
        ;;
    launch)
        # _command_offset counts readline's words, which also break at = and :.
        local before i=0
        printf -v before %s "${words[@]:0:offset}"
        while [[ $before && $i -lt $COMP_CWORD ]]; do before=${before#"${COMP_WORDS[i++]}"}; done
        _command_offset "$i"
        ;;
    words)
        mapfile -t COMPREPLY < <(compgen -P "${prefix##*=}" -W "$choices" -- "$cur")
        [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
        ;;
    esac
}

complete -F _soflav soflav
