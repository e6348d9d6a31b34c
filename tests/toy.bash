# A small family for the tests of layouts, pkg-config and `run`.
# shellcheck shell=bash

TOY=$FIXTURES/layout

# toy_build FLAVOUR FILE [FLAGS...]: one build, whose SONAME is its file name.
toy_build() {
    mkdir -p "$(dirname "$2")"
    cc -shared -fPIC -DFLAVOUR="$1" "$TOY/toy.c" -o "$2" -Wl,-soname,"${2##*/}" "${@:3}"
}

# toy_family: builds three flavours in $BUILDS, and adopts them as $LAYOUT. For setup_file.
toy_family() {
    export BUILDS=$BATS_FILE_TMPDIR/builds LAYOUT=$BATS_FILE_TMPDIR/toy
    toy_build vanilla "$BUILDS/libtoy.so.1"
    toy_build thr "$BUILDS/libtoy_thr.so.1"
    toy_build debug "$BUILDS/debug/libtoy.so.1"
    toy_adopt "$LAYOUT" --fingerprint 'the toy runtime, in person'
}

# toy_adopt DIR [OPTIONS...]
toy_adopt() {
    soflav adopt libs "$@" vanilla="$BUILDS/libtoy.so.1" Threaded="$BUILDS/libtoy_thr.so.1" \
        debug="$BUILDS/debug/libtoy.so.1"
}

# toy_program OUTPUT FLAGS...: a program that prints the flavour.
toy_program() {
    cc "$TOY/main.c" "$TOY/client.c" -o "$@"
}
