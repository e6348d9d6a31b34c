#!/bin/bash
# What the wrapper adds to a link.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

soflav cc -c -fPIC "$ROOT"/tests/fixtures/link/{foo,main}.c
soflav cc -shared foo.o -lHSrts -o libfoo.so
line=(main.o -L. -lfoo -o app)
by_hand=("-Wl,--enable-new-dtags,-rpath,$BUNDLED/thr"
    "-Wl,--push-state,--no-as-needed,$BUNDLED/thr/libHSrts-1.0.so,--pop-state")

table 'A small link (ms)' Linker 'Flags by hand' 'cc -B' LAYOUT/bin/cc 'soflav cc' 'Worst ratio'
for linker in bfd gold lld mold; do
    use=-fuse-ld=$linker
    race 200 cc "$use" "${by_hand[@]}" "${line[@]}" \
        --vs cc "$use" "-B$BUNDLED/bin" "${line[@]}" -Wl,--flavour=thr \
        --vs "$BUNDLED/bin/cc" "$use" "${line[@]}" -Wl,--flavour=thr \
        --vs soflav cc "$use" "${line[@]}" -Wl,--flavour=thr
    row "$linker" "${MS[@]}" "$(ratio "$(printf '%s\n' "${MS[@]:1}" | sort -g | tail -n 1)" "${MS[0]}")"
done

# The linker does nothing here, and the output that is read back is the one made above.
echo 'int main(void) { return 0; }' | cc -xc - -o nothing
export SOFLAV_LD=$PWD/nothing
table 'The wrapper over a linker that does nothing (ms of processor time)' Arguments 'Linker alone' Wrapped 'Added'
for count in 10 800 100000; do
    seq $((count / 2)) | sed 's,.*,-L/usr/lib/package&\n-lpackage&,' >arguments
    mapfile -t words <arguments
    ((count < 10000)) || words=(@arguments)
    race --cpu $((count < 10000 ? 1000 : 20)) "$SOFLAV_LD" "${words[@]}" \
        --vs "$BUNDLED/bin/ld" "${words[@]}" --flavour=thr -o app
    row "$count" "${MS[@]}" "$(awk "BEGIN { print ${MS[1]} - ${MS[0]} }")"
done
