# Shared by the GHC tests.
# shellcheck shell=bash disable=SC2034

SOURCES=$FIXTURES/ghc
RTS=$BATS_FILE_TMPDIR/rts
VERSION=$(ghc --numeric-version)
SONAME=libHSrts-ghc$VERSION.so

# An empty cabal home: no package servers, and a store of its own.
cabal_home() {
    export CABAL_DIR=$1
    mkdir -p "$1"
    : >"$1/config"
}

# way PROGRAM...: the flavour that a Haskell program says it runs on.
way() {
    "$@" +RTS --info | sed -n 's/.*"RTS way", "rts_\(.*\)dyn".*/\1/p' | sed 's/_$//; s/^$/vanilla/'
}
