#!/bin/bash
# A 16-byte message written to a file, against traceUserMsg in GHC's own runtime.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

program=("$ROOT/bench/eventlog/events.c" "-I$ROOT" "-I$ROOT/rts/include" -O2)
ours=(-pthread "$BUILD/rts/thr_l/libHSrts-1.0.so" "-Wl,-rpath,$BUILD/rts/thr_l")
echo 'void nothing(const char *message) { (void)message; }' | cc -O2 -shared -fPIC -xc - -o nothing.so
cc "${program[@]}" "${ours[@]}" -o ours
cc -DCALL "${program[@]}" "${ours[@]}" ./nothing.so -o call
cc -DGHC -c "${program[@]}" -o theirs.o
ghc -v0 -no-hs-main -eventlog theirs.o -o theirs

for _ in {1..9}; do
    ./theirs +RTS -l >>ghc.ns
    ./ours +RTS -l >>one.ns
    ./ours shared +RTS -l -olshared.eventlog >>shared.ns
    for log in *.eventlog; do
        (($(stat -c %s "$log") > 28000000)) || { echo "$log lacks events" >&2 && exit 1; }
        rm "$log"
    done
    ./ours >>off.ns
    ./call >>call.ns
done

median() {
    sort -g "$1.ns" | sed -n 5p
}

table 'A 16-byte message (nanoseconds of CPU time)' Case hsrts_trace Peer 'Its time' Speed
while IFS='|' read -r title case name peer; do
    row "$title" "$(median "$case")" "$name" "$(median "$peer")" \
        "$(ratio "$(median "$peer")" "$(median "$case")")"
done <<<'To a file|one|GHC|ghc
To a file, once a second thread has logged|shared|GHC|ghc
Tracing off|off|An empty function|call'
