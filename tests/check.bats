#!/usr/bin/env bats
# soflav check: each code on a real faulty binary, its fix, and silence on sound ones.
# shellcheck disable=SC2016,SC2154

load common
load toy

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export PARTS=$PWD
    toy_family
    soflav cc -c -fPIC "$FIXTURES"/link/{foo,main}.c "$TOY/client.c"
    soflav cc -shared foo.o -lHSrts -o libfoo.so
    soflav adopt ghc rts
    cp "$FIXTURES"/ghc/{First,Main,Report}.hs .
    ghc -v0 -c -dynamic -fPIC Report.hs First.hs
    ghc -v0 -c -dynamic -fPIC Main.hs
    ghc -dynamic -shared First.o -o libstock.so
}

# app ARGUMENT...: links ./app against libfoo, without the wrapper.
app() {
    cc "$PARTS/main.o" -L"$PARTS" -lfoo "$@" -Wl,-rpath,"$PARTS" -o app
}

# library NAME SOURCE ARGUMENT...
library() {
    cc -shared -fPIC -xc - -xnone -o "$1" -Wl,--no-as-needed,-soname,"${1##*/}" "${@:3}" <<<"$2"
}

# finds CODES ARGUMENT...: check reports these codes and no other. Sets $CAUSE and $FIX.
finds() {
    run -1 soflav check --json "${@:2}"
    assert_equal "$(jq -rs '[.[].findings[].code] | unique | join(" ")' <<<"$output")" "$1"
    CAUSE=$(jq -r '.findings[].cause' <<<"$output")
    FIX=$(jq -rs '[.[].findings[].fix][0]' <<<"$output")
}

clean() {
    run -0 soflav check "$@"
    assert_output ''
}

# cured FILE: the last fix, run as printed, leaves nothing to find.
cured() {
    sh -c "$FIX"
    clean "$@"
}

@test "what the wrapper links is clean, with each linker" {
    for linker in "${LINKERS[@]}"; do
        soflav cc -fuse-ld="$linker" -shared "$PARTS/foo.o" -Wl,--flavour=thr -o "lib$linker.so"
        soflav cc -fuse-ld="$linker" "$PARTS/main.o" -L"$PARTS" -lfoo -o "$linker" \
            -Wl,-rpath,"$PARTS",--flavour=debug
    done
    clean . "$PARTS/libfoo.so"
}

@test "GHC programs and libraries from the wrapper are clean" {
    "$PARTS/rts/bin/ghc" -dynamic -threaded "$PARTS"/{Main,Report}.o -o main
    "$PARTS/rts/bin/ghc" -dynamic -shared -threaded "$PARTS/First.o" -o libthreaded.so
    clean .
}

@test "fresh layouts and the system's programs are clean" {
    clean "$BUNDLED" "$LAYOUT" "$PARTS/rts" /bin/{sh,ls,bash}
}

@test "dangling-runtime: a library that uses the runtime and does not name it" {
    cc -shared "$PARTS/foo.o" -o "it's a lib.so"
    finds dangling-runtime "it's a lib.so"
    assert_regex "$CAUSE" hsrts_flavour
    cured "it's a lib.so"
}

@test "dangling-runtime: a stock GHC library, with no layout given" {
    cp "$PARTS/libstock.so" .
    finds dangling-runtime libstock.so
    cured libstock.so
}

@test "dropped-needed: --as-needed loses the choice" {
    app -Wl,--as-needed,-rpath,"$BUNDLED/thr" "$BUNDLED/thr/libHSrts-1.0.so"
    assert_equal "$(./app)" vanilla
    finds dropped-needed app
    cured app
    assert_equal "$(./app)" thr
}

@test "shadowed-flavour: an earlier entry holds the SONAME" {
    mkdir stray
    cp "$BUNDLED/libHSrts-1.0.so" stray
    for earlier in "$PWD/stray" "$BUNDLED"; do
        app -Wl,--no-as-needed,-rpath,"$earlier:$BUNDLED/thr" "$BUNDLED/thr/libHSrts-1.0.so"
        assert_equal "$(./app)" vanilla
        finds shadowed-flavour app
        cured app
        assert_equal "$(./app)" thr
    done
}

@test "missing-flavour and damaged-layout: a flavour's directory is gone" {
    toy_adopt toy
    toy_program app -Wl,-rpath,"$PWD/toy/debug:$PWD/toy" toy/debug/libtoy.so.1
    rm -r toy/debug
    assert_equal "$(./app)" vanilla
    finds 'damaged-layout missing-flavour' app
    finds damaged-layout toy
    toy_adopt toy
    clean app toy
}

@test "rpath: DT_RPATH would beat an override" {
    app -Wl,--disable-new-dtags,--no-as-needed,-rpath,"$BUNDLED/thr" "$BUNDLED/thr/libHSrts-1.0.so"
    finds rpath app
    cured app
    assert_equal "$(LD_LIBRARY_PATH=$BUNDLED/debug ./app)" debug
}

