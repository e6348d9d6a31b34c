#!/usr/bin/env bats
# The fuzz targets on their seeds, damaged the same way on every run. `make fuzz` is the long run.

load common

setup_file() {
    "$ROOT/tests/fuzz/seeds" "$BUILD" "$BATS_FILE_TMPDIR"
}

# survives NAME COUNT: the target's properties hold for COUNT damaged copies of each seed.
survives() {
    local seeds=("$BATS_FILE_TMPDIR/seeds/$1"/*)
    mkdir -p "$BATS_FILE_TMPDIR/$1"
    cd "$BATS_FILE_TMPDIR/$1" || return
    run -0 "$BUILD/tests/replay-$1" "$2" "${seeds[@]}"
    assert_output "$((${#seeds[@]} * ($2 + 1))) inputs"
}

@test "damaged arguments, flags, names and manifests are read or refused" {
    for name in link flags names manifest; do survives "$name" 500; done
}

@test "damaged caches, dynamic sections and modules are read or refused" {
    for name in cache dynamic module; do survives "$name" 200; done
}

@test "a damaged file is edited as asked, or refused with nothing left" {
    survives edit 20
}

@test "a damaged library is fused, kept out or refused" {
    survives fuse 10
    assert [ -e starter.so ] # the fuser got as far as laying one out
}
