# Tiny ELF files for the loader model's tests, and its answer beside a real run's.
# shellcheck shell=bash disable=SC2034

TEMPLATES=$BATS_FILE_TMPDIR
LIBC=libc.so.6

# From explain --json: the paths in load order, or "stops at NAME". The loader only warns of a
# missing preload; it has no needed_by.
PREDICTION='[.objects[] | select(.path or .needed_by)]
    | (map(select(.path | not) | "stops at " + (.name | split("/")[-1]))[0] // .[].path)'

build_templates() {
    cc -c -x c /dev/null -o "$TEMPLATES/empty.o"
    ld -shared -z now -z noseparate-code "$TEMPLATES/empty.o" -o "$TEMPLATES/library"
    cc -D_GNU_SOURCE -s "$FIXTURES/loader/probe.c" -o "$TEMPLATES/libc.so.6"
    musl-gcc -D_GNU_SOURCE -s "$FIXTURES/loader/probe.c" -o "$TEMPLATES/libc.so"
}

interpreter() {
    readelf -lW "$TEMPLATES/$LIBC" | sed -n 's/.*interpreter: \(.*\)]/\1/p'
}

# library FILE [NEEDED | soname=S | rpath=P | runpath=P | flags=N]...
library() {
    "$BUILD/tests/loader-stamp" "$TEMPLATES/library" "$@"
}

# program FILE ...: the same for the probe, on the C library that $LIBC names.
program() {
    "$BUILD/tests/loader-stamp" "$TEMPLATES/$LIBC" "$@" "$LIBC"
}

# observe COMMAND...: what a real run of the probe loads, in the words of $PREDICTION.
observe() {
    local errors=$BATS_TEST_TMPDIR/errors text
    "$@" 2>"$errors" && return
    text=$(<"$errors")
    if [[ $text =~ Error\ loading\ shared\ library\ ([^:]*): ||
        $text =~ loading\ shared\ libraries:\ ([^:]*): ]]; then
        text=${BASH_REMATCH[1]##*/}
    fi
    echo "stops at $text"
}
