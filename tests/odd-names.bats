#!/usr/bin/env bats
# Names that come from files cannot drive a terminal, break a format or lead out of a directory.

load common
load toy

# An escape sequence, a bell, DEL, CSI in UTF-8 and as one byte, and what ends a quoted string.
ODD=$'odd\e[2J\a\x7f\xc2\x9b\x9b"\\'
# The same in valid UTF-8, for which JSON has a spelling.
VALID=$'odd\e[2J\a\x7f\xc2\x9b"\\é'
BUILT=$BATS_FILE_TMPDIR

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    toy_family
    cc -c -fPIC "$TOY/client.c" "$TOY/main.c"
    "$LAYOUT/bin/cc" main.o client.o -ltoy -o app
}

# is_tame FILE: it shows the name, and is UTF-8 with no control character but line ends.
is_tame() {
    cat -v "$1"
    grep -q odd "$1"
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
    run -1 env LC_ALL=C grep -aP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]' "$1"
}

# tame STATUS ARGUMENT...
tame() {
    local actual=0
    soflav "${@:2}" >out.txt 2>err.txt || actual=$?
    cat out.txt err.txt >all.txt
    is_tame all.txt
    assert_equal "$actual" "$1"
    [[ $* != *--json* ]] || jq -e . out.txt >/dev/null
}

# both STATUS ARGUMENT...: as text and as JSON.
both() {
    tame "$@"
    tame "$@" --json
}

