#!/bin/bash
# `soflav explain` against libtree. With -vv libtree shows the whole closure, as explain does; by
# default it leaves out the common libraries and all that they need.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

compare() {
    local title=$1
    shift
    race 100 soflav explain "$@" --vs soflav explain --json "$@" \
        --vs libtree -vv -p "$@" --vs libtree "$@"
    row "$title" "${MS[@]}" "$(ratio "${MS[2]}" "${MS[0]}")" "$(ratio "${MS[3]}" "${MS[0]}")"
}

# Dynamic programs in which both tools find everything, each file once.
programs=()
for file in /usr/bin/* /usr/sbin/*; do
    if [[ -f $file && ! -L $file ]] && readelf -d "$file" 2>/dev/null | grep NEEDED >/dev/null &&
        libtree -vv "$file" &>/dev/null && soflav explain "$file" &>/dev/null; then
        programs+=("$file")
    fi
    ((${#programs[@]} < 500)) || break
done

echo 'main = return ()' >Small.hs
printf '%s\n' 'import GHC' 'main = runGhc Nothing (return ())' >Large.hs
soflav adopt ghc rts >/dev/null
rts/bin/ghc -v0 -dynamic -threaded Small.hs -o small
rts/bin/ghc -v0 -dynamic -threaded -package ghc Large.hs -o large

objects() {
    soflav explain --json "$1" | jq '.objects | length'
}

table 'Explaining (ms)' Files explain 'explain --json' 'libtree -vv -p' libtree \
    'Speed against -vv' 'Against its default'
compare "${#programs[@]} system programs" "${programs[@]}"
compare "A Haskell program, $(objects small) libraries" small
compare "A Haskell program, $(objects large) libraries" large
