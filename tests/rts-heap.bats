#!/usr/bin/env bats
# Whom the checked heap blames, and which threads may enter an unthreaded runtime.

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for program in owners misuse; do
        cc -pthread -I"$ROOT/rts/include" "$FIXTURES/rts/$program.c" \
            "$BUILD/rts/debug/libHSrts-1.0.so" "-Wl,-rpath,$BUILD/rts/debug" -o $program
    done
}

# library FILE SOURCE
library() {
    cc -shared -fPIC -I"$ROOT/rts/include" -I"$BUILD/include" -xc - -o "$1" <<<"$2"
}

@test "every report on a block says where it was allocated" {
    ulimit -c 0
    for mistake in overrun underrun double-free realloc-freed foreign write-freed; do
        run -134 "$BATS_FILE_TMPDIR/misuse" $mistake
        assert_line --regexp '^  allocated at .*/misuse\+0x'
    done
}

@test "a leak names a library that has been closed" {
    library gone.so '#include <hsrts.h>
        void *kept; __attribute__((constructor)) static void f(void) { kept = hsrts_malloc(5); }'
    run -0 "$BATS_FILE_TMPDIR/owners" dlopen ./gone.so
    assert_line --partial 'allocated at ./gone.so+0x'
}

@test "leaks name unloaded modules, though one took the other's place" {
    for name in one two; do
        library $name.so "#include <hsrts_module.h>
            HSRTS_MODULE(\"$name\", \"1\", \"\"); HSRTS_RELOADABLE;
            HSRTS_INIT { hsrts_malloc(5); return NULL; }"
    done
    run -0 "$BATS_FILE_TMPDIR/owners" load ./one ./two
    assert_line --partial 'allocated at module one ('
    assert_line --partial 'allocated at module two ('
}

@test "a second thread is reported though it never overlaps the first, unless the runtime restarts" {
    ulimit -c 0
    run -134 "$BATS_FILE_TMPDIR/owners" turns
    assert_output --partial 'a second thread entered'
    run -0 "$BATS_FILE_TMPDIR/owners" restarts
    assert_output '1 workers'
}