@test "SONAME, NEEDED, RUNPATH, symbols and file names are tame in every report" {
    export SOFLAV_LAYOUT=$LAYOUT
    name=$ODD
    objcopy --redefine-sym "toy_flavour=$name" "$BUILT/client.o" client.o
    cc -shared client.o -o "lib$name.so" -Xlinker -soname -Xlinker "lib$name.so"
    soflav cc "$BUILT/main.o" "./lib$name.so" -ltoy -Wl,--allow-shlib-undefined -o "$name" \
        -Xlinker -rpath -Xlinker "$PWD:$name"
    both 0 explain --all --startup "$name"
    both 1 check "$name"
    both 0 abi "$name"
    both 0 retarget thr "$name"
    both 0 bundle --fuse -o "$name.d" "$name"
    tame 0 cc "$BUILT/main.o" "./lib$name.so" -ltoy -Wl,--soflav-dry-run
    tame 1 run thr "./$name.missing"
    tame 1 adopt libs out one="lib$name.so"
    rm "lib$name.so"
    both 1 explain "$name"
    both 1 check "$name"
    tame 1 bundle -o out "$name"
    tame 1 explain --dot "$name"
    assert_equal "$(sed -E 's/"([^"\\]|\\.)*"//g' out.txt | grep -c 'odd\|"')" 0
}

@test "JSON gives a name back exactly, and replaces only the bytes that are not UTF-8" {
    for command in explain abi 'retarget thr'; do
        cp "$BUILT/app" "$VALID" && cp "$BUILT/app" $'é\xff'
        # shellcheck disable=SC2086
        soflav --layout "$LAYOUT" $command --json "$VALID" $'é\xff' >out.json
        assert_equal "$(jq -r .file out.json)" "$VALID"$'\né\xef\xbf\xbd'
    done
}

@test "a symbol that only one flavour has is tame in adopt and abi" {
    cc -c -fPIC -DFLAVOUR=vanilla "$TOY/toy.c"
    objcopy --redefine-sym "client_flavour=$ODD" "$BUILT/client.o" client.o
    cc -shared toy.o client.o -o libtoy.so.1 -Wl,-soname,libtoy.so.1
    tame 0 adopt libs "$ODD" one=libtoy.so.1 two="$BUILDS/libtoy.so.1"
    both 1 --layout "$ODD" abi --all
}

@test "a manifest's values and its directory are tame" {
    cp -a "$LAYOUT" "$ODD"
    tame 0 --layout "$ODD" list --json
    tame 0 --layout "$ODD" path --json
    # A pipe gets the path itself.
    assert_equal "$(soflav --layout "$ODD" path)" "$PWD/$ODD"
    SOFLAV_LAYOUT=$ODD script -qec 'soflav path' /dev/null </dev/null | tr -d '\r' >out.txt
    is_tame out.txt
    cp -a "$LAYOUT" layout
    for key in format default soname; do
        LC_ALL=C sed "s/^$key *=.*/$key = ${ODD//\\/}/" "$LAYOUT/family.ini" >layout/family.ini
        tame 1 --layout layout path thr
    done
}

@test "a module's version and docs, and the compiler's messages, are tame" {
    text='"odd\033[2J\a\177\302\233\233"'
    printf '%s\n' '#include <hsrts_module.h>' "HSRTS_MODULE(\"m\", \"1\", $text);" \
        "HSRTS_PRIMITIVE(int, one, (void), $text) { return 1; }" >m.c
    soflav module build m.c -o "$ODD.so"
    both 0 module info "$ODD.so"
    cp "$ODD.so" m.so
    tame 0 repl --cc tcc <<<$'load ./m.so\nhelp one'
    printf '#error %s\n' "${ODD//[\\\"]/}" >bad.h
    tame 1 repl --cc tcc <<<'#include "bad.h"'
    patchelf --add-needed "$ODD" m.so
    tame 1 module load m.so
}

@test "the repl's strings and names are tame, and letters stay letters" {
    tame 0 repl --cc tcc <<<$'"odd\\033\\302\\233\\233é"\nint odd\xc2\x9b = 1;\nlist'
    assert_equal "$(head -n 1 out.txt)" '"odd\033\302\233\233é"'
}

@test "hsrts_error and the runtime's own messages are tame, and no name forges a line" {
    name=$ODD$'é\nforged\xe0\x80\x9b\xed\xa0\x80'
    soflav cc -xc - -lHSrts -Wl,--flavour=debug -o "$name" <<<'#include <hsrts.h>
        #include <stdio.h>
        int main(int argc, char **argv)
        {
            hsrts_init(&argc, &argv);
            hsrts_load(argv[0], 0);
            puts(hsrts_error());
            hsrts_malloc(1);
            hsrts_exit();
        }'
    "./$name" +RTS "-s$name/absent" >out.txt 2>err.txt
    run ! "./$name" +RTS "-$name"
    echo "$output" >flag.txt
    for file in out.txt err.txt flag.txt; do
        is_tame $file
        grep -F 'odd\x1b[2J\x07\x7f\xc2\x9b\x9b"\é\x0aforged\xe0\x80\x9b\xed\xa0\x80' $file
        run -1 grep ^forged $file
    done
    grep '^  allocated at ./odd' err.txt
}

@test "the name of a second Haskell runtime is tame" {
    "$FIXTURES/ghc/mock.sh" "$PWD/ghc" 8.6.5 libHSrts rts vanilla
    soflav adopt ghc rts --ghc ghc/bin/ghc
    rts/bin/cc -xc - -lHSrts -o app <<<'int main(void) { return 0; }'
    cc -shared -xc - -o "$ODD" <<<'void setKeepCAFs(void) {}'
    run -127 env LD_PRELOAD="./$ODD" ./app
    echo "$output" >out.txt
    is_tame out.txt
}

@test "adopt refuses a SONAME that leads out of the layout, and writes nothing" {
    mkdir -p deep/er
    for soname in ../../libup.so lib/../../../up.so "$PWD/libup.so" ..; do
        cc -shared -fPIC -DFLAVOUR=up "$TOY/toy.c" -o up -Wl,-soname,"$soname"
        run -1 soflav adopt libs deep/er/out up=up
        assert_output --regexp 'cannot name|plain file name'
        run -1 soflav adopt libs deep/er/out good="$BUILDS/libtoy.so.1" up=up
        assert_output --partial 'plain file name'
        assert_equal "$(find . -mindepth 1 | sort | xargs)" './deep ./deep/er ./up'
    done
}

@test "adopt and a fused bundle write nothing where a NEEDED with ../ leads" {
    mkdir -p deep/er
    "$LAYOUT/bin/cc" -shared "$BUILT/client.o" -ltoy -o libup.so -Wl,-soname,../../libup.so
    "$LAYOUT/bin/cc" "$BUILT/main.o" libup.so -ltoy -o deep/er/app
    toy_build up deep/er/libtoy.so.1 -Wl,--no-as-needed libup.so
    before=$(stat -c '%i %y' libup.so)
    (cd deep/er && soflav adopt libs layout up=libtoy.so.1 && soflav bundle --fuse -o out app)
    assert_equal "$(stat -c '%i %y' libup.so)" "$before"
    assert_equal "$(find . -name 'libup*' -not -path './deep/er/out/*')" ./libup.so
    rm libup.so
    assert_equal "$(deep/er/out/bin/app)" vanilla
}
