#!/usr/bin/env bats
# The part of `make test-faults` that is too slow for the suite.

load ../common
load ../faults

@test "adopt ghc leaves the old layout or the new one after a kill or a full disk" {
    soflav adopt ghc work/rts --default thr
    survives_faults soflav adopt ghc work/rts --default vanilla
}
