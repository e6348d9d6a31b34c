# Loaded by every Bats file: where the build is, the flavours, and a scratch directory a test.
# shellcheck shell=bash disable=SC2034

bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
BUILD=${SOFLAV_BUILD:-$ROOT/build}
FIXTURES=$ROOT/tests/fixtures
BUNDLED=$BUILD/lib/soflav/rts
LINKERS=(bfd gold lld mold)
mapfile -t FLAVOURS < <(sed -n 's/^FLAVOUR(\([a-z_]*\),.*/\1/p' "$ROOT/flavours/table.def")

PATH=$BUILD/bin:$PATH
unset LD_PRELOAD LD_LIBRARY_PATH LD_RUN_PATH SOFLAV_LAYOUT HSRTS GHCRTS

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# dynamic TAG FILE: the values of FILE's NEEDED, RUNPATH, RPATH or SONAME entries, one a line.
dynamic() {
    readelf -dW "$2" | sed -n "s/.*($1) [^[]*\[\(.*\)\]\$/\1/p"
}
