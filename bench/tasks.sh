#!/bin/bash
# Spawn plus join, and the scaling of a coarse loop, against libgomp and oneTBB.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

sources=$ROOT/bench/tasks
cc -O2 -c "$sources/main.c"
soflav cc -O2 -I"$ROOT/rts/include" main.o "$sources/hsrts.c" -lHSrts -Wl,--flavour=thr -o hsrts
cc -O2 -fopenmp main.o "$sources/gomp.c" -o libgomp
c++ -O2 main.o "$sources/tbb.cpp" -ltbb -o oneTBB
programs=(hsrts libgomp oneTBB)

# best WORKLOAD THREADS PROGRAM
best() {
    sort -g "$1.$2.$3" | sed -n 1p
}

for _ in {1..7}; do
    for program in "${programs[@]}"; do
        for threads in 1 2; do
            for workload in fib coarse; do
                "./$program" $workload $threads >>"$workload.$threads.$program"
            done
        done
    done
done

table 'Spawn plus join (ns a task)' Threads "${programs[@]}" 'Speed against the better'
for threads in 1 2; do
    mapfile -t ns < <(for program in "${programs[@]}"; do best fib $threads "$program"; done)
    row $threads "${ns[@]}" "$(ratio "$(printf '%s\n' "${ns[@]:1}" | sort -g | sed -n 1p)" "${ns[0]}")"
done

table 'A coarse loop (ms)' Runtime 'One thread' 'Two threads' Scaling
for program in "${programs[@]}"; do
    one=$(best coarse 1 "$program") two=$(best coarse 2 "$program")
    row "$program" "$one" "$two" "$(ratio "$one" "$two")"
done
