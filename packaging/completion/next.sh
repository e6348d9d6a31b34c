# What may come next on a soflav command line, for bash and zsh alike. Commands and options are read
# from the program's --help, and flavours from its `list`, so nothing here follows the command table.
# shellcheck shell=bash disable=SC2034

_soflav_ask() {
    "$program" "$@" 2>/dev/null </dev/null
}

# The options in $help, one a line: the option, then the name of its value if it takes one.
_soflav_options() {
    printf '%s\n' "$help" | awk -F '  +' '/^  -/ && NF > 2 {
        n = split($2, word, /,? /)
        for (i = 1; i <= n && word[i] ~ /^-/; i++) {
            sub(/=.*/, "=", word[i])
            print word[i], (word[n] ~ /^-/ ? "" : word[n])
        }
    }'
}

# The words that may follow $1 in a command's name.
_soflav_commands() {
    _soflav_ask --help | sed -n "s/^ $1 \([a-z][a-z]*\).*/\1/p" | sort -u
}

# The name of positional argument $1 in the usage line of $help.
_soflav_operand() {
    printf '%s\n' "$help" | awk -v n="$1" 'NR == 1 {
        sub(/^usage: [a-z ]*/, "")
        gsub(/\[(-|OPTION)[^]]*\]+(\.\.\.)?|-- |-[a-z] [A-Z]+/, "")
        gsub(/[][]/, "")
        if (n <= NF) print $n; else if ($NF ~ /\.\.\.$/) print $NF
    }'
}

# Sets kind, choices and prefix for a value that --help calls $1.
_soflav_value() {
    case $1 in
    FLAVOUR | NAME,...)
        case $1$current in NAME,...*,*) prefix=$prefix${current%,*}, ;; esac
        case $layout in \~/*) layout=$HOME${layout#\~} ;; esac
        choices=$(_soflav_ask ${layout:+"--layout=$layout"} list | awk '{ print $1 }')
        ;;
    DIR | DIRECTORY) kind=directories ;;
    COMMAND | COMPILER | PROGRAM) kind=programs ;;
    NAME=FILE*) case $current in *=*) kind=files prefix=$prefix${current%%=*}= ;; esac ;;
    FILE* | PATH* | LIB | SOURCE* | ARGS*) kind=files ;;
    esac
}

# _soflav_next PROGRAM WORD... CURRENT sets the caller's variables:
#   kind     words, files, directories, programs, or launch for a command line of its own
#   choices  the words, one a line
#   prefix   the start of CURRENT that is not part of what is completed
#   offset   for launch, the number of words before that command line
_soflav_next() {
    local program=$1 name='' help='' layout='' option='' value='' operands=0 current
    case $program in \~/*) program=$HOME${program#\~} ;; esac
    kind=words choices='' prefix='' offset=0
    while shift && offset=$((offset + 1)) && [ $# -gt 1 ]; do
        if [ -n "$value" ]; then
            [ "$option" = --layout ] && layout=$1
            value=''
            continue
        fi
        case $1 in
        --layout) option=$1 value=DIR ;;
        --layout=*) layout=${1#*=} ;;
        -*) option=$1 value=$(_soflav_options | awk -v o="$1" '$1 == o { print $2 }') ;;
        *)
            if [ -n "$help" ]; then
                operands=$((operands + 1))
                [ "$(_soflav_operand $operands)" = COMMAND ] && kind=launch && return
            else
                _soflav_commands "$name" | grep -qxF -e "$1" || return 0
                [ -n "$(_soflav_commands "$name $1")" ] ||
                    help=$(_soflav_ask ${name:+"${name# }"} "$1" --help)
                name="$name $1"
            fi
            ;;
        esac
    done
    current=$1
    _soflav_current
}

# Completes $current, given what _soflav_next found before it.
_soflav_current() {
    case $value:$current in
    :-*=*)
        option=${current%%=*} prefix=${current%%=*}= current=${current#*=}
        case $option in
        --layout) value=DIR ;;
        -Wl,*--flavour) value=FLAVOUR ;;
        *) value=$(_soflav_options | awk -v o="$option" '$1 == o { print $2 }') ;;
        esac
        ;;
    :-*)
        choices=$(_soflav_options | cut -d ' ' -f 1 && echo --help)
        [ -n "$name" ] || choices=$(printf '%s\n' --help --layout --version)
        ;;
    :*)
        value=$(_soflav_operand $((operands + 1)))
        [ -n "$help" ] || choices=$(_soflav_commands "$name")
        ;;
    esac
    _soflav_value "$value"
}
