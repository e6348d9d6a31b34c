#!/bin/bash
# The time of a phrase in `soflav repl` with each compiler, in a short session and a long one.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

# session PHRASES: a variable, a function, a statement and an expression, over and over.
session() {
    for ((i = 0; i < $1 / 4; i++)); do
        printf '%s\n' "int v$i = $i;" "int f$i(int a) { return a + v$i; }" "v$i++;" "f$i(2)"
    done >"$1.in"
}

per_phrase() {
    awk -v total="$1" -v count="$2" 'BEGIN { printf "%.1f", total / count }'
}

table "A phrase of the toplevel (ms)" Phrases gcc clang tcc "gcc / tcc"
for plan in 40:5 500:1; do
    count=${plan%:*}
    session "$count"
    race "${plan#*:}" sh -c "soflav repl --cc gcc <$count.in" \
        --vs sh -c "soflav repl --cc clang <$count.in" --vs sh -c "soflav repl --cc tcc <$count.in"
    row "$count" "$(per_phrase "${MS[0]}" "$count")" "$(per_phrase "${MS[1]}" "$count")" \
        "$(per_phrase "${MS[2]}" "$count")" "$(ratio "${MS[0]}" "${MS[2]}")"
done
