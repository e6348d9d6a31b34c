#!/usr/bin/env bats
# Other releases' file names, and what bin/ghc passes on, on mock installations.

load common

MOCK=$FIXTURES/ghc/mock.sh
NEW=$BATS_FILE_TMPDIR/new

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$MOCK" "$PWD/ghc 9.4" 9.4.6 libHSrts-1.0.2 x86_64-linux-ghc-9.4.6 \
        vanilla thr debug thr_debug thr_p
    soflav adopt ghc "$NEW" --ghc "ghc 9.4/bin/ghc"
}

# runs_on LAYOUT FLAVOUR: what a C program that asks for FLAVOUR gets.
runs_on() {
    "$1/bin/cc" -x c - -lHSrts -Wl,--flavour="$2" -o app <<<'#include <HsFFI.h>
        #include <stdio.h>
        int main(void) { puts(hs_init()); }' && ./app
}

listed() {
    soflav --layout "$1" list --json | jq -r '[.flavours[].name] | join(" ")'
}

# hooks ARGUMENT...: what bin/ghc adds for the linker, without the -B.
hooks() {
    "$NEW/bin/ghc" "$@" | sed -n 's/^-optl-Wl,--soflav-//p' | xargs
}

@test "9.4's names are adopted: no profiled way, and every flavour logs events" {
    assert_equal "$(listed "$NEW")" 'vanilla thr debug thr_debug'
    assert_equal "$(dynamic SONAME "$NEW"/thr/libHSrts-1.0.2-ghc9.4.6.so)" libHSrts-1.0.2-ghc9.4.6.so
    assert_equal "$(runs_on "$NEW" thr_debug)" thr_debug
    assert_equal "$(runs_on "$NEW" thr_l)" thr
    refute grep stock_directory "$NEW/family.ini"
}

@test "a runtime that imports only ghc-internal's initialiser names that library, or is refused" {
    "$MOCK" "$PWD/ghc" 9.14.1 libHSrts-1.0.3 flat vanilla
    runtime=libHSrts-1.0.3-ghc9.14.1.so internal=libHSghc-internal-9.1401.0-c3d4-ghc9.14.1.so
    gcc -shared -fPIC -x c - -Wl,-soname,$runtime -o ghc/lib/flat/$runtime <<<'
        const char *init_ghc_hs_iface(void);
        const char *hs_init(void) { return init_ghc_hs_iface(); }'
    run -1 soflav adopt ghc rts --ghc ghc/bin/ghc
    assert_output --partial "uses init_ghc_hs_iface"
    gcc -shared -fPIC -x c - -o ghc/lib/flat/$internal <<<'
        const char *init_ghc_hs_iface(void) { return "initialised"; }'
    printf '%s\n' 'name: ghc-internal' 'hs-libraries: HSghc-internal-9.1401.0-c3d4' \
        "library-dirs: \${pkgroot}/flat" >ghc/lib/package.conf.d/ghc-internal.conf
    soflav adopt ghc rts --ghc ghc/bin/ghc
    assert_equal "$(runs_on rts vanilla)" initialised
}

@test "8.6's names are adopted, and a flavour that is not installed is not offered" {
    "$MOCK" "$PWD/ghc" 8.6.5 libHSrts rts vanilla thr debug l thr_debug
    soflav adopt ghc rts --ghc ghc/bin/ghc
    assert_equal "$(runs_on rts thr)" thr
    assert_equal "$(listed rts)" 'vanilla thr debug l thr_debug'
    run ! runs_on rts thr_l
    assert_output --partial "vanilla, thr, debug, l, thr_debug"
}

@test "an installation without vanilla needs --default" {
    "$MOCK" "$PWD/ghc" 8.6.5 libHSrts rts thr
    run -1 soflav adopt ghc rts --ghc ghc/bin/ghc
    assert_output --partial "--default"
    assert [ ! -e rts ]
    soflav adopt ghc rts --ghc ghc/bin/ghc --default thr
    assert_equal "$(runs_on rts thr)" thr
}