@test "DT_RPATH is no finding where no runtime loads" {
    library libplain.so '' -Wl,--disable-new-dtags,-rpath,/opt/lib
    clean libplain.so
}

@test "empty and relative search entries" {
    app -Wl,-rpath,'$ORIGIN/lib::/usr/lib'
    finds empty-search-entry app
    cured app
    app -Wl,-rpath,lib
    finds relative-search-entry app
    cured app
}

@test "two-runtimes: a stock name beside the shared SONAME" {
    "$LAYOUT/bin/cc" -shared "$PARTS/client.o" -ltoy -o libclient.so
    cc "$TOY/main.c" -Wl,--no-as-needed,-rpath,"$PWD:$BUILDS" -L. -lclient "$BUILDS/libtoy_thr.so.1" -o app
    finds two-runtimes app
    cured app
}

@test "two-runtimes: GHC's stock names, with no layout" {
    stock=$(ghc --print-libdir)/rts
    version=$(ghc --numeric-version)
    library libboth.so '' -Wl,-rpath,"$stock" "$stock"/libHSrts{_debug,_thr}-ghc"$version".so
    run -1 soflav check libboth.so
    assert_output --partial '[two-runtimes]'
}

@test "static-runtime: a program holds the runtime, and its library needs the shared one" {
    "$LAYOUT/bin/cc" -shared "$PARTS/client.o" -ltoy -o libclient.so
    cc "$TOY/main.c" "$TOY/toy.c" -DFLAVOUR=static -L. -lclient -Wl,-rpath,"$PWD" -s -o app
    finds static-runtime app
}

@test "copy-relocation: a program copies a variable of the runtime" {
    library libdata.so 'int counter; int data_get(void) { return counter; }'
    soflav adopt libs data one=libdata.so
    echo 'extern int counter; int main(void) { return counter; }' >main.c
    data/bin/cc -fno-pic -no-pie main.c -ldata -o app
    finds copy-relocation app
    data/bin/cc -fPIC main.c -ldata -o app
    clean app
}

@test "copy-relocation: a weak variable counts too" {
    library libdata.so '__attribute__((weak)) int counter; int data_get(void) { return counter; }'
    soflav adopt libs data one=libdata.so
    data/bin/cc -fno-pic -no-pie -xc - -ldata -o app <<<'extern int counter; int main(void) { return counter; }'
    finds copy-relocation app
}

@test "static-runtime: a program holds the runtime and names the shared one too" {
    shared=("-Wl,--no-as-needed,-rpath,$LAYOUT/thr" "$LAYOUT/thr/libtoy.so.1")
    toy_program app "$TOY/toy.c" -DFLAVOUR=static -s "${shared[@]}"
    assert_equal "$(./app)" static
    finds static-runtime app
    run -1 soflav retarget debug app
    assert_output --partial 'linked statically'
}

@test "a program that only interposes the witness holds no runtime" {
    echo 'const char *toy_flavour(void) { return "mine"; }' >mine.c
    toy_program app mine.c -Wl,--no-as-needed,-rpath,"$LAYOUT/thr" "$LAYOUT/thr/libtoy.so.1"
    clean app
}

@test "damaged-file: a relocation table that runs past the end of the file" {
    library libbad.so 'int absent(void); int f(void) { return absent(); }'
    table=$(readelf -d libbad.so | awk '/^Dynamic section/ { print $5 }')
    entry=$(readelf -d libbad.so | awk '/^ 0x/ { if (/PLTRELSZ/) print n; n++ }')
    printf '\x7f' | dd of=libbad.so bs=1 seek=$((table + entry * 16 + 11)) conv=notrunc status=none
    finds damaged-file .
}

@test "a name that only starts with ORIGIN is a relative entry" {
    library libplain.so '' -Wl,-rpath,'$ORIGIN:$ORIGINAL/lib'
    finds relative-search-entry libplain.so
    cured libplain.so
}

@test "not-found suggests no search path where the loader would not search" {
    cc -xc - -Wl,--dynamic-linker="$PWD/absent" -o app <<<'int main(void) { return 0; }'
    finds not-found app
    assert_regex "$FIX" dynamic-linker
    cc -shared -xc /dev/null -o libgone.so
    library libuser.so '' "$PWD/libgone.so"
    rm libgone.so
    finds not-found libuser.so
    assert_regex "$FIX" SONAME
}

@test "needs-threads: a threaded library in a program without threads" {
    cp "$PARTS/libfoo.so" .
    soflav cc "$PARTS/main.o" -L. -lfoo -lHSrts -Wl,-rpath,"$PWD" -o app
    soflav cc -shared "$PARTS/foo.o" -Wl,--flavour=thr -o libfoo.so
    run ! ./app
    finds needs-threads app
    cured app
    assert_equal "$(./app)" thr
}

