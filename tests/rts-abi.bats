#!/usr/bin/env bats
# The runtime's ABI against rts/baseline.abi. After adding to it, run `make abi-baseline`.

load common

compare() {
    abidiff --no-architecture "$@"
}

@test "every flavour has exactly the baseline's interface" {
    for flavour in "${FLAVOURS[@]}"; do
        library=$BUILD/rts/$flavour/libHSrts-1.0.so
        readelf -S "$library" | grep -q debug_info || fail 'types can be compared only in a -g build'
        compare "$ROOT/rts/baseline.abi" "$library"
    done
}

@test "the comparison notices a changed structure" {
    sed "/name='hsrts_task'/s/size-in-bits='512'/size-in-bits='256'/" "$ROOT/rts/baseline.abi" >old.abi
    run ! compare old.abi "$BUILD/rts/thr/libHSrts-1.0.so"
    assert_output --partial 'hsrts_task'
}
