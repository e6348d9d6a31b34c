#!/usr/bin/env bats
# What stock GHC built: converted by retarget, and unconverted under run.

load common
load ghc

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    soflav adopt ghc rts
    cp "$SOURCES"/*.hs .
    ghc -v0 -c -dynamic -fPIC Report.hs Main.hs First.hs Second.hs
    ghc -dynamic -threaded Main.o Report.o -o main
    ghc -dynamic -shared First.o -o libbare.so
    # As cabal links a foreign library.
    ghc -dynamic -shared First.o "-lHSrts_debug-ghc$VERSION" -o libfirst.so
    ghc -dynamic -shared Second.o Report.o "-lHSrts_thr-ghc$VERSION" -o libsecond.so
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{main,*.so} .
}

adopted() {
    soflav --layout "$RTS" "$@"
}

# one_threaded_runtime COMMAND...: COMMAND, a Python, loads both libraries.
one_threaded_runtime() {
    run -0 "$@" "$SOURCES/host.py" ./libfirst.so:first ./libsecond.so:second
    assert_line "first 21"
    assert_line --regexp "threaded=True .* runtimes=1"
}

@test "a stock program is converted, loses the stock directory, and survives strip" {
    adopted retarget debug main
    refute grep -q -e HSrts_thr -e "$(ghc --print-libdir)/rts" <(readelf -d main)
    for flavour in "${FLAVOURS[@]}"; do
        soflav retarget "$flavour" main
        strip main
        assert_equal "$(way ./main)" "$flavour"
    done
    soflav check main
    run -0 ./main
    assert_output --partial runtimes=1
}

@test "stock libraries with different runtimes, or with none, are converted to share one" {
    adopted retarget thr lib*.so
    soflav check lib*.so
    one_threaded_runtime python3
    run -0 python3 "$SOURCES/host.py" ./libbare.so:first
    assert_line "first 21"
}

@test "run and retarget move a finished plugin off vanilla, and leave GHC as it was" {
    installation() { find "$(ghc --print-libdir)/" -printf '%p %i %s %T@\n' | sort | cksum; }
    before=$(installation)
    ghc -dynamic -shared "$BATS_FILE_TMPDIR"/{Second,Report}.o "-lHSrts-ghc$VERSION" -o plugin.so
    host=(python3 "$SOURCES/host.py" ./plugin.so:second)
    run -0 "${host[@]}"
    assert_line --regexp "threaded=False .* runtimes=1"
    run -0 adopted run thr -- "${host[@]}"
    assert_line --regexp "threaded=True .* runtimes=1"
    adopted retarget thr plugin.so
    run -0 "${host[@]}"
    assert_line --regexp "threaded=True .* runtimes=1"
    assert_equal "$(installation)" "$before"
}

@test "where the stock directory has to stay, a deleted flavour still fails at launch" {
    cp -a "$RTS" flat
    sed -i "s/^stock_directory.*/fallback_block = libsoflav-ghc$VERSION.so/" flat/family.ini
    soflav --layout flat retarget thr_l main
    assert_equal "$(way ./main)" thr_l
    soflav check main
    rm -r flat/thr_l
    run -127 ./main
    assert_output --partial "libsoflav-ghc$VERSION.so"
}

@test "a program is converted only with its dependency on a stock runtime" {
    cc -x c - -x none -Wl,--no-as-needed,-rpath,"$PWD" libsecond.so -o app <<<'int main() {}'
    run -1 adopted retarget thr app
    assert_output --partial "libsecond.so needs libHSrts_thr"
    adopted retarget thr app libsecond.so
    ./app
}

@test "a static runtime, another GHC's output and GHC's own files are refused" {
    echo 'main = return ()' >Empty.hs
    ghc -v0 -optl-s Empty.hs
    run -1 adopted retarget thr Empty
    assert_output --partial "linked statically"
    patchelf --add-needed libHSbase-4.0-ghc1.2.3.so libbare.so
    run -1 adopted retarget thr libbare.so
    assert_output --partial "another GHC"
    cp -a "$RTS" copy
    sed -i "s|^libdir *=.*|libdir = $PWD|" copy/family.ini
    run -1 soflav --layout copy retarget thr main
    assert_output --partial "belongs to the adopted GHC"
}

@test "an unconverted stock program runs on one runtime, of the flavour that run names" {
    for flavour in "${FLAVOURS[@]}"; do
        assert_equal "$(way adopted run "$flavour" -- ./main)" "$flavour"
        run -0 adopted run "$flavour" -- ./main
        assert_output --partial runtimes=1
    done
}

@test "unconverted libraries with different stock runtimes share one under run" {
    one_threaded_runtime adopted run thr -- python3
}

@test "an unconverted library with no NEEDED loads once the runtime is preloaded" {
    LD_PRELOAD=$RTS/$SONAME adopted run thr -- python3 -c 'import ctypes
ctypes.CDLL(None).hs_init(None, None)
print(ctypes.CDLL("./libbare.so").first(ctypes.c_long(20)))' >out
    assert_equal "$(cat out)" 21
}
