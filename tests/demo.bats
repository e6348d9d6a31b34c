#!/usr/bin/env bats
# make demo.

load common

@test "the demo links once and behaves differently on three flavours" {
    run -0 "$ROOT/examples/demo/run.sh" "$BUILD/bin/soflav" "$PWD/a demo"
    assert_line 'vanilla: 78498 primes below a million, counted on 1 thread'
    assert_line 'vanilla: a write past the end of a block went unnoticed'
    assert_line --regexp '^thr: 78498 primes below a million, counted on [2-4] threads$'
    assert_line 'debug: 78498 primes below a million, counted on 1 thread'
    refute_line --partial 'debug: a write past'
    assert_equal "$(grep -c '^\$ soflav cc' <<<"$output")" 2
}

@test "make demo runs that script, and asks for no package that only tests need" {
    run -0 env -u MAKEFLAGS make -n -C "$ROOT" demo
    assert_line 'scripts/install-packages build'
    assert_line --partial 'examples/demo/run.sh'
}
