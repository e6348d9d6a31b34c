#!/usr/bin/env bats
# The installed GHC, adopted, and driven through bin/ghc.
# shellcheck disable=SC2016,SC2154

load common
load ghc

# flags_of FLAVOUR: the GHC flags that ask for it, one a line.
flags_of() {
    tr _ '\n' <<<"$1" | sed 's/^thr$/-threaded/; s/^debug$/-debug/; s/^l$/-eventlog/; /^vanilla$/d'
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    soflav adopt ghc rts
    cp "$SOURCES"/*.hs .
    ghc -v0 -c -dynamic -fPIC Report.hs Main.hs First.hs Second.hs
    for flavour in "${FLAVOURS[@]}"; do
        mapfile -t options < <(flags_of "$flavour")
        rts/bin/ghc -dynamic "${options[@]}" Main.o Report.o -o "main-$flavour"
    done
    rts/bin/ghc -dynamic -shared First.o -o libfirst.so
    rts/bin/ghc -dynamic -shared Second.o Report.o -o libsecond.so
    rts/bin/ghc -dynamic -shared -threaded Second.o Report.o -o libthreaded.so
    ghc -dynamic -shared First.o -o libstock.so
    gcc "$SOURCES/opener.c" -o opener
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    BUILT=$BATS_FILE_TMPDIR
}

directory_of() {
    soflav --layout "$RTS" path "$1"
}

host() {
    python3 "$SOURCES/host.py" "$@"
}

@test "-threaded, -debug and -eventlog choose an executable's flavour" {
    for flavour in "${FLAVOURS[@]}"; do
        assert_equal "$(way "$BUILT/main-$flavour")" "$flavour"
    done
}

@test "every flavour overrides every other, by LD_LIBRARY_PATH and by LD_PRELOAD" {
    for override in "${FLAVOURS[@]}"; do
        directory=$(directory_of "$override")
        for linked in "${FLAVOURS[@]}"; do
            for setting in "LD_LIBRARY_PATH=$directory" "LD_PRELOAD=$directory/$SONAME"; do
                assert_equal "$linked $setting $(way env "$setting" "$BUILT/main-$linked")" \
                    "$linked $setting $override"
                run -0 env "$setting" "$BUILT/main-$linked"
                assert_output --partial "runtimes=1"
            done
        done
    done
}

@test "a library loads alone from C and from Python, where stock GHC's does not" {
    run -1 "$BUILT/opener" "$BUILT/libstock.so"
    assert_output --partial "undefined symbol: stg_"
    run -0 "$BUILT/opener" "$BUILT/libfirst.so"
    assert_output 42
    run -0 host "$BUILT/libfirst.so:first"
    assert_line "first 21"
}

@test "loading a library does not make the host's stack executable" {
    run -0 host "$BUILT/libthreaded.so:second"
    assert_line "stack rw-p"
}

@test "no library of the layout, or linked through it, has an unresolved symbol" {
    mapfile -t libraries < <(find "$RTS" "$BUILT"/lib{first,threaded}.so -name '*.so' -type f)
    assert [ "${#libraries[@]}" -gt 12 ]
    ldd -r "${libraries[@]}" >report 2>&1
    run -1 grep -E "undefined symbol|not found" report
}

@test "a C host links with -lHSrts and finds HsFFI.h" {
    "$RTS/bin/cc" "$SOURCES/host.c" -L"$BUILT" -Wl,-rpath,"$BUILT" -lsecond -lHSrts \
        -Wl,--flavour=thr -o host
    run -0 ./host
    assert_output $'threaded=True keeps=1 runtimes=1\n42'
}

@test "a library loaded after a collection shares the runtime and finds its CAFs alive" {
    LD_LIBRARY_PATH=$(directory_of thr_debug) run -0 host "$BUILT/libfirst.so:first" \
        "$BUILT/libsecond.so:second"
    assert_line "threaded=True keeps=1 runtimes=1"
    assert_line "second 40"
}

@test "the same two libraries meet a freed CAF once the helper library does nothing" {
    mkdir idle
    gcc -shared -x c /dev/null -o "idle/libsoflav-ghc$VERSION.so"
    ulimit -c 0
    LD_LIBRARY_PATH=$PWD/idle:$(directory_of thr_debug) run ! host "$BUILT/libfirst.so:first" \
        "$BUILT/libsecond.so:second"
    assert_output --partial "Evaluated a CAF"
}

@test "an ordinary executable still frees its CAFs" {
    run -0 "$BUILT/main-thr"
    assert_output "threaded=True keeps=0 runtimes=1"
}

@test "an executable that opens libraries keeps its CAFs" {
    printf '%s\n' 'import First' 'import Foreign' 'import System.Posix' \
        'foreign import ccall "dynamic" call :: FunPtr (Int -> IO Int) -> Int -> IO Int' \
        "main = first 1 >> dlopen \"$BUILT/libsecond.so\" [RTLD_NOW] >>= (\`dlsym\` \"second\")" \
        '    >>= (`call` 20) >>= print' >Open.hs
    ghc -v0 -c -dynamic -i"$BUILT" Open.hs
    "$RTS/bin/ghc" -dynamic -debug -package unix Open.o "$BUILT/First.o" -o open
    run -0 ./open
    assert_output $'threaded=False keeps=1 runtimes=1\n40'
}

@test "a C host that would read a dead copy of RtsFlags does not link, and with -fPIC reads it" {
    printf '%s\n' '#include <Rts.h>' \
        'int main(void) { hs_init(NULL, NULL); return RtsFlags.GcFlags.generations; }' >host.c
    run -1 "$RTS/bin/cc" -fno-pic -no-pie host.c -lHSrts -o host
    assert_output --regexp 'copy of RtsFlags.*-fPIC'
    refute [ -e host ]
    "$RTS/bin/cc" -fPIC host.c -lHSrts -o host
    run -2 ./host
}

@test "run with no layout stops a Haskell runtime that it does not reach, and names the layout" {
    launch=(python3 "$SOURCES/host.py")
    run -127 soflav run thr -- "${launch[@]}" "$BUILT/libsecond.so:second"
    assert_output --partial "loads as vanilla; use --layout $RTS,"
    run -127 soflav run debug -- sh -c "$BUILT/main-thr"
    assert_output --partial "loads as thr; use --layout $RTS,"

    run -0 soflav run thr -- "${launch[@]}" "$BUILT/libthreaded.so:second"
    run -0 soflav run vanilla -- "${launch[@]}" "$BUILT/libsecond.so:second"
    run -0 soflav --layout "$BUNDLED" run thr -- "${launch[@]}" "$BUILT/libsecond.so:second"
    assert_equal "$(way soflav run thr -- soflav --layout "$RTS" run l -- "$BUILT/main-debug")" l
    assert_equal "$(way soflav --layout "$RTS" run l -- soflav run thr -- env "$BUILT/main-debug")" l
}

@test "run with no layout lets a build use the compiler, but stops its interpreter" {
    echo 'main = print 7' >Seven.hs
    soflav run debug -- sh -c '"$0" -v0 -c Seven.hs' "$RTS/bin/ghc"
    assert [ -s Seven.o ]
    for tool in 'ghc -e main' ghci runghc; do
        run -127 soflav run debug -- sh -c "\"\$0\"/$tool Seven.hs </dev/null" "$RTS/bin"
        assert_output --partial "loads as thr; use --layout $RTS,"
    done
}

@test "run with no layout leaves Haskell alone where the bundled runtime takes the flavour" {
    run -0 soflav run thr -- python3 -c "import ctypes
ctypes.CDLL('$BUNDLED/thr/libHSrts-1.0.so'); ctypes.CDLL('$BUILT/libfirst.so')"
    soflav cc -xc - -lHSrts -o parent <<<'int system(const char *);
        int main(int count, char **words) { return system(words[1]) != 0; }'
    run -0 soflav run thr -- ./parent "$BUILT/main-debug"
}

@test "a threaded library is threaded, and is refused after an unthreaded one" {
    run -0 host "$BUILT/libthreaded.so:second"
    assert_line --partial "threaded=True"
    run -1 host "$BUILT/libfirst.so:first" "$BUILT/libthreaded.so:second"
    assert_output --regexp "undefined symbol: .*thread"
}

@test "-flink-rts does not choose a flavour" {
    "$RTS/bin/ghc" -dynamic -shared -flink-rts "$BUILT"/{Second,Report}.o -o lib.so
    run -0 host ./lib.so:second
    assert_line "threaded=False keeps=1 runtimes=1"
}

@test "a stock runtime that was loaded first stops the process with the reason" {
    stock=$(ghc --print-libdir)/rts/libHSrts_thr-ghc$VERSION.so
    run -127 env LD_PRELOAD="$stock" "$BUILT/main-debug"
    assert_output --partial "two Haskell runtimes"
    assert_output --partial "$stock"
}

@test "a program with the static runtime is stopped when it is linked to a layout's library" {
    printf '%s\n' 'foreign import ccall second :: Int -> IO Int' 'main = second 20 >>= print' >Use.hs
    "$RTS/bin/ghc" -v0 Use.hs -L"$BUILT" -lthreaded -optl-Wl,-rpath,"$BUILT" -o use
    run -127 ./use
    assert_output --regexp "two Haskell runtimes.*the program itself.*-dynamic"
}

@test "a program with the static runtime is stopped when it opens a layout's library" {
    printf '%s\n' 'import System.Posix' "main = dlopen \"$BUILT/libfirst.so\" [RTLD_NOW]" >Open.hs
    ghc -v0 -optl-s Open.hs -o open
    run -127 ./open
    assert_output --regexp "two Haskell runtimes.*the program itself"
}

@test "a fixed-address host that takes a runtime function's address is not a second runtime" {
    "$RTS/bin/cc" -fno-pic -no-pie -x c - -lHSrts -o host <<<'void setKeepCAFs(void), rts_lock(void);
        void (*volatile taken)(void);
        int main(void) { taken = setKeepCAFs; taken = rts_lock; }'
    run -0 ./host
}

@test "Template Haskell, GHCi and runghc have one runtime mapped beside a layout's library" {
    library=(-L"$BUILT" -lfirst)
    cp "$SOURCES"/{Splice,Report,Main}.hs .
    "$RTS/bin/ghc" -v0 -dynamic "${library[@]}" Splice.hs -o splice
    LD_LIBRARY_PATH=$BUILT run -0 ./splice
    assert_output "threaded=True keeps=1 runtimes=1"
    "$RTS/bin/ghc" -v0 -dynamic -fexternal-interpreter -fforce-recomp "${library[@]}" Splice.hs \
        -o external
    LD_LIBRARY_PATH=$BUILT run -0 ./external
    assert_output --partial "runtimes=1"
    run -0 ghci -v0 -ignore-dot-ghci "${library[@]}" Main.hs <<<main
    assert_output --partial "runtimes=2"
    run -0 "$RTS/bin/ghci" -v0 -ignore-dot-ghci "${library[@]}" Main.hs <<<main
    assert_output "threaded=True keeps=1 runtimes=1"
    run -0 "$RTS/bin/runghc" "${library[@]}" Main.hs
    assert_output "threaded=True keeps=1 runtimes=1"
}

@test "a static link is byte for byte what stock GHC makes, and run refuses it" {
    echo 'main = return ()' >Empty.hs
    ghc -c Empty.hs
    ghc -threaded -optl-s Empty.o -o stock
    "$RTS/bin/ghc" -threaded -optl-s Empty.o -o ours
    cmp stock ours
    run -1 soflav --layout "$RTS" run debug -- ./ours
    assert_output --partial static
}

@test "the configured linker is kept" {
    ghc --info | grep -q -- -fuse-ld=gold
    run -0 readelf -n "$BUILT/main-thr" "$BUILT/libfirst.so"
    assert_equal "$(grep -c NT_GNU_GOLD_VERSION <<<"$output")" 2
}

@test "preloading a flavour does not kill other programs" {
    for flavour in "${FLAVOURS[@]}"; do
        run -0 env LD_PRELOAD="$(directory_of "$flavour")/$SONAME" sh -c 'env echo alive'
        assert_output alive
    done
}

@test "a missing flavour fails at launch instead of falling back on stock vanilla" {
    run -0 dynamic RUNPATH "$BUILT/main-thr"
    refute_output --partial "$(ghc --print-libdir)/rts"
    cp -a "$RTS" copy
    copy/bin/ghc -dynamic -threaded "$BUILT"/{Main,Report}.o -o main
    # As in an installation that keeps other libraries beside its runtimes.
    sed -i "s/^stock_directory.*/fallback_block = libsoflav-ghc$VERSION.so/" copy/family.ini
    copy/bin/ghc -dynamic -threaded "$BUILT"/{Main,Report}.o -o flat
    assert_equal "$(way ./flat)" thr
    rm -r copy/thr
    run -127 ./main
    assert_output --partial "$SONAME"
    run -127 ./flat
    assert_output --partial "libsoflav-ghc$VERSION.so"
}

@test "a layout with a space in its name and another default works after strip" {
    PATH=$RTS/bin:$PATH soflav adopt ghc "my rts" --default threaded
    refute grep -F "$RTS" "my rts/family.ini"
    find "my rts" -type f \( -name '*.so' -o -path '*/libexec/*' \) -exec strip {} +
    "my rts/bin/ghc" -dynamic "$BUILT"/{Main,Report}.o -o main
    assert_equal "$(way ./main)" thr
    for flavour in "${FLAVOURS[@]}"; do
        assert_equal "$(way soflav --layout "my rts" run "$flavour" -- ./main)" "$flavour"
    done
}

@test "the options that a launcher script adds are kept" {
    cat >my-ghc <<'END'
#!/bin/sh
exec ghc -XLambdaCase "-i/it's a\b" "$@"
END
    chmod +x my-ghc
    soflav adopt ghc rts --ghc ./my-ghc
    run -0 rts/bin/ghc -e '(\case () -> 7) ()' -e ':show paths'
    assert_line 7
    assert_line "  /it's a\\b"
}
