# What the wrapper's tests share: objects and a libfoo.so that are built once a file.
# shellcheck shell=bash disable=SC2034

PARTS=$BATS_FILE_TMPDIR
FOO=("-L$PARTS" -lfoo "-Wl,-rpath,$PARTS")
SONAME=libHSrts-1.0.so

setup_file() {
    cd "$PARTS" || return
    soflav cc -c -fPIC "$FIXTURES"/link/{foo,main}.c
    cc -c -fPIC -DFUNCTION='"foo"' "$FIXTURES/layout/host.c"
    soflav cc -shared foo.o -lHSrts -o libfoo.so
    cc host.o -o host
}

# link_app ARGUMENT...: links ./app against libfoo through the wrapper.
link_app() {
    soflav cc "$PARTS/main.o" "${FOO[@]}" "$@" -o app
}

# runs_on FLAVOUR COMMAND...
runs_on() {
    run -0 "${@:2}"
    assert_output "$1"
}

# recorded ARGUMENT...: calls the wrapper's ld over a linker that records its arguments.
recorded() {
    SOFLAV_LD=$FIXTURES/link/recording-ld "$BUNDLED/bin/ld" "$@"
}

# assert_seen ARGUMENT...: the recording linker got exactly these.
assert_seen() {
    printf '%s\0' "$@" | cmp - seen
}

# fake_linker BODY: makes a shell script the real linker.
fake_linker() {
    printf '#!/bin/bash\n%s\n' "$1" >fake-ld
    chmod +x fake-ld
    export SOFLAV_LD=$PWD/fake-ld
}
