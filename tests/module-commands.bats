#!/usr/bin/env bats
# `soflav module`, the static runtime, and examples/plugins.

load common

SOURCES=$FIXTURES/module-commands
MADE=$BATS_FILE_TMPDIR
export PKG_CONFIG_PATH=$BUNDLED/pkgconfig HSRTS_MODULE_PATH=$MADE
unset CC

setup_file() {
    cd "$MADE" || return
    soflav module new my-sum
    soflav module build my-sum.c
    soflav module build "$SOURCES/types.c"
    gcc -I"$BUNDLED/include" -c "$SOURCES/host.c" -o host.o
}

# with_flags PACKAGE COMMAND...
with_flags() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs "$1")
    "${@:2}" "${flags[@]}"
}

# module NAME LINE...: writes NAME.c.
module() {
    printf '%s\n' '#include <hsrts_module.h>' "HSRTS_MODULE(\"$1\", \"1\", \"\");" "${@:2}" >"$1.c"
}

call() {
    soflav module load "$MADE/types.so" --call "$@"
}

@test "a new module works, with underscores for its hyphens, on all six flavours" {
    run -0 soflav module load "$MADE/my-sum.so" --call my_sum_add -2 0x10
    assert_output 14
    for flavour in "${FLAVOURS[@]}"; do
        run -0 soflav run "$flavour" -- soflav module load "$MADE/my-sum.so"
        assert_output "loaded my-sum 1.0 on $flavour"
    done
}

@test "new overwrites nothing and refuses bad names" {
    echo mine >kept.c
    run -1 soflav module new kept
    assert_equal "$(cat kept.c)" mine
    for name in '' 1st a/b 'a"b' a.c; do
        run -2 soflav module new "$name"
    done
    assert_equal "$(ls -A)" kept.c
}

@test "build names the file after the module, in the directory asked for" {
    cp "$MADE/my-sum.c" other.c
    CC='clang -Wall -Werror' soflav module build other.c -o 'a b/'
    assert_equal "$(ls -A 'a b')" my-sum.so
    run -0 soflav module load 'a b/my-sum.so' --call my-sum:my_sum_add 1 2
    assert_output 3
}

@test "tcc builds a module" {
    CC=tcc soflav module build "$MADE/my-sum.c"
    run -0 soflav module load my-sum.so --call my_sum_add 1 2
    assert_output 3
}

@test "a failed build keeps the old file and leaves nothing" {
    echo old >out.so
    module open 'int absent(void);' 'HSRTS_PRIMITIVE(int, f, (void), "") { return absent(); }'
    for compiler in gcc tcc; do
        CC=$compiler run -1 soflav module build open.c -o out.so
        assert_output --partial absent
    done
    echo 'int plain;' >plain.c
    run -1 soflav module build plain.c -o out.so
    assert_output --partial 'not a module'
    assert_equal "$(cat out.so)" old
    assert_equal "$(ls -A)" $'open.c\nout.so\nplain.c'
}

@test "build never writes over an input" {
    cp "$MADE/my-sum.c" .
    soflav module build -c my-sum.c
    run -1 soflav module build -c my-sum.o
    assert_output --partial 'is an input'
    run -1 soflav module build my-sum.o -o my-sum.c
    cmp my-sum.c "$MADE/my-sum.c"
}

@test "archive members come as needed, or all on request; other flags reach the compiler" {
    module main 'double root(double);' 'HSRTS_PRIMITIVE(double, f, (void), "") { return root(N); }'
    printf '#include <math.h>\ndouble root(double x) { return cbrt(x); }\n' >root.c
    printf '%s\n' '#include <hsrts_module.h>' 'HSRTS_UNIT("main");' \
        'HSRTS_PRIMITIVE(int, extra, (void), "") { return 7; }' >extra.c
    gcc -c -fPIC -I"$BUNDLED/include" root.c extra.c
    ar rcs libparts.a root.o extra.o
    soflav module build -D N=8 main.c -L. -lparts -lm
    run -0 soflav module load main.so --call f
    assert_output 2
    run -1 soflav module load main.so --call extra
    soflav module build --whole-archive -DN=8 main.c libparts.a -lm
    run -0 soflav module load main.so --call extra
    assert_output 7
}

@test "info shows docs and digests, with no control characters" {
    run -0 soflav module info "$MADE/types.so"
    assert_line --index 0 --regexp '^module types 2\.1 \[[0-9a-f]{16}\]$'
    assert_line '  Second \x1b[31mline.'
    assert_line '  feature sums: 3'
    assert_line '      Scales.'
    soflav module info --json "$MADE/types.so" >info.json
    run -0 jq -r '.version, (.provides[] | select(.name == "scale") | .type), .requires[].name' info.json
    assert_output $'2.1\ndouble (double x, float by, short plus)\nhsrts_workers'
}

@test "build and info run none of a module, and load does" {
    module loud '#include <stdio.h>' \
        '__attribute__((constructor)) static void f(void) { fclose(fopen("ran", "w")); }'
    soflav module build loud.c
    soflav module info loud.so
    assert [ ! -e ran ]
    soflav module load loud.so
    assert [ -e ran ]
}

@test "a name on the command line is a file, and --path finds what it requires" {
    run -1 soflav module load types.so
    run -1 soflav module info types.so
    module user 'HSRTS_REQUIRE("types", "2");'
    soflav module build user.c
    HSRTS_MODULE_PATH='' run -1 soflav module load user.so
    assert_output --partial types
    HSRTS_MODULE_PATH='' run -0 soflav module load --path "$MADE" user.so
    assert_line 'loaded types 2.1 on vanilla'
    assert_line 'loaded user 1 on vanilla'
}

