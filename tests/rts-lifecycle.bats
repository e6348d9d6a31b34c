#!/usr/bin/env bats
# Flags in a set-id program, and init and exit from several libraries and threads.

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cc -pthread -I"$ROOT/rts/include" "$FIXTURES/rts/owners.c" \
        "$BUILD/rts/thr_debug/libHSrts-1.0.so" "-Wl,-rpath,$BUILD/rts/thr_debug" -o owners
}

@test "a set-id program ignores HSRTS and refuses +RTS" {
    cp "$BATS_FILE_TMPDIR/owners" .
    HSRTS=-N3 run -0 ./owners none
    assert_output '3 workers'
    # Any group but the real one will do; only root may choose one that it is not in.
    group=$(id -G | tr ' ' '\n' | grep -vx -m1 "$(id -g)") || group=65534
    chgrp "$group" owners
    chmod g+s owners
    HSRTS='-N3 -ssummary' run -0 ./owners none
    assert_output '1 workers'
    run -1 ./owners none +RTS -ssummary
    assert_output --partial 'a set-id program honours no +RTS flags'
    assert [ ! -e summary ]
}

@test "threads start and stop the runtime at once" {
    HSRTS=-N2 run -0 "$BATS_FILE_TMPDIR/owners" crowd
    assert_output '2 workers'
}

@test "libraries that init and exit leave the host's runtime running" {
    cc -shared -fPIC -I"$ROOT/rts/include" -xc - -o a.so <<<'#include <hsrts.h>
        __attribute__((constructor)) static void start(void) { hsrts_init(NULL, NULL); }
        __attribute__((destructor)) static void stop(void) { hsrts_exit(); }'
    cp a.so b.so
    run -0 "$BATS_FILE_TMPDIR/owners" dlopen ./a.so ./b.so +RTS -N3 -s
    assert_line '3 workers'
    assert_equal "$(grep -c Flavour <<<"$output")" 1
}

@test "-maxN is bounded by its count and by the usable CPUs" {
    run -0 "$BATS_FILE_TMPDIR/owners" none +RTS -maxN1
    assert_output '1 workers'
    run -0 "$BATS_FILE_TMPDIR/owners" none +RTS -maxN1024
    assert_output "$("$BATS_FILE_TMPDIR/owners" none +RTS -N)"
}
