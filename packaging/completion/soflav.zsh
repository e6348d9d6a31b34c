#compdef soflav

# @NEXT@

local kind choices prefix offset
_soflav_next "${(@Q)words[1,CURRENT-1]}" "$PREFIX"
compset -p $#prefix
case $kind in
files) _files ;;
directories) _files -/ ;;
programs) if [[ $PREFIX == */* ]]; then _files -g '*(-*)'; else _command_names -e; fi ;;
launch)
    shift $offset words
    ((CURRENT -= offset))
    _normal
    ;;
words)
    local -a all=(${(f)choices})
    local result=1
    compadd -- ${all:#*=} && result=0
    compadd -S '' -- ${(M)all:#*=} && result=0
    return result
    ;;
esac
