#!/usr/bin/env bats
# The order of NEEDED entries: the busiest first, wherever nothing else changes.

load common
load toy

ORDER=$FIXTURES/order

# part NAME FLAGS...: builds libNAME.so.
part() {
    cc -shared -fPIC -DNAME="$1" -DTEXT="\"$1\"" "$ORDER/part.c" -Wl,-soname,"lib$1.so" \
        -o "lib$1.so" "${@:2}"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for i in {1..10}; do part "part$i"; done
    part busy -DBUSY
    cc -c -fPIC "$ORDER/main.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{lib*.so,main.o} .
    # shellcheck disable=SC2016
    LINE=(main.o -L. '-Wl,--no-as-needed,-rpath,$ORIGIN' -lpart{1..10} -lbusy)
}

# link_both FLAGS...: links app, and plain without the ordering.
link_both() {
    soflav cc "${LINE[@]}" -lHSrts "$@" -o app
    soflav cc "${LINE[@]}" -lHSrts "$@" -Wl,--soflav-no-order -o plain
}

# precedes FIRST SECOND FILE
precedes() {
    assert_equal "$(dynamic NEEDED "$3" | grep -m1 -xF -e "lib$1.so" -e "lib$2.so")" "lib$1.so"
}

@test "the library that answers most moves forward, with every linker" {
    for linker in "${LINKERS[@]}"; do
        link_both -fuse-ld="$linker"
        precedes part2 busy plain
        precedes busy part1 app
        assert_equal "$(dynamic NEEDED app | sort)" "$(dynamic NEEDED plain | sort)"
        assert_equal "$(dynamic RUNPATH app)" "$(dynamic RUNPATH plain)"
        ./app
    done
    run -0 soflav check app
}

@test "the start files' constructors do not hold a library back, whoever linked it" {
    for linker in "${LINKERS[@]}"; do
        part part5 -DANNOUNCE=constructor
        part busy -DBUSY -fuse-ld="$linker"
        link_both
        precedes busy part5 app
    done
}

@test "GHC's registrations do not hold a library back, however they were compiled" {
    part part5 -DANNOUNCE=constructor
    for level in 0 1 2; do
        part busy -DBUSY -O$level "$ORDER/register.c"
        link_both -Wl,--allow-shlib-undefined
        precedes busy part5 app
    done
}

@test "a foreign library is ordered, and a library that chooses nothing is not" {
    soflav cc -shared "${LINE[@]}" -Wl,--flavour=thr -o foreign.so
    precedes busy part1 foreign.so
    soflav cc -shared "${LINE[@]}" -lHSrts -o library.so
    precedes part1 busy library.so
}

@test "the same link gives the same bytes, and leaves nothing behind" {
    link_both
    mv app first
    link_both
    cmp first app
    assert_equal "$(find . -name '.?*')" ""
}

@test "the environment can switch the ordering off" {
    SOFLAV_NO_ORDER=1 link_both
    cmp app plain
}

@test "two definitions keep their order, though nothing imports them" {
    part part7 -DRIVAL=who
    part busy -DBUSY -DRIVAL=who
    link_both
    precedes busy part2 app
    run -0 ./app who
    assert_output part7
}

@test "two definitions of an import keep their order" {
    part part7 -DBUSY
    part busy -DBUSY
    link_both
    precedes part7 part2 app
    precedes part7 busy app
}

@test "a definition that only another flavour has keeps its order" {
    part busy -DBUSY -DRIVAL=who
    toy_build vanilla builds/libtoy.so.1
    toy_build thr builds/libtoy_thr.so.1 "$ORDER/part.c" -DNAME=extra -DRIVAL=who -DTEXT='"thr"'
    soflav adopt libs toy vanilla=builds/libtoy.so.1 thr=builds/libtoy_thr.so.1
    # Without the wrapper, the runtime can come after other libraries.
    cc "${LINE[@]:0:3}" -lpart{1..10} toy/libtoy.so.1 -lbusy -Wl,-rpath,"$PWD/toy" -o app
    soflav --layout toy retarget --order vanilla app
    precedes busy part2 app
    LD_LIBRARY_PATH=toy/thr run -0 ./app who
    assert_output thr
}

@test "definitions in libraries that others load keep their order" {
    part deep -DRIVAL=who
    part deeper -DRIVAL=who
    part part2 -Wl,--no-as-needed,-rpath,"$PWD" -L. -ldeep
    part busy -DBUSY -Wl,--no-as-needed,-rpath,"$PWD" -L. -ldeeper
    link_both
    run -0 ./app who
    assert_output deep
}

@test "of two libraries that ask to be initialised first, the same one still is" {
    part part3 -DANNOUNCE=constructor
    part busy -DBUSY -Wl,-z,initfirst
    part part5 -DANNOUNCE=constructor -Wl,-z,initfirst
    part part7 -DANNOUNCE=constructor
    link_both
    assert_equal "$(./plain | xargs)" 'part7 part5 part3'
    assert_equal "$(./app | xargs)" 'part7 part5 part3'
}

@test "constructors and destructors with no dependency between them keep their order" {
    for kind in constructor destructor; do
        part part4 -DANNOUNCE=$kind
        part busy -DBUSY -DANNOUNCE=$kind
        link_both
        precedes part1 part2 app
        run -0 ./app
        assert_equal "${#lines[@]}" 2
        assert_output "$(./plain)"
    done
}

@test "a library is still found by the one that asked first" {
    mkdir one two
    (cd one && part deep -DRIVAL=who)
    (cd two && part deep -DRIVAL=who -UTEXT -DTEXT='"the other"')
    part part2 -Wl,--no-as-needed,-rpath,"$PWD/one" -Lone -ldeep
    part busy -DBUSY -Wl,--no-as-needed,-rpath,"$PWD/two" -Ltwo -ldeep
    link_both
    run -0 ./app who
    assert_output deep
}

@test "a sanitizer's library stays first" {
    link_both -fsanitize=address
    precedes busy part1 app
    assert_regex "$(dynamic NEEDED app | head -1)" '^libasan'
    ASAN_OPTIONS=detect_leaks=0 ./app
}

@test "a link whose libraries cannot all be found is left as it is" {
    LINE=(main.o -L. "-Wl,--no-as-needed" -lpart{1..10} -lbusy)
    link_both
    cmp app plain
}

@test "retarget orders only when asked, as the wrapper does, and once" {
    link_both
    soflav retarget thr plain
    precedes part1 busy plain
    run -0 soflav retarget --order vanilla plain
    assert_output "plain: now vanilla, libraries ordered"
    assert_equal "$(dynamic NEEDED plain)" "$(dynamic NEEDED app)"
    ./plain
    run -0 soflav retarget --order vanilla plain
    assert_output "plain: already vanilla"
}
