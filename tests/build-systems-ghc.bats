#!/usr/bin/env bats
# The cabal, stack, Python and Rust examples, in the build tree and after each tool's install.

load common
load ghc

EXAMPLES=$ROOT/examples/build-systems

setup_file() {
    soflav adopt ghc "$RTS"
}

# runs_on FLAVOUR COMMAND...: the loader starts one runtime, that flavour of the layout's.
runs_on() {
    LD_DEBUG=files "${@:2}" >said 2>trace
    run -0 sed -n 's/.*calling init: \(.*libHSrts.*\)/\1/p' trace
    assert_equal "$(realpath "$output")" "$(soflav --layout "$RTS" path "$1")/$SONAME"
    if [[ $1 == thr* ]]; then
        assert_equal "$(<said)" threaded
    else
        assert_equal "$(<said)" unthreaded
    fi
}

# cabal_example COMMAND ARGUMENTS...
cabal_example() {
    cabal_home "$PWD/home"
    cp -r "$EXAMPLES/cabal" .
    (cd cabal && cabal "$1" -v0 -O0 --offline -w "$RTS/bin/ghc" "${@:2}")
}

@test "cabal build: the executable and the foreign library choose, and Python loads the library" {
    cabal_example build all
    program=$(find cabal -type f -name ways)
    runs_on thr "$program"
    runs_on vanilla soflav --layout "$RTS" run vanilla -- "$program"
    library=$(find "$PWD/cabal" -name libways-c.so)
    runs_on thr python3 "$EXAMPLES/python/host.py" "$library"
    runs_on thr_debug soflav --layout "$RTS" run thr_debug -- python3 "$EXAMPLES/python/host.py" "$library"

    run -0 python3 "$FIXTURES/ghc/threads.py" "$library"
    assert_output threaded

    soflav --layout "$RTS" bundle -o shipped "$library"
    rm -r cabal
    run -0 python3 "$EXAMPLES/python/host.py" shipped/lib/libways-c.so
    assert_output threaded
}

@test "cabal install gives a stock program, which run can still move" {
    cabal_example install --installdir="$PWD/bin" --enable-executable-dynamic exe:ways
    rm -r cabal
    assert_equal "$(way bin/ways)" thr
    run -1 grep -rlF "$RTS" home/store
    assert_equal "$(way soflav --layout "$RTS" run debug -- bin/ways)" debug
}

@test "cabal install links a program that names its flavour through the layout" {
    cabal_example install --installdir="$PWD/bin" --enable-executable-dynamic -fsoflav exe:ways
    rm -r cabal
    runs_on thr bin/ways
}

@test "stack takes the layout's compiler from PATH, and installs what it links" {
    cp -r "$EXAMPLES/cabal" project
    (cd project && PATH=$RTS/bin:$PATH STACK_ROOT=$BATS_TEST_TMPDIR/root \
        stack --silent --resolver "ghc-$VERSION" install --fast --local-bin-path ../bin)
    runs_on thr "$(find project/.stack-work/dist -type f -name ways)"
    rm -r project/.stack-work/dist
    runs_on thr bin/ways
    runs_on thr python3 "$EXAMPLES/python/host.py" "$(find "$PWD/project" -name libways-c.so)"
}

@test "cargo links through the layout's cc, and fails loudly without it" {
    export PATH=/usr/bin:$PATH CARGO_HOME=$PWD/home
    cp -r "$EXAMPLES/rust" .
    cd rust
    run ! cargo build --offline
    assert_output --partial --flavour=thr

    export RUSTFLAGS=-Clinker=$BUNDLED/bin/cc
    cargo build --offline
    assert_equal "$(target/debug/ways)" thr
    cargo install --offline --path . --root ../installed
    rm -r target
    assert_equal "$(../installed/bin/ways)" thr
    assert_equal "$(soflav run debug -- ../installed/bin/ways)" debug
}
