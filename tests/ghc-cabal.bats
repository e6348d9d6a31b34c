#!/usr/bin/env bats
# cabal build -w LAYOUT/bin/ghc, and the store that it shares with stock GHC.

load common
load ghc

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cp -r "$SOURCES/cabal/dep" dep-1.0
    cp "$SOURCES/Report.hs" dep-1.0
    mkdir repository
    tar czf repository/dep-1.0.tar.gz dep-1.0
}

use_repository() {
    cabal_home "$PWD/cabal"
    printf 'repository local\n  url: file+noindex://%s\n' "$BATS_FILE_TMPDIR/repository" >cabal/config
    cp -r "$SOURCES/cabal/app" .
    soflav adopt ghc rts
}

# build DIRECTORY COMPILER: builds the application there, and checks that it has one runtime.
build() {
    (cd app && cabal build -v0 -O0 --builddir="$1" -w "$2" exe:app)
    app=$(find "app/$1" -type f -name app)
    run -0 "$app"
    assert_output $'threaded=True keeps=0 runtimes=1\nsplice: threaded=True keeps=1 runtimes=1'
}

@test "stock GHC reuses what the layout put in the store, even with the layout deleted" {
    use_repository
    build dist "$PWD/rts/bin/ghc"
    assert_equal "$(way soflav --layout rts run thr_debug -- "$app")" thr_debug
    run -1 grep -rlF "$PWD/rts" cabal/store

    # The stanza says -threaded, but a package's library never chooses.
    run -0 dynamic RUNPATH "$(find app/dist -name 'libHSapp*.so')"
    assert_output --partial "$PWD/rts/."
    refute_output --partial "$PWD/rts/thr"

    rm -r rts
    build dist ghc
    dynamic NEEDED "$app" | grep -q libHSrts_thr
    assert_equal "$(find cabal/store -name 'libHSdep*.so' | wc -l)" 1
}

@test "the layout reuses what stock GHC put in the store, and relinks in the same directory" {
    use_repository
    build dist ghc
    build dist "$PWD/rts/bin/ghc"
    assert_equal "$(dynamic NEEDED "$app" | grep libHSrts)" "$SONAME"
    assert_equal "$(find cabal/store -name 'libHSdep*.so' | wc -l)" 1
}

@test "the example's two foreign libraries abort under stock GHC, and not through a layout" {
    cabal_home "$PWD/cabal"
    run -0 --separate-stderr "$ROOT/examples/two-libraries/run.sh" work
    assert_output --regexp "== stock GHC.*failed with status 13[49].*== through a layout"
    assert_equal "${output##*layout$'\n'}" $'threaded [1, 9, 36, 100]\nplain [1, 5, 14, 30]'
}

@test "a foreign library's flavour is the union of cabal's runtime name and GHC's flags" {
    cabal_home "$PWD/cabal"
    soflav adopt ghc rts
    cp -r "$ROOT/examples/two-libraries" .
    sed -i 's/-threaded$/-threaded -eventlog/' two-libraries/*.cabal
    (cd two-libraries && cabal build -v0 -O0 -w "$PWD/../rts/bin/ghc" flib:threaded)
    LD_DEBUG=libs run -0 python3 two-libraries/host.py "$(find "$PWD" -name libthreaded.so)"
    assert_output --partial "calling init: $PWD/rts/thr_l/$SONAME"
}
