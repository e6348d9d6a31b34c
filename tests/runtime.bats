#!/usr/bin/env bats
# The bundled runtime: one program, and how its flavours differ.

load common

setup_file() {
    soflav cc -D_GNU_SOURCE "$FIXTURES/runtime/probe.c" -lHSrts -o "$BATS_FILE_TMPDIR/probe"
}

# probe FLAVOUR ARGUMENT...
probe() {
    soflav run "$1" -- "$BATS_FILE_TMPDIR/probe" "${@:2}"
}

# having WORD: the flavours whose row of the table has that word.
having() {
    sed -n "/$1/s/^FLAVOUR(\([a-z_]*\),.*/\1/p" "$ROOT/flavours/table.def"
}

@test "every flavour exports exactly the ABI list, and no data" {
    expected=$(sed -n 's/^HSRTS_ABI([0-9]*, *\([a-z_0-9]*\),.*/T hsrts_\1/p' "$ROOT/rts/abi.def" | sort)
    for flavour in "${FLAVOURS[@]}"; do
        exported=$(nm -D --defined-only "$(soflav path "$flavour")/libHSrts-1.0.so" | cut -d' ' -f2- | sort)
        assert_equal "$exported" "$expected"
    done
}

@test "--info names the flavour, from the arguments or the environment" {
    for flavour in "${FLAVOURS[@]}"; do
        run -0 probe "$flavour" +RTS --info
        assert_line " ,(\"Flavour\", \"$flavour\")"
        HSRTS=--info run -0 probe "$flavour"
        assert_line " ,(\"Flavour\", \"$flavour\")"
    done
}

@test "the program sees its own arguments only" {
    run -0 probe thr echo a +RTS -N2 -RTS b --RTS +RTS c
    assert_output '[a][b][+RTS][c]'
}

@test "threaded flavours run tasks on -N threads, and the others in line" {
    for flavour in $(having threaded); do
        assert_equal "$(probe "$flavour" threads +RTS -N3)" 3
        assert_equal "$(HSRTS=-N4 probe "$flavour" fib)" 17711
    done
    for flavour in $(having serial); do
        assert_equal "$(probe "$flavour" threads)" 1
        assert_equal "$(probe "$flavour" fib)" 17711
    done
}

@test "a flag that the flavour lacks is an error that names the one to use" {
    while read -r flavour flag other; do
        run -1 probe "$flavour" +RTS "$flag"
        assert_output --partial "use the $other flavour"
    done <<'END'
vanilla -N2 thr
debug -N2 thr_debug
vanilla -l l
thr -l thr_l
thr_l -DS thr_debug
END
    run -1 probe thr +RTS -Z
    assert_output --partial 'flag -Z: unknown'
}

@test "debug flavours report each misuse of the heap" {
    for flavour in $(having checked); do
        for misuse in overrun underrun double-free write-after-free foreign; do
            run -134 probe "$flavour" heap $misuse
            assert_output --partial "${misuse//-/ }"
        done
        run -0 probe "$flavour" heap leak
        assert_output --partial '10 bytes leaked in 1 block'
        run -0 probe "$flavour" heap properly
        refute_output
    done
    run -0 probe vanilla heap overrun
    refute_output
}

@test "ghc-events reads every event that a logging flavour wrote" {
    for flavour in $(having eventlog); do
        flags=(-l "-ol$flavour.eventlog")
        [[ $flavour != thr* ]] || flags+=(-N2)
        probe "$flavour" log 'hello, log' +RTS "${flags[@]}"
        ghc-events show "$flavour.eventlog" >shown
        assert_equal "$(grep -c 'hello, log$' shown)" 5000
        assert_equal "$(grep -c 'marker: the end' shown)" 1
        run -0 ghc-events validate threads "$flavour.eventlog"
        assert_line --index 0 --regexp '^Valid'
    done
}

@test "starting the runtime prints nothing and leaves signals alone" {
    for flavour in "${FLAVOURS[@]}"; do
        run -0 probe "$flavour" signals
        assert_output '0 new handlers'
    done
}

@test "the runtime stays mapped after dlclose, and starts again" {
    cc "$FIXTURES/runtime/reload.c" -o reload
    HSRTS=-N2 run -0 ./reload "$BUNDLED/thr/libHSrts-1.0.so"
    assert_output $'2 workers, mapped\n2 workers, mapped'
}
