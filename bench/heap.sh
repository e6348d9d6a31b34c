#!/bin/bash
# The checked heap against valgrind, with malloc as the floor.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

COUNT=2000000
cc -O2 -DPLAIN "$ROOT/bench/heap/churn.c" -o plain
for flavour in vanilla debug; do
    cc -O2 -I"$ROOT/rts/include" "$ROOT/bench/heap/churn.c" "$BUILD/rts/$flavour/libHSrts-1.0.so" \
        "-Wl,-rpath,$BUILD/rts/$flavour" -o $flavour
done

# best COMMAND...: the least processor time of three runs, in milliseconds.
best() {
    local TIMEFORMAT='%3U %3S'
    for _ in 1 2 3; do
        { time "$@" >/dev/null; } 2>&1
    done | awk '{ print ($1 + $2) * 1000 }' | sort -g | sed -n 1p
}

table 'Two million blocks (ms)' Work malloc vanilla debug valgrind 'valgrind / debug'
for work in trees mixed; do
    [[ $(./plain $work $COUNT) == "$(./debug $work $COUNT 2>&1)" ]]
    debug=$(best ./debug $work $COUNT)
    valgrind=$(best valgrind -q ./plain $work $COUNT)
    row $work "$(best ./plain $work $COUNT)" "$(best ./vanilla $work $COUNT)" "$debug" "$valgrind" \
        "$(ratio "$valgrind" "$debug")"
done