@test "a rebuilt GHC is noticed by its bytes, and adopting again cures it" {
    "$MOCK" "$PWD/ghc" 8.6.5 libHSrts rts vanilla thr
    soflav adopt ghc rts --ghc ghc/bin/ghc
    runtime=ghc/lib/rts/libHSrts_thr-ghc8.6.5.so
    touch "$runtime"
    run -0 rts/bin/ghc --version

    cp -p "$runtime" before
    sed -i 's/thr\x00/THR\x00/' "$runtime"
    touch -r before "$runtime"
    run -1 rts/bin/ghc --version
    assert_output --regexp "libHSrts_thr-ghc8.6.5.so has changed; adopt it again"
    soflav adopt ghc rts --ghc rts/bin/ghc
    run -0 rts/bin/ghc --version
    assert_equal "$(runs_on rts thr)" THR
}

@test "adopting again keeps the layout's compiler and default, unless they are given or gone" {
    "$MOCK" "$PWD/ghc" 8.6.5 libHSrts rts vanilla thr
    soflav adopt ghc rts --ghc ghc/bin/ghc --default thr
    "$MOCK" "$PWD/other" 8.8.4 libHSrts rts vanilla thr
    runs_on rts thr
    PATH=$PWD/other/bin:$PATH soflav adopt ghc rts
    assert_equal "$(./app)" thr
    assert [ -e rts/libHSrts-ghc8.6.5.so ]
    soflav adopt ghc rts --default vanilla
    assert_equal "$(runs_on rts vanilla)" vanilla
    assert [ -e rts/thr/libHSrts-ghc8.6.5.so ]
    rm -r ghc
    PATH=$PWD/other/bin:$PATH soflav adopt ghc rts
    assert [ -e rts/libHSrts-ghc8.8.4.so ]
}

@test "what is not a GHC with shared libraries is refused, and leaves nothing" {
    run -1 soflav adopt ghc rts --ghc ./missing
    assert_output --partial "cannot find the program './missing'"
    run -1 soflav adopt ghc rts --ghc true
    assert_output --partial "is not GHC"
    "$MOCK" "$PWD/ghc" 8.6.5 libHSrts rts p
    run -1 soflav adopt ghc rts --ghc ghc/bin/ghc
    assert_output --partial "has no shared runtime"
    assert_equal "$(ls -A)" ghc
}

@test "static and profiled command lines reach GHC unchanged" {
    for line in "-threaded M.hs" "-dynamic -static M.hs" "-dynamic -prof -threaded M.hs"; do
        read -ra arguments <<<"$line"
        assert_equal "$("$NEW/bin/ghc" "${arguments[@]}" | xargs)" "$line"
    done
}

@test "flags count inside a response file, but not as a value or for the compiler's runtime" {
    printf '%s\n' -dynamic -shared -threaded >flags
    assert_equal "$(hooks @flags -debug)" "ghc traits=thr_debug"
    assert_equal "$(hooks -dynamic -shared -optl -static -o -threaded +RTS -debug -RTS)" ghc
    assert_equal "$(hooks @flags -single-threaded)" ghc
}

@test "one -unit's flags do not choose the flavour of another" {
    echo -threaded -o a >a
    echo -o b >b
    assert_equal "$(hooks -dynamic -unit @a -unit @b)" ghc
    run -1 "$NEW/bin/ghc" -dynamic -shared -unit @a -unit @b
    assert_output --partial "several -unit files"
    assert_equal "$(hooks -dynamic -shared -unit @a)" "ghc traits=thr"
    assert_equal "$(hooks -dynamic -shared -threaded -unit @a -unit @b)" "ghc traits=thr"
}

