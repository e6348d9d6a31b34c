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

# per_phrase COMPILER PHRASES: milliseconds, over one whole session.
per_phrase() {
    local start
    start=$(date +%s%N)
    soflav repl --cc "$1" <"$2.in" >/dev/null
    awk -v ns=$(($(date +%s%N) - start)) -v count="$2" 'BEGIN { printf "%.1f", ns / count / 1e6 }'
}

table "A phrase of the toplevel (ms)" Phrases gcc tcc "gcc / tcc"
session 4
per_phrase gcc 4 >/dev/null
per_phrase tcc 4 >/dev/null
for count in 100 500; do
    session "$count"
    gcc=$(per_phrase gcc "$count")
    tcc=$(per_phrase tcc "$count")
    row "$count" "$gcc" "$tcc" "$(ratio "$gcc" "$tcc")"
done
