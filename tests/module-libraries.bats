#!/usr/bin/env bats
# Primitives by name: the host's, then those of the recorded and added libraries.

load common
load module

setup_file() {
    host_build
    module red.so 'VALUE(colour, 1) VALUE(from_host, 1)'
    module blue.so 'VALUE(colour, 2)'
    host_unit records.o 'HSRTS_LIBRARY("red"); int library_anchor;' -c
    host_link recorded records.o
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/{*.so,records.o,recorded} .
}

@test "the host's primitives come before a recorded library's" {
    HOST=./recorded run -0 host 'call from_host' 'call red:from_host' 'call colour'
    printed 1000 1 1
}

@test "the list is extended or ignored at launch" {
    HOST=./recorded HSRTS_LIBRARIES=blue run -0 host 'call red:colour' 'call blue:colour'
    printed 1 2
    HOST=./recorded HSRTS_LIBRARIES=blue HSRTS_IGNORE_LIBRARIES=1 run -0 host 'call colour' 'provided red'
    printed 2 none
}

@test "shared and static libraries pass their list on, unless the program opts out" {
    cc -shared records.o "$RUNTIME" -o libpass.so
    ar rc libpass.a records.o
    host_unit own.o 'HSRTS_OWN_LIBRARIES; HSRTS_LIBRARY("blue");' -c
    for library in libpass.so libpass.a; do
        flags=("-Wl,--no-as-needed,-u,library_anchor" "$PWD/$library")
        host_link heir "${flags[@]}"
        HOST=./heir run -0 host 'call colour'
        printed 1
        host_link own own.o "${flags[@]}"
        HOST=./own run -0 host 'call colour' 'provided red'
        printed 2 none
    done
}

@test "a host's uses are bound at start, and all missing ones are reported at once" {
    host_unit user 'HSRTS_LIBRARY("red"); HSRTS_USE(long, colour, (void));
        HSRTS_USE(long, size, (void)); HSRTS_USE(long, weight, (void));
        int main(void) { hsrts_init(0, 0); printf("%ld", colour() + size() + weight()); }' "$RUNTIME"
    HOST=./user run -1 host
    assert_output --regexp 'size.*weight'
    refute_output --partial colour
    module measures.so 'VALUE(weight, 20) VALUE(size, 300)'
    HOST=./user HSRTS_LIBRARIES=measures run -0 host
    printed 321
}

@test "a recorded library that is missing stops the start, by name" {
    rm red.so
    HOST=./recorded run -1 host 'call from_host'
    assert_output --partial red
    refute_line 1000
}

@test "a shared library exports a table to modules" {
    interface='#define maths_interface long (*twice)(long);\nHSRTS_INTERFACE(maths);'
    host_unit libmaths.so "$interface static long twice(long x) { return 2 * x; }
        HSRTS_EXPORT(maths) = {twice};" -shared "$RUNTIME"
    host_link program -Wl,--no-as-needed "$PWD/libmaths.so"
    module user.so "$interface HSRTS_IMPORT(maths); VALUE(sum, maths->twice(1) + HSRTS_TABLE(maths)->twice(20))"
    HOST=./program run -0 host 'load user' 'call sum'
    printed OK 42
}

@test "libraries are searched in the order written, however the host is optimised" {
    host_unit ordered.o 'HSRTS_LIBRARY("blue"); HSRTS_LIBRARY("red");' -c -O2
    host_link ordered ordered.o
    HOST=./ordered run -0 host 'call colour'
    printed 2
}
