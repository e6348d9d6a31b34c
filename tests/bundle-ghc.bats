#!/usr/bin/env bats
# `soflav bundle` on what GHC builds. The layout is deleted, and GHC's libraries must go untouched.
# shellcheck disable=SC2016

load common
load ghc

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export BUILT="$PWD/a b"
    soflav adopt ghc rts
    cp "$SOURCES"/*.hs .
    ghc -v0 -c -dynamic -fPIC Report.hs Main.hs First.hs Second.hs
    rts/bin/ghc -dynamic -threaded Main.o Report.o -o main
    rts/bin/ghc -dynamic -shared First.o -o libfirst.so
    rts/bin/ghc -dynamic -shared Second.o Report.o -o libsecond.so
    ghc -dynamic -threaded Main.o Report.o -o stock
    ghc -dynamic -shared First.o -o libstock.so
    for file in main libfirst.so libsecond.so; do
        soflav bundle -o "made/plain-$file" "$file"
        soflav bundle --fuse -o "made/fused-$file" "$file"
    done
    rts/bin/cc "$SOURCES/opener.c" -lHSrts -o opener
    soflav bundle --fuse -o made/fused-opener opener
    soflav bundle --fuse -o made/pair libfirst.so libsecond.so
    soflav bundle --layout rts -o made/stock stock libstock.so
    mv made "$BUILT"
    rm -r rts
}

# without_ghc COMMAND...: runs it, and fails if it so much as looks into GHC's directory.
without_ghc() {
    local status=0 libdir
    libdir=$(ghc --print-libdir)
    strace -f -qq -e trace=%file -o "$BATS_TEST_TMPDIR/touched" "$@" || status=$?
    ! grep -F -e "$libdir/" -e "$(realpath "$libdir")/" "$BATS_TEST_TMPDIR/touched" || return 99
    return $status
}

# both FIRST SECOND: loads a library from a bundle of each kind into one Python.
both() {
    without_ghc python3 "$SOURCES/host.py" "$BUILT/$1-libfirst.so/lib/libfirst.so:first" \
        "$BUILT/$2-libsecond.so/lib/libsecond.so:second"
}

@test "a program runs on its own flavour, and on every other, without GHC" {
    for bundle in "$BUILT"/*-main; do
        assert_equal "$(without_ghc "$bundle/bin/main")" 'threaded=True keeps=0 runtimes=1'
        for flavour in "${FLAVOURS[@]}"; do
            assert_equal "$(way soflav --layout "$bundle/lib/rts" run "$flavour" -- \
                "$bundle/bin/main")" "$flavour"
        done
    done
}

@test "check is clean without GHC, and no manifest or search path names this machine" {
    run -0 without_ghc soflav check "$BUILT"
    refute_output --regexp 'warning|error'
    run -1 grep / "$BUILT"/*/lib/rts/family.ini
    run -0 find "$BUILT" -type f ! -name '*.ini' ! -name .soflav-files -exec readelf -dW {} +
    assert_output --partial '[$ORIGIN'
    refute_line --regexp 'path: .(.*:)?/'
}

@test "stock GHC's files are converted where a layout is given, and refused where not" {
    assert_equal "$(without_ghc "$BUILT/stock/bin/stock")" 'threaded=True keeps=0 runtimes=1'
    run -0 without_ghc python3 "$SOURCES/host.py" "$BUILT/stock/lib/libstock.so:first"
    assert_line 'first 21'
    run -1 soflav bundle -o out "$BATS_FILE_TMPDIR/stock"
    assert_output --partial 'soflav adopt ghc DIR'
}

@test "two plain bundles in one Python share one runtime" {
    run -0 both plain plain
    assert_line 'threaded=False keeps=1 runtimes=1'
    assert_line 'second 40'
}

@test "beside a fused bundle, the second is refused with the reason" {
    for pair in 'plain fused' 'fused plain' 'fused fused'; do
        run -1 both "${pair% *}" "${pair#* }"
        assert_line 'first 21'
        assert_output --regexp 'this_(fused_)?bundle_cannot_share_the_runtime'
    done
}

@test "after a fused library or program, a library that brings its own base stops the process" {
    local library=$BATS_FILE_TMPDIR/libsecond.so
    run -127 python3 "$SOURCES/host.py" "$BUILT/fused-libfirst.so/lib/libfirst.so:first" \
        "$library:second"
    assert_line 'first 21'
    assert_output --regexp 'a second libHS.* fused bundle'
    run -127 "$BUILT/fused-opener/bin/opener" "$library"
    assert_output --regexp 'a second libHS.* fused bundle'
    run -0 python3 "$SOURCES/host.py" "$BUILT/plain-libfirst.so/lib/libfirst.so:first" \
        "$library:second"
}

@test "the libraries of one fused bundle, and of a copy of it, share a process" {
    cp -r "$BUILT/pair" out
    cp -r out copy
    for second in out copy; do
        run -0 python3 "$SOURCES/host.py" out/lib/libfirst.so:first $second/lib/libsecond.so:second
        assert_line 'threaded=False keeps=1 runtimes=1'
        assert_line 'second 40'
    done
}

@test "a fused program needs one library in place of its Haskell ones" {
    run -0 dynamic NEEDED "$BUILT/fused-main/bin/main"
    assert_line "$SONAME"
    refute_line --partial libHSbase
    assert_equal "$(find "$BUILT/fused-main" -name 'libHSbase*')" ''
}

@test "a plain bundle's library can be fused into a new bundle" {
    soflav bundle --fuse -o out "$BUILT/plain-libfirst.so/lib/libfirst.so"
    run -0 without_ghc python3 "$SOURCES/host.py" out/lib/libfirst.so:first
    assert_line 'first 21'
}
