#!/usr/bin/env bats
# soflav abi, and what adoption and the wrapper make of flavours that differ.
# shellcheck disable=SC2154

load common

ABI=$FIXTURES/abi
BUILT=$BATS_FILE_TMPDIR

# build NAME FLAGS...: makes NAME.so.
build() {
    cc -shared -fPIC "$ABI/runtime.c" -Wl,-soname,libtoy.so.9 "${@:2}" -o "$1.so"
}

# adopt FIRST SECOND: adopts two builds as the layout ./rt, with the flavours one and two.
adopt() {
    soflav adopt libs rt one="$1.so" two="$2.so"
}

# swap BUILD: a layout of the plain build, whose flavour `two` is then overwritten.
swap() {
    cp -a "$BUILT/same" rt
    cp "$1.so" rt/two/libtoy.so.9
}

setup_file() {
    cd "$BUILT" || return
    build plain
    build extra -DEXTRA
    soflav adopt libs same one=plain.so two=plain.so
    soflav adopt libs uneven one=plain.so two=extra.so three=extra.so
    cc -c -fPIC "$ABI/extra.c" -o extra.o
    cc -fno-pie -no-pie "$ABI/flags.c" plain.so -o copier
    cc -fPIC "$ABI/flags.c" plain.so -o pointer
    cc -shared extra.o -o libuser.so
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export SOFLAV_LAYOUT=$PWD/rt
}

@test "equal flavours get one line, and leave the wrapper nothing to check" {
    run -0 soflav --layout "$BUNDLED" abi --strict
    assert_output --regexp '^libHSrts-1.0.so: the flavours can stand in for each other \(.*\)$'
    assert [ ! -e "$BUNDLED/partial-symbols.txt" ]
}

@test "a flavour that lacks one of the default's functions fails, and adoption warns" {
    run -0 --separate-stderr adopt "$BUILT/extra" "$BUILT/plain"
    assert_regex "$stderr" 'warning: .*rt_extra'
    run -1 soflav abi
    assert_line '  missing: rt_extra: exported in one; missing in two'
    run -0 soflav abi "$BUILT/pointer"
    run -1 rt/bin/cc -shared "$BUILT/extra.o" -ltoy -o libuser.so
    rt/bin/cc -shared "$BUILT/extra.o" -Wl,--flavour=one -o libuser.so
}

@test "a function that the default lacks matters only to those who import it" {
    SOFLAV_LAYOUT=$BUILT/uneven
    run -0 soflav abi
    assert_line --regexp 'harmless.*rt_extra'
    run -1 soflav abi --strict
    run -1 soflav abi --json "$BUILT/pointer" "$BUILT/libuser.so"
    assert_equal "$(jq -c '[.substitutable, .findings[].code, .findings[].subject]' <<<"$output")" \
        $'[true]\n[false,"missing","rt_extra"]'
}

@test "a variable's size matters to a program that copies it" {
    build large -DLENGTH=16
    run -0 adopt "$BUILT/plain" large
    assert_output --regexp 'warning: .*size.*rt_flags'
    run -1 soflav abi
    assert_line '  size: rt_flags: 16 bytes in one; 128 bytes in two'
    run -1 soflav abi "$BUILT/copier"
    assert_line --partial 'size: rt_flags'
    run -0 soflav abi "$BUILT/pointer"
}

@test "-Bsymbolic and protected visibility split a copied variable; -Bsymbolic-functions does not" {
    for linker in "${LINKERS[@]}" none; do
        flags=("-fuse-ld=$linker" "-Wl,-Bsymbolic")
        [[ $linker != none ]] || flags=(-fvisibility=protected)
        build split "${flags[@]}"
        rm -rf rt
        swap split
        LD_LIBRARY_PATH=rt/two run "$BUILT/copier"
        refute_line 42
        run -1 soflav abi
        assert_line --partial 'symbolic: rt_flags'
        run -1 soflav abi "$BUILT/copier"
        run -0 soflav abi "$BUILT/pointer"
    done
    build rt/two/functions -fuse-ld=mold -Wl,-Bsymbolic-functions
    mv rt/two/functions.so rt/two/libtoy.so.9
    run -0 soflav abi "$BUILT/copier"
}

@test "-Bsymbolic is seen when mold linked every flavour with it" {
    build split -fuse-ld=mold -Wl,-Bsymbolic
    swap split
    cp split.so rt/libtoy.so.9
    LD_LIBRARY_PATH=rt run "$BUILT/copier"
    refute_line 42
    run -1 soflav abi "$BUILT/copier"
    assert_line --partial 'symbolic: rt_flags'
    soflav abi "$BUILT/pointer"
    soflav abi
}

@test "a program may copy a variable that mold's build never uses, or with a flavour missing" {
    echo 'int level = 3; int one(void) { return 1; } int two(void) { return 2 * one(); }' |
        cc -fuse-ld=mold -shared -fPIC -xc - -Wl,-soname,libtoy.so.9 -o unused.so
    adopt unused unused
    echo 'extern int level; int main(void) { return level; }' >level.c
    rt/bin/cc -fno-pie -no-pie level.c -ltoy -o level
    run -3 ./level
    rm -r rt/two level
    rt/bin/cc -fno-pie -no-pie level.c -ltoy -o level
    run -3 ./level
}

