#!/usr/bin/env bats
# The part of `make test-faults` that is too slow for the suite.
# shellcheck disable=SC2154

load ../common
load ../faults

SMALL=$BATS_FILE_TMPDIR/ghc
adopt=(soflav adopt ghc work/rts --ghc "$SMALL/ghc")

# The real compiler, runtimes and boot libraries, with two flavours and a few headers. They take
# every path that the rest would: the default and another, threaded and not, a header and a tree.
setup_file() {
    local libdir database runtime includes
    libdir=$(ghc --print-libdir) database=$(ghc --print-global-package-db)
    runtime=$(ghc-pkg field --simple-output rts library-dirs)
    includes=$(ghc-pkg field --simple-output rts include-dirs)
    mkdir -p "$SMALL"/{lib/package.conf.d,rts,include/rts}
    cd "$SMALL" || return
    find "$libdir/" -mindepth 1 -maxdepth 1 ! -name package.conf.d -exec ln -s {} lib \;
    cp "$runtime"/libHSrts{,_thr}-ghc*.so rts
    cp "$includes/HsFFI.h" include
    cp "$includes/rts/Flags.h" include/rts
    cp "$database"/{base-[0-9],ghc-prim-}*.conf lib/package.conf.d
    printf '%s\n' 'name: rts' "library-dirs: \"$SMALL/rts\"" "include-dirs: \"$SMALL/include\"" \
        >lib/package.conf.d/rts.conf
    script ./ghc "exec ghc -B'$SMALL/lib' \"\$@\""
}

@test "adopt ghc leaves the old layout or the new one after a kill or a full disk" {
    "${adopt[@]}" --default thr
    assert [ -x work/rts/libexec/ghc ]
    survives_faults "${adopt[@]}" --default vanilla
}

@test "adopt ghc changes nothing if a child dies or writes a short file, or the disk really fills" {
    "${adopt[@]}" --default thr
    learn "${adopt[@]}" --default vanilla
    survives_children 'cc1 as ld' "${adopt[@]}" --default vanilla
    survives_small_disk "${adopt[@]}" --default vanilla
}

@test "a refresh keeps the default of a layout that a killed one had set aside" {
    "${adopt[@]}" --default thr
    echo >>work/rts/include/HsFFI.h # so that the refresh changes something
    survives_two_renames work/rts "${adopt[@]}"
}
