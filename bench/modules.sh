#!/bin/bash
# Loading modules against dlopen, libltdl and Tcl, and a stub call against a PLT call.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

sources=$ROOT/bench/modules
cc=(cc -O2 -D_GNU_SOURCE "-I$ROOT/rts/include" "-I$BUILD/include")
shared=("${cc[@]}" -fPIC -shared -s -falign-loops=64)
runtime=("$BUNDLED/libHSrts-1.0.so" "-Wl,-rpath,$BUNDLED")
"${cc[@]}" "$sources/stamp.c" -o stamp
"${cc[@]}" "$sources/host.c" "${runtime[@]}" -lltdl -ltcl -o host
"${shared[@]}" "$sources/plugin_hsrts.c" -o hsrts.so
"${shared[@]}" "$sources/plugin_plain.c" -o plain.so
"${shared[@]}" "$sources/plugin_tcl.c" -ltclstub -o tclpk.so
"${shared[@]}" "$sources/calls_stub.c" -o calls.so
"${shared[@]}" "$sources/calls_plt.c" "${runtime[@]}" -o plt.so

# plugins COUNT: that many of each kind, with an index in each of Tcl's directories.
plugins() {
    local kind file name
    rm -rf hsrts plain tclpk
    for kind in hsrts plain tclpk; do
        mkdir -p "$kind"/{00..19}
        ./stamp "$kind.so" "$kind" "$1"
    done
    for file in tclpk/*/*.so; do
        name=${file##*/}
        echo "package ifneeded ${name%.so} 1.0 [list load \$dir/$name Plugin]" \
            >>"${file%/*}/pkgIndex.tcl"
    done
}

# measure ROUNDS COUNT METHOD:ROOT...: sets TIMES to each one's median over fresh processes.
measure() {
    local rounds=$1 count=$2 round job
    shift 2
    rm -f ./*.times
    for ((round = 0; round < rounds; round++)); do
        for job; do ./host "${job%:*}" "$PWD/${job#*:}" "$count" >>"$job.times"; done
    done
    TIMES=()
    for job; do TIMES+=("$(sort -g "$job.times" | sed -n "$((rounds / 2 + 1))p")"); done
}

table 'Loading one module (microseconds)' Modules dlopen hsrts_load 'Cost' hsrts_require libltdl \
    Tcl 'Speed against libltdl' 'Against Tcl'
for count in ${MODULE_COUNTS:-200 1000 10000}; do
    plugins "$count"
    measure $((count > 1000 ? 3 : 21)) "$count" \
        dlopen:hsrts load:hsrts require:hsrts ltdl:plain tcl:tclpk
    row "$count" "${TIMES[@]:0:2}" "$(ratio "${TIMES[1]}" "${TIMES[0]}")" "${TIMES[@]:2}" \
        "$(ratio "${TIMES[3]}" "${TIMES[2]}")" "$(ratio "${TIMES[4]}" "${TIMES[2]}")"
done

table 'Calling the runtime (nanoseconds)' PLT Stub Cost
measure 11 30000000 plt:plt.so stub:calls.so
row "${TIMES[@]}" "$(ratio "${TIMES[1]}" "${TIMES[0]}")"
