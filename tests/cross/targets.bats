#!/usr/bin/env bats
# The bundled layout as `make cross-layout` builds it for AArch64 and for musl.

load ../common
load ../toy

CROSS=aarch64-linux-gnu
ARM=$BUILD/cross/$CROSS/layout
MUSL=$BUILD/cross/musl/layout

arm() {
    qemu-aarch64 -L "/usr/$CROSS" "$@"
}

# build LAYOUT FLAVOUR [FLAGS...]: ./app, which reaches the runtime only through a library.
build() {
    echo 'const char *ask(void); int puts(const char *); int main(void) { puts(ask()); }' >main.c
    printf '#include <hsrts.h>\nconst char *ask(void) { return hsrts_flavour(); }\n' >ask.c
    "$1/bin/cc" -shared -fPIC ask.c -lHSrts -o libask.so "${@:3}"
    "$1/bin/cc" main.c -L. -lask -Wl,-rpath,"$PWD",--flavour="$2" -o app "${@:3}"
}

@test "an AArch64 program runs on the flavour it chose, and on any override" {
    for flavour in "${FLAVOURS[@]}"; do
        build "$ARM" "$flavour"
        assert_equal "$(arm ./app)" "$flavour"
    done
    for flavour in "${FLAVOURS[@]}"; do
        directory=$(soflav --layout "$ARM" path "$flavour")
        assert_equal "$(arm -E LD_LIBRARY_PATH="$directory" ./app)" "$flavour"
        assert_equal "$(arm -E LD_PRELOAD="$directory/libHSrts-1.0.so" ./app)" "$flavour"
    done
}

@test "each linker is wrapped for AArch64" {
    for linker in "${LINKERS[@]}"; do
        build "$ARM" thr_l -fuse-ld="$linker"
        assert_equal "$linker $(arm ./app)" "$linker thr_l"
    done
}

@test "clang, which looks for the prefixed linker, reaches the wrapper" {
    build "$ARM" vanilla
    clang --target=$CROSS -B"$ARM/bin" main.c -L. -lask -Wl,-rpath,"$PWD",--flavour=debug -o app
    assert_equal "$(arm ./app)" debug
}

@test "the layout's linker is the target's under either name, even first on PATH" {
    for name in ld $CROSS-ld $CROSS-ld.bfd; do
        PATH=$ARM/bin:$PATH run -0 "$name" --flavour=thr -V
        assert_output --partial aarch64linux
        refute_output --partial elf_x86_64
    done
}

@test "the layout's c++ is the target's" {
    printf '#include <hsrts.h>\n#include <iostream>\nint main() { std::cout << hsrts_flavour(); }' >main.cc
    "$ARM/bin/c++" main.cc -Wl,--flavour=thr -o app
    assert_equal "$(arm ./app)" thr
}

@test "tasks run on threads, and the checked heap catches an overrun, on both targets" {
    for layout in "$ARM" "$MUSL"; do
        "$layout/bin/cc" "$ROOT"/examples/demo/*.c -Wl,--flavour=thr_debug -o app
        ulimit -c 0
        if [[ $layout == "$ARM" ]]; then run ! arm ./app; else run ! ./app; fi
        assert_line --partial 'thr_debug: 78498 primes'
        refute_output --partial unnoticed
    done
}

@test "a compiler of several words, or with a relative path, is the layout's from any directory" {
    "$CROSS-gcc" -shared -fPIC -DFLAVOUR=one "$TOY/toy.c" -o libtoy.so.1 -Wl,-soname,libtoy.so.1
    ln -s "$(command -v $CROSS-gcc)" my-gcc
    soflav adopt libs --cc "clang --target=$CROSS" words one=libtoy.so.1
    soflav adopt libs --cc ./my-gcc relative one=libtoy.so.1
    mkdir elsewhere && cd elsewhere
    for layout in words relative; do
        "../$layout/bin/cc" "$TOY/main.c" "$TOY/client.c" -ltoy -o app
        assert_equal "$(arm ./app)" one
    done
}

@test "builds for another target are refused without their compiler" {
    for layout in "$ARM" "$MUSL"; do
        run -1 soflav adopt libs new vanilla="$layout/libHSrts-1.0.so"
        assert_output --partial 'name its compiler with --cc'
        assert_equal "$(find . -mindepth 1)" ''
    done
}

@test "a musl program runs on the flavour it chose, and on any that run gives it" {
    for flavour in "${FLAVOURS[@]}"; do
        build "$MUSL" "$flavour"
        assert_equal "$(./app)" "$flavour"
    done
    assert_regex "$(readelf -lW app)" ld-musl
    for flavour in "${FLAVOURS[@]}"; do
        assert_equal "$(soflav --layout "$MUSL" run "$flavour" -- ./app)" "$flavour"
    done
}

@test "on musl a preload by path maps two runtimes, and explain says so" {
    cat >maps.c <<'END'
#include <stdio.h>
int main(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int c; (c = getc(maps)) != EOF;)
        putchar(c);
}
END
    "$MUSL/bin/cc" maps.c -Wl,--flavour=thr -o app
    preload=$MUSL/debug/libHSrts-1.0.so
    assert_equal "$(LD_PRELOAD=$preload ./app | grep -o '/.*libHSrts.*' | sort -u | wc -l)" 2

    run -0 soflav --layout "$MUSL" explain app
    assert_output --partial 'Not LD_PRELOAD: on musl'
    run -1 env LD_PRELOAD="$preload" soflav --layout "$MUSL" explain app
    assert_output --partial 'two runtimes load'
    assert_output --partial 'unset LD_PRELOAD'
}