@test "flags from a pipe choose the flavour and reach GHC, and UTF-16 is refused" {
    run -0 "$NEW/bin/ghc" -dynamic -shared @<(echo -threaded)
    assert_line -- -threaded
    assert_line -- -optl-Wl,--soflav-traits=thr
    iconv -t UTF-16 <<<-threaded >flags
    run -1 "$NEW/bin/ghc" -dynamic -shared @flags
    assert_output --partial 'flags is UTF-16'
}

@test "-flink-rts in a response file is undone without putting the file on the command line" {
    { yes -- "-L/$(printf 'x%.0s' {1..2000})" | head -n $(($(getconf ARG_MAX) / 2000 + 1)); } >flags
    echo -flink-rts >>flags
    run -0 "$NEW/bin/ghc" -dynamic -shared @flags +RTS -s
    assert_output --partial $'@flags\n-fno-link-rts\n+RTS'
}

@test "a GHC that keeps its ways in sub-libraries of rts is refused" {
    "$MOCK" "$PWD/ghc" 9.14 libHSrts-1.0.3 flat vanilla
    echo 'name: z-rts-z-threaded-nodebug' >ghc/lib/package.conf.d/way.conf
    run -1 soflav adopt ghc rts --ghc ghc/bin/ghc
    assert_output --partial "sub-libraries"
}

@test "the flags that imply -debug choose the debug flavour for a library too" {
    for flag in -ticky -dlint; do
        assert_equal "$(hooks -dynamic -shared "$flag")" "ghc traits=debug"
    done
}

@test "what cabal installs is linked as stock GHC would link it" {
    hash=$(sha256sum </dev/null | cut -c-64)
    library=(-dynamic -shared -threaded -o libHSa.so -this-unit-id)
    assert_equal "$(hooks "${library[@]}" a-1.0-inplace)" "ghc library"
    assert_equal "$(hooks "${library[@]}" "a-1.0-$hash")" ""
    assert_equal "$(hooks "${library[@]}" a-1.0-4bXq7LmZ0pTe9KcVw2RsYd)" ""
    echo "#define CURRENT_COMPONENT_ID \"a-1.0-e-a-$hash\"" >cabal_macros.h
    assert_equal "$(hooks -dynamic -threaded -optP-include -optP./cabal_macros.h)" ""
}

@test "a foreign library with a hashed unit id, as from Cabal 3.12's Setup.hs, gets its flavour" {
    assert_equal "$(hooks -dynamic -shared -threaded -o libplugin.so \
        -this-unit-id a-1.0-4bXq7LmZ0pTe9KcVw2RsYd-plugin)" "ghc traits=thr"
}

@test "every way of the external interpreter is beside the compiler's copy" {
    "$MOCK" "$PWD/ghc" 9.12.2 libHSrts-1.0.2 flat vanilla thr
    cp /bin/echo ghc/bin/ghc-iserv-prof-dyn
    gcc -x c - -x none -o ghc/bin/ghc-iserv-dyn ghc/lib/flat/libHS{rts-1.0.2_thr,base}-* \
        <<<'const char *hs_init(void); int main(void) { return !hs_init(); }'
    # The launcher names its binary as GHC's statistics do.
    sed -i "2i [ \"\$2\" != +RTS ] || echo '$PWD/ghc/bin/ghc-iserv-dyn' >\"\${3#-t}\"" ghc/bin/ghc
    soflav adopt ghc rts --ghc ghc/bin/ghc
    run -0 rts/libexec/ghc-iserv-prof-dyn profiled
    assert_output profiled
}

@test "another version's runtime in LD_PRELOAD stops the program instead of taking over" {
    "$MOCK" "$PWD/ghc" 8.6.5 libHSrts rts vanilla
    soflav adopt ghc old --ghc ghc/bin/ghc
    assert_equal "$(runs_on "$NEW" thr)" thr
    run -127 env LD_PRELOAD="$PWD/old/libHSrts-ghc8.6.5.so" ./app
    assert_output --regexp "two Haskell runtimes.*old/libHSrts-ghc8.6.5.so"
}
