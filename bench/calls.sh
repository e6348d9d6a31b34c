#!/bin/bash
# The runtime's calls that no other benchmark times, as modules, hooks and blocks accumulate.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

cc=(cc -O2 -D_GNU_SOURCE "-I$ROOT/rts/include" "-I$BUILD/include")
"${cc[@]}" "$ROOT/bench/modules/stamp.c" -o stamp
"${cc[@]}" "$ROOT/bench/commands/cost.c" -o cost
"${cc[@]}" -fPIC -shared -s "$ROOT/bench/calls/plugin.c" -o plugin.so
soflav "${cc[@]}" -fno-builtin "$ROOT/bench/calls/host.c" -lHSrts -Wl,--flavour=thr_debug -o host
mkdir -p plugins/{00..19}
./stamp plugin.so plugins 10000
ulimit -n hard

peaks=()
for count in 10 1000 10000; do
    for ((round = 0; round < (count < 10000 ? 5 : ${LARGE_ROUNDS:-2}); round++)); do
        figures=$(./cost sh -c "exec ./host plugins $count >>$count.times")
    done
    peaks+=($((${figures#* } / 1024)))
done

table 'One call, with this many modules (nanoseconds)' Call 10 1000 10000 Peer 'Its times'
awk -F'|' '
    FNR == 1 { size++ }
    split($1, part, ":") == 2 { peer[part[1]] = part[2] }
    !($1 ~ /:/) && !seen[$1]++ { order[++count] = $1 }
    !(($1, size) in best) || $2 < best[$1, size] { best[$1, size] = $2 }
    function times(call, gap) { return best[call, 1] gap best[call, 2] gap best[call, 3] }
    END { for (n = 1; n <= count; n++) {
        call = order[n]
        printf "| %s | %s | %s |\n", call, times(call, " | "),
            call in peer ? peer[call] " | " times(call ":" peer[call], " / ") : "- | -" } }
' {10,1000,10000}.times
row 'Peak MiB' "${peaks[@]}" - -
