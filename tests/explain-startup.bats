#!/usr/bin/env bats
# `soflav explain --startup`: its counts, held against what the real loader reports and does.

load common

setup_file() {
    export BIN=$BATS_FILE_TMPDIR
    cd "$BIN" || return
    mkdir -p empty first second/glibc-hwcaps/x86-64-v2
    echo 'int value = 1; __thread int own; int get(void) { return value + own; }' >second.c
    echo 'extern int value; int get(void); static int here;
          void *table[] = {&value, &value, get, &here, &here, &here};
          int twice(void) { return get() + get(); }' >first.c
    echo 'extern int value; int get(void), twice(void);
          int main(void) { int (*volatile f)(void) = get; return twice() - f() - value; }' >main.c
    cc -shared -fPIC second.c -o second/libsecond.so
    cc -shared -fPIC first.c -Wl,-z,pack-relative-relocs -o first/libfirst.so
    cc -fno-pie -no-pie main.c -Lfirst -Lsecond -lfirst -lsecond -o app \
        -Wl,-rpath,"$BIN/absent:$BIN/empty:relative:$BIN/first:$BIN/empty/:$BIN/second"
    echo 'main = return ()' >Main.hs
    ghc -v0 -dynamic Main.hs -o haskell
}

# traced PROGRAM: "NAME LOOK-UPS WALKED" for each object, from the loader's trace of its relocation.
# The C library is left out, as its resolvers and the loader add look-ups of their own.
traced() {
    LD_DEBUG=reloc,symbols "$1" 2>&1 | awk -v program="$1" '
        /calling init/ { exit }
        /relocation processing/ { object = $4; sub(".*/", "", object) }
        /symbol=/ && object && $2 !~ /=(calloc|free|malloc|realloc|pthread_mutex_.*lock);/ {
            walked[object]++
            lookups[object] += $2 != last || $5 == "file=" program
            last = $2
        }
        END { for (object in walked) print object, lookups[object], walked[object] }' |
        grep -E '^lib(first|second|HSghc|HSbase)' | sort
}

counted() {
    soflav explain --startup --json "$1" |
        jq -r '.startup.objects[] | "\(.name) \(.lookups) \(.walked)"' |
        grep -E '^lib(first|second|HSghc|HSbase)' | sort
}

total() {
    soflav explain --startup --json "$2" | jq ".startup.$1"
}

# Only the loader's: it has opened everything by the time it sets up thread-local storage.
failed_opens() {
    strace -o trace "$1"
    sed '/^set_tid_address/q' trace | grep -c '^open.* = -1 '
}

@test "each library's look-ups, and the objects that they walk, are the loader's" {
    run -0 traced "$BIN/app"
    assert_equal "${#lines[@]}" 2
    assert_equal "$(counted "$BIN/app")" "$output"
    assert_equal "$(LD_BIND_NOW=1 counted "$BIN/app")" "$(LD_BIND_NOW=1 traced "$BIN/app")"
}

@test "a Haskell program's look-ups are the loader's, but for the few that it makes for itself" {
    for program in app haskell; do
        real=$(LD_DEBUG=statistics "$BIN/$program" 2>&1 | awk '/  number of relocations:/ { print $NF }')
        own=$((real - $(total lookups "$BIN/$program")))
        assert [ "$own" -ge 0 ]
        assert [ "$own" -le 16 ]
    done
}

@test "failed opens are the loader's, through absent, relative, repeated and hwcaps directories" {
    assert_equal "$(total failed_opens "$BIN/app")" "$(failed_opens "$BIN/app")"
    assert_equal "$(total failed_opens "$BIN/haskell")" "$(failed_opens "$BIN/haskell")"
    mkdir -p better/glibc-hwcaps/x86-64-v2
    cp "$BIN/first/libfirst.so" better/glibc-hwcaps/x86-64-v2
    export LD_LIBRARY_PATH=$PWD/better
    assert_equal "$(total failed_opens "$BIN/app")" "$(failed_opens "$BIN/app")"
}

@test "relocations are counted whether packed or not" {
    cc -shared -fPIC "$BIN/first.c" -o plain.so
    listed=$(readelf -rW plain.so | grep -c ' R_')
    assert_equal "$(total 'objects[0].relocations' ./plain.so)" "$listed"
    assert_equal "$(total 'objects[0].relocations' "$BIN/first/libfirst.so")" "$listed"
}

@test "the text has the totals, and names the object that answers most first" {
    run -0 soflav explain --startup "$BIN/haskell"
    assert_line --regexp "^ +$(total relocations "$BIN/haskell") +$(total lookups "$BIN/haskell") .* in all$"
    leader=$(total 'objects | max_by(.answered).name' "$BIN/haskell" | tr -d '"')
    assert_regex "$(grep -m 1 'end at object' <<<"$output")" ", $leader\$"
    run -2 soflav explain --startup --dot "$BIN/app"
}
