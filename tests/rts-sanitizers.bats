#!/usr/bin/env bats
# The runtime's unit tests and a stress test, under the sanitizers.

load common

# clean_under SANITIZERS
clean_under() {
    local flags=(-O1 -g "-fsanitize=$1" -fno-sanitize-recover=all) units=() unit flavour
    for unit in "$ROOT"/tests/unit/rts_*_test.c; do
        units+=("$PWD/tests/$(basename "$unit" .c)")
    done
    make -s -C "$ROOT" BUILD="$PWD" CFLAGS="${flags[*]}" "${units[@]}" \
        "$PWD"/rts/{thr_debug,thr_l}/libHSrts-1.0.so
    for unit in "${units[@]}"; do setarch -R "$unit"; done

    # fib(12) + 200 pieces + 1 feature. Sanitizers need an address space that is not too random.
    cc "${flags[@]}" "-I$ROOT/rts/include" "$FIXTURES/rts/stress.c" rts/thr_l/libHSrts-1.0.so -o stress
    for flavour in thr_l thr_debug; do
        HSRTS='-N3 -l' LD_LIBRARY_PATH=rts/$flavour run -0 setarch -R ./stress
        assert_output "$flavour: 345"
    done
}

@test "the runtime is clean under AddressSanitizer and UndefinedBehaviorSanitizer" {
    clean_under address,undefined
}

@test "the runtime is clean under ThreadSanitizer" {
    clean_under thread
}