@test "builds that disagree on a symbol's type are refused" {
    build local -DSTORAGE=_Thread_local
    run -1 adopt "$BUILT/plain" local
    assert_output --partial 'rt_flags (a variable in one; thread-local in two)'
    assert [ ! -e rt ]
    swap local
    run -1 soflav abi
    run -1 soflav abi "$BUILT/pointer"
    assert_line --partial 'type: rt_flags'
}

@test "builds that disagree on version nodes are refused" {
    for node in V1 V2; do
        echo "$node { global: rt_*; };" >script
        build "$node" -Wl,--version-script=script
    done
    run -1 adopt V1 V2
    assert_output --partial 'rt_answer (V1 in one; V2 in two)'
    run -1 adopt "$BUILT/plain" V1
    assert_output --partial 'unversioned in one'
    swap V2
    cp V1.so rt/libtoy.so.9
    cc -fPIC "$ABI/flags.c" V1.so -o user
    run -1 soflav abi user
    assert_line '  version: rt_answer: V1 in one; V2 in two'
}

@test "large initial-exec TLS is reported for libraries, whichever linker made it" {
    build dynamic -DSCRATCH=65536
    swap dynamic
    run -0 soflav abi
    cc -shared "$BUILT/extra.o" -Wl,--no-as-needed "$BUILT/plain.so" -o libuser.so
    for linker in "${LINKERS[@]}"; do
        build static -DSCRATCH=65536 -ftls-model=initial-exec "-fuse-ld=$linker"
        cp static.so rt/two/libtoy.so.9
        run -1 soflav abi
        assert_line --partial 'static-tls: two: 65536 bytes'
    done
    run -1 soflav abi libuser.so
    run -0 soflav abi "$BUILT/pointer"
}

@test "a bad file gets an error, and the others are still judged" {
    head -c 100 "$BUILT/pointer" >short
    run -1 --separate-stderr soflav --layout "$BUILT/same" abi short "$BUILT/extra.o" "$BUILT/pointer"
    assert_equal "${#stderr_lines[@]}" 2
    assert_output --partial 'pointer: the flavours can stand in'
}

@test "GHC's flavours pass without noise, also for its libraries, but not for a copy of RtsFlags" {
    soflav adopt ghc rt
    run -0 soflav abi
    assert_equal "${#lines[@]}" 2
    assert_output --partial MainCapability
    run -0 soflav abi "$(ghc --print-libdir)"/*/libHS{base,ghc-prim}-*.so
    echo 'extern char RtsFlags[]; int main(void) { return *RtsFlags; }' >host.c
    cc -fno-pie -no-pie host.c -Lrt -lHSrts -Wl,--allow-shlib-undefined -o host
    run -1 soflav abi host
    assert_line --partial 'symbolic: RtsFlags'
}

@test "a library may use what only some flavours have only if it is linked for one of them" {
    link=("$BUILT/uneven/bin/cc" -shared -o libuser.so)
    for linker in "${LINKERS[@]}"; do
        run -1 "${link[@]}" "-fuse-ld=$linker" "$BUILT/extra.o" -ltoy
        assert_output --partial 'rt_extra (only in two, three)'
        assert [ ! -e libuser.so ]
    done
    run -1 "${link[@]}" "$BUILT/extra.o" -Wl,--flavour=one
    "${link[@]}" "$BUILT/extra.o" -Wl,--flavour=three
    run -0 python3 -c 'import ctypes; print(ctypes.CDLL("./libuser.so").use_extra())'
    assert_output 7
    "${link[@]}" -fPIC -DWEAK "$ABI/extra.c" -ltoy
}

@test "an unthreaded program cannot link a library that needs threads, with any linker" {
    "$BUNDLED/bin/cc" -c -fPIC "$FIXTURES"/link/{foo,main}.c
    "$BUNDLED/bin/cc" -shared foo.o -Wl,--flavour=thr -o libthr.so
    for linker in "${LINKERS[@]}"; do
        for library in -lthr ./libthr.so; do
            run -1 "$BUNDLED/bin/cc" "-fuse-ld=$linker" main.o -L. "$library" -lHSrts -o app
            assert_output --regexp 'needs.a.threaded.flavour'
            assert [ ! -e app ]
        done
    done
}

@test "no flavour can stand in for a runtime that is linked statically" {
    echo 'const char *toy_flavour(void) { return "one"; }' >one.c
    cc -shared -fPIC one.c -Wl,-soname,libone.so -o libone.so
    soflav adopt libs one only=libone.so
    cc "$FIXTURES"/layout/{main,client}.c one.c -o app
    run -1 soflav --layout one abi app
    assert_output --partial 'linked statically'
}

@test "a file for the same processor but another word size is refused" {
    echo 'int narrow;' | cc -mx32 -shared -nostdlib -xc - -o libnarrow.so
    run -1 soflav --layout "$BUILT/same" abi libnarrow.so
    assert_output --partial 'is for another machine'
}