@test "unresolved-symbol: a strong import counts, and a weak one does not" {
    library libweak.so '__attribute__((weak)) int absent(void); int f(void) { return absent(); }'
    clean libweak.so
    library libstrong.so 'int absent(void); int f(void) { return absent(); }'
    finds unresolved-symbol libstrong.so
    assert_regex "$CAUSE" absent
}

@test "unresolved-symbol: a library with only the old hash table gives all its symbols, and no other" {
    library libold.so "$(seq -f 'int f%g(void) { return 0; }' 300)" -Wl,--hash-style=sysv
    local uses
    uses=$(seq 300 | sed 's/.*/int f&(void); int (*p&)(void) = f&;/')
    library libuser.so "$uses" -L. -lold -Wl,-rpath,"$PWD"
    clean libuser.so
    library libuser.so "$uses int f301(void), (*last)(void) = f301;" -L. -lold -Wl,-rpath,"$PWD"
    finds unresolved-symbol libuser.so
    assert_regex "$CAUSE" f301
}

@test "missing-version, and a symbol that moved to another version" {
    echo 'V2 { f; };' >map
    library libv.so 'int f(void) { return 0; }' -Wl,--version-script=map
    cc -xc - -L. -lv -Wl,-rpath,"$PWD" -o app <<<'int f(void); int main(void) { return f(); }'
    clean app
    for case in 'missing-version:V1 { f; };' 'unresolved-symbol:V1 { f; }; V2 {};'; do
        echo "${case#*:}" >map
        library libv.so 'int f(void) { return 0; }' -Wl,--version-script=map
        run ! ./app
        finds "${case%%:*}" app
    done
}

@test "not-found names the user, the places and another build, whatever LD_LIBRARY_PATH says" {
    mkdir lib old
    library old/libHSx-1.0-AAA.so ''
    library lib/libHSx-1.0-BBB.so ''
    library libuser.so '' old/libHSx-1.0-AAA.so -Wl,-rpath,"$PWD/lib"
    LD_LIBRARY_PATH=$PWD/old finds not-found libuser.so
    assert_regex "$CAUSE" "libuser.so.*searched.*/lib.*rebuild is due.*libHSx-1.0-BBB.so"
    run -1 soflav explain --json libuser.so
    assert_equal "$(jq -c '.objects[0] | [.name, .path]' <<<"$output")" '["libHSx-1.0-AAA.so",null]'
    run -1 soflav bundle -o out libuser.so
    assert_output --partial libHSx-1.0-AAA.so
}

@test "found-by-luck: only another object's search path has the dependency" {
    mkdir lib
    library lib/libc1.so ''
    library lib/libb.so '' lib/libc1.so
    library liba.so '' lib/libb.so lib/libc1.so -Wl,-rpath,"$PWD/lib"
    finds found-by-luck liba.so
    cured liba.so lib
}

@test "found-by-luck: each lucky dependency is reported once, however many files use the library" {
    mkdir lib
    library lib/libc1.so ''
    library lib/libc2.so ''
    library lib/libb.so '' lib/libc[12].so
    library liba1.so '' lib/lib{b,c1,c2}.so -Wl,-rpath,"$PWD/lib"
    library liba2.so '' lib/lib{b,c1,c2}.so -Wl,-rpath,'$ORIGIN/lib/.'
    finds found-by-luck liba[12].so
    assert_equal "$(grep -o 'find libc.' <<<"$CAUSE" | xargs)" 'find libc1 find libc2'
}

@test "ghc-changed: a file that was adopted holds other bytes" {
    cp -a "$PARTS/rts" copy
    echo other >other
    sed -i "0,/^\(identity\.[0-9]* = [^ ]* [^ ]*\) .*/s||\1 $PWD/other|" copy/family.ini
    finds ghc-changed copy
    cured copy
}

@test "a tree: other files are passed over, links count once, and truncation is a finding" {
    cp "$PARTS"/{libfoo.so,foo.o} "$TOY/toy.c" .
    ar rc libfoo.a foo.o
    mkfifo fifo
    ln -s libfoo.so alias.so
    ln -s . loop
    ln -s nowhere dangling
    run -0 soflav check --json . .
    assert_output '{"file": "./libfoo.so", "findings": []}'
    head -c 900 libfoo.so >short.so
    finds damaged-file .
}

@test "a named file that is truncated or foreign is an error, and the rest are handled" {
    head -c 900 "$PARTS/libfoo.so" >short.so
    run -1 --separate-stderr soflav check short.so "$TOY/toy.c" "$PARTS"/{foo.o,libstock.so}
    assert_regex "$stderr" 'short.so: truncated.*toy.c: not an ELF file.*foo.o: '
    assert_output --partial '[dangling-runtime]'
    run -2 soflav check
}

@test "--root looks for libraries inside the staged tree" {
    mkdir -p stage/opt/lib
    library stage/opt/lib/libb.so '' -nostdlib
    library stage/opt/liba.so '' -nostdlib stage/opt/lib/libb.so -Wl,-rpath,/opt/lib
    finds not-found stage
    clean --root stage stage
}