@test "--call converts by the recorded type" {
    assert_equal "$(call scale 0.1 2 -1)" -0.8
    assert_equal "$(call skip '--a b' 1)" '-a b'
    assert_equal "$(call skip a 5)" '(null)'
    assert_equal "$(call negate 127)" -127
    assert_equal "$(call same 18446744073709551615)" 18446744073709551615
}

@test "--call refuses what does not convert" {
    run -1 call negate 128
    assert_output --partial 'from -128 to 127'
    run -1 call same -1
    run -1 call same 18446744073709551616
    run -1 call scale 1x 1 1
    run -1 call negate
    assert_output --partial 'takes 1 argument, not 0'
    run -1 call peek 1
    assert_output --partial "'const int *at' is not"
}

@test "+RTS flags reach the runtime of load" {
    run -0 soflav run thr -- soflav module load "$MADE/types.so" --call workers +RTS -N3
    assert_output 3
}

@test "pkg-config alone builds a module, with no link to the runtime" {
    with_flags HSrts-module gcc -shared -Wl,--no-as-needed "$MADE/my-sum.c" -o m.so
    run -0 dynamic NEEDED m.so
    refute_output --partial HSrts
    run -0 soflav module load m.so --call my_sum_add 2 3
    assert_output 5
}

@test "one module binary runs on every static runtime, in dynamic and fully static hosts" {
    for flavour in "${FLAVOURS[@]}"; do
        for how in -pie -static; do
            with_flags "HSrts-$flavour-static" gcc "$how" "$MADE/host.o" -o host 2>/dev/null
            refute grep -q HSrts <(dynamic NEEDED host)
            run -0 ./host my-sum my_sum_add
            assert_output "$flavour 0 5"
        done
    done
}

@test "the object of build -c links into a host, or into a module" {
    soflav module build -c "$MADE/my-sum.c"
    with_flags HSrts-thr-static gcc -Wl,--gc-sections "$MADE/host.o" my-sum.o -o host
    HSRTS_MODULE_PATH='' run -0 ./host my-sum my_sum_add
    assert_output 'thr 1 5'
    soflav module build my-sum.o
    HSRTS_MODULE_PATH=$PWD run -0 soflav module load my-sum.so --call my_sum_add 2 3
    assert_output 5
}

@test "the static runtime defines no global name but its interface" {
    run -0 nm -g --defined-only --format=just-symbols "$BUNDLED/thr_debug/libHSrts-thr_debug-static.a"
    assert_line hsrts_init
    run -1 grep -v '^hsrts_' <<<"$output"
}

@test "run and check recognise a stripped static host" {
    with_flags HSrts-vanilla-static gcc -s -Wl,--gc-sections "$MADE/host.o" -o host
    run -1 soflav run thr -- ./host my-sum my_sum_add
    assert_output --partial static
    echo 'int hsrts_tracing(void); int client(void) { return hsrts_tracing(); }' >client.c
    with_flags HSrts-lib gcc -shared -fPIC client.c -o libclient.so
    with_flags HSrts-vanilla-static gcc -s "$MADE/host.o" -Wl,--no-as-needed "$PWD/libclient.so" -o both
    run -1 soflav check both
    assert_output --partial '[static-runtime]'
}

@test "adopt libs refuses an archive that is none, or is for no flavour" {
    run -1 soflav adopt libs --static "a=$MADE/host.o" out "a=$BUNDLED/libHSrts.so"
    assert_output --partial 'is not an archive'
    run -1 soflav adopt libs --static "b=$BUNDLED/libHSrts-vanilla-static.a" out "a=$BUNDLED/libHSrts.so"
    assert [ ! -e out ]
}

@test "the example runs two plugins and a Haskell library in one process" {
    run -0 "$ROOT/examples/plugins/run.sh" work
    local rest=$'a 30 cm pizza has 707 cm2\nHaskell says 4 cuts make 11 slices'
    assert_output "pizza 1.0 and shapes 1.2 on vanilla
$rest
pizza 1.0 and shapes 1.2 on thr_debug
$rest"
}

@test "every command reads a compiler's name alike, and knows tcc through a link" {
    mkdir 'my tools'
    printf '#!/bin/sh\necho "$@" >>%s/log; exec tcc "$@"\n' "$PWD" >tcc-1.0
    chmod +x tcc-1.0
    ln -s ../tcc-1.0 'my tools/cc'
    ln -s "$(command -v gcc)" 'my tools/gcc'
    for compiler in "$PWD/my tools/cc" "'$PWD/my tools/cc' -w"; do
        CC=$compiler soflav module build "$MADE/my-sum.c"
        run -0 soflav repl --cc "$compiler" <<<'6 * 7'
        assert_output 42
    done
    grep -q section-alignment log
    soflav adopt libs --cc "'$PWD/my tools/gcc' -w" rt only="$BUNDLED/libHSrts-1.0.so"
}

@test "--call uses the type of the primitive that it calls, when two modules share the name" {
    module under 'HSRTS_PRIMITIVE(double, same, (double x), "") { return x / 2; }'
    module over 'HSRTS_REQUIRE("under", "");' 'HSRTS_PRIMITIVE(long, same, (long n), "") { return -n; }'
    CC=tcc soflav module build under.c
    CC=tcc soflav module build over.c
    run -0 soflav module load --path . over.so --call same 5
    assert_output 2.5
    run -0 soflav module load --path . over.so --call over:same 5
    assert_output -- -5
}
