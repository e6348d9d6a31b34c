#!/usr/bin/env bats
# bundle --fuse: the fused program does exactly what the unfused one does.
# shellcheck disable=SC2016

load common
load toy

WORLD=$FIXTURES/fuse

setup_file() {
    toy_family
    cd "$BATS_FILE_TMPDIR" || return
    build_world cc c++ "$LAYOUT"
    soflav bundle --fuse -o fused app
}

# build_world CC CXX LAYOUT [FLAGS...]: liblow.so, libhigh.so and app, here.
build_world() {
    local flags=(-O1 -D_GNU_SOURCE "-B$3/bin" -L. '-Wl,-rpath,$ORIGIN' "${@:4}")
    "$1" -shared -fPIC -fexceptions "$WORLD/low.c" "${flags[@]}" -ltoy -o liblow.so \
        "-Wl,-soname,liblow.so,-init,low_init,-fini,low_fini,--version-script=$WORLD/low.map"
    "$2" -shared -fPIC "$WORLD/high.cc" "${flags[@]}" -llow -o libhigh.so -Wl,-soname,libhigh.so
    "$1" "$WORLD/main.c" "${flags[@]}" -lhigh -llow -ltoy -o app
}

# fuses_alike [OPTION...]: both libraries here are fused, and the output does not change.
fuses_alike() {
    run -0 soflav bundle --fuse --json "$@" -o fused app
    assert_equal "$(jq -c '[.fused, .kept]' <<<"$output")" '[["liblow.so","libhigh.so"],[]]'
    "${RUNNER[@]}" ./app >before
    "${RUNNER[@]}" fused/bin/app >after
    diff before after
    grep -q 'caught thrown' after
}

# kept_because TEXT SOURCE [FLAGS...]: a client library with that source stays a file, and works.
kept_because() {
    cc -shared -fPIC -xc - -xnone "${@:3}" -Wl,--no-as-needed -o libodd.so -Wl,-soname,libodd.so \
        "-B$LAYOUT/bin" -ltoy <<<"$2"
    cc -xc - -xnone -Wl,--allow-shlib-undefined -L. -lodd '-Wl,-rpath,$ORIGIN' "-B$LAYOUT/bin" \
        -ltoy -o app <<<'int odd(void); int main(void) { return odd(); }'
    run -0 soflav bundle --fuse -o fused app
    assert_output --regexp "libodd.so.*$1"
    run -3 fused/bin/app
}

@test "thread-locals, indirect functions, versions, copies, constructors and exceptions are unchanged" {
    cd "$BATS_FILE_TMPDIR"
    ./app >before
    run -0 fused/bin/app
    assert_output "$(<before)"
    assert_line --index 0 'low DT_INIT'
    assert_line 'low: xt 2 104 aligned=1 copied=8 42 program 2'
    assert_line 'high: 6 102 42 versions 1 2'
    assert_line 'caught thrown'
    assert [ ! -e fused/lib/liblow.so ]
    soflav check fused
}

@test "each linker's output is fused, in each form of relocation" {
    forms=(fast relr plain fast)
    for i in "${!LINKERS[@]}"; do
        build_world cc c++ "$LAYOUT" "-fuse-ld=${LINKERS[i]}"
        fuses_alike --relocations "${forms[i]}"
    done
}

@test "packed inputs, descriptors, initial-exec data and 2 MiB pages are fused" {
    build_world cc c++ "$LAYOUT" -Wl,-z,pack-relative-relocs,-z,now -mtls-dialect=gnu2
    fuses_alike
    build_world cc c++ "$LAYOUT" -ftls-model=initial-exec -Wl,-z,max-page-size=0x200000
    fuses_alike
}

@test "the DT_RELR form asks glibc for that feature, and the others need none" {
    cp "$BATS_FILE_TMPDIR"/{app,lib*.so} .
    fuses_alike --relocations relr
    readelf -V fused/lib/libsoflav-fused-* | grep -q GLIBC_ABI_DT_RELR
    run -1 grep -aq GLIBC_ABI_DT_RELR "$BATS_FILE_TMPDIR"/fused/lib/libsoflav-fused-*
}

@test "AArch64 libraries are fused, and run on 4 KiB and 64 KiB pages" {
    cross=aarch64-linux-gnu
    for flavour in vanilla debug; do
        mkdir $flavour
        $cross-gcc -shared -fPIC -DFLAVOUR=$flavour "$TOY/toy.c" -o $flavour/libtoy.so.1 -Wl,-soname,libtoy.so.1
    done
    soflav adopt libs --cc $cross-gcc arm vanilla=vanilla/libtoy.so.1 debug=debug/libtoy.so.1
    build_world $cross-gcc $cross-g++ "$PWD/arm" -static-libgcc -static-libstdc++ -Wl,--exclude-libs,ALL
    RUNNER=(qemu-aarch64 -L "/usr/$cross")
    for form in relr plain fast; do fuses_alike --relocations $form; done
    RUNNER+=(-p 65536)
    fuses_alike
}

@test "the flavour can still be overridden" {
    cd "$BATS_FILE_TMPDIR"
    run -0 soflav --layout fused/lib/rts run debug -- fused/bin/app
    assert_line 'sealed on debug'
}

@test "addresses are random, no page is writable and executable, and RELRO is read-only" {
    cd "$BATS_FILE_TMPDIR"
    fused/bin/app maps | grep fused- >first
    fused/bin/app maps | grep fused- >second
    run -1 cmp -s first second
    run -1 grep ' rwx' <(fused/bin/app maps)
    run -139 fused/bin/app write
}

@test "many pointers are right and RELRO is read-only, with huge pages and without" {
    linked libmany.so "$(<"$WORLD/pointers.c")" -ltoy
    linked app 'int pointers_check(const char *);
        int main(int argc, char **argv) { return pointers_check(argv[1]); }' -lmany -ltoy
    soflav bundle --fuse -o fused app
    assert [ ! -e fused/lib/libmany.so ]
    # With no count of faults, any page passes for a huge one.
    huge=(strace -o calls -e inject=getrusage:retval=0)
    "${huge[@]}" fused/bin/app writable
    grep -q '^mremap.*MREMAP_FIXED.* = 0x' calls
    run -139 "${huge[@]}" fused/bin/app sealed
    "${huge[@]}" -e inject=mremap:error=ENOMEM fused/bin/app writable
    # 41 is PR_SET_THP_DISABLE.
    small=(python3 -c 'import ctypes, os, sys
ctypes.CDLL(None).prctl(41, 1, 0, 0, 0); os.execvp("strace", sys.argv[1:])' strace -o calls)
    "${small[@]}" fused/bin/app writable
    run -1 grep ^mremap calls
    run -139 "${small[@]}" fused/bin/app sealed
    fused/bin/app writable
}

@test "gdb names the functions in a backtrace, and unwinds through them" {
    run -0 gdb -nx -batch -ex run -ex bt --args "$BATS_FILE_TMPDIR/fused/bin/app" abort
    assert_output --regexp 'in low_call \(\) from [^ ]*libsoflav-fused.* in main \(\)'
}

@test "the fused object survives strip, and is the same every time" {
    cp "$BATS_FILE_TMPDIR"/{app,lib*.so} .
    fuses_alike
    cmp fused/lib/libsoflav-fused-* "$BATS_FILE_TMPDIR"/fused/lib/libsoflav-fused-*
    run -0 strip fused/lib/libsoflav-fused-*
    refute_output
    fused/bin/app | diff before -
}

@test "a library that cannot be fused safely stays a file, with the reason" {
    kept_because 'executable stack' 'int odd(void) { return 3; }' -Wl,-z,execstack
    kept_because 'text relocations' 'int three = 3; __asm__(".text; .quad three");
        int odd(void) { return three; }' -Wl,-z,notext
    kept_because 'text relocations' 'static int three __attribute__((used)) = 3;
        __asm__(".text; .balign 8; where: .quad three");
        extern int *where __attribute__((visibility("hidden")));
        int odd(void) { return *where; }' -Wl,-z,notext,-z,pack-relative-relocs
    kept_because 'dladdr' 'int dladdr(void *, void *); void *info[4];
        int odd(void) { return 2 + !!dladdr(info, info); }'
    kept_because 'special treatment' 'int odd(void) { return 3; }' -Wl,-z,initfirst
}

@test "a separate library is still initialised between its neighbours" {
    below=(-ltoy)
    for name in a b c d; do
        flags=(-z noexecstack)
        [[ $name != c ]] || flags=(-z execstack)
        cc -shared -fPIC -xc - -xnone "${flags[@]}" -Wl,--no-as-needed -L. '-Wl,-rpath,$ORIGIN' \
            "-B$LAYOUT/bin" "${below[@]}" -o "lib_$name.so" \
            <<<"int puts(const char *); __attribute__((constructor)) static void up(void) { puts(\"$name\"); }"
        below=("-l_$name")
    done
    cc -xc - -xnone -Wl,--no-as-needed -L. '-Wl,-rpath,$ORIGIN' "-B$LAYOUT/bin" -l_d -ltoy -o app \
        <<<'int main(void) { return 0; }'
    run -0 soflav bundle --fuse -o fused app
    assert_output --regexp 'lib_d.so.*initialised after lib_c.so'
    assert_equal "$(fused/bin/app | xargs)" 'a b c d'
}

# linked OUTPUT SOURCE [FLAGS...]: a library or a program, which finds its libraries here.
linked() {
    local kind=()
    [[ $1 != *.so ]] || kind=(-shared -fPIC "-Wl,-soname,$1")
    cc "${kind[@]}" -D_GNU_SOURCE -xc - -xnone -Wl,--no-as-needed -L. '-Wl,-rpath,$ORIGIN' \
        "-B$LAYOUT/bin" "${@:3}" -o "$1" <<<"$2"
}

@test "of two libraries that ask to be initialised first, the same one still is" {
    for name in a b; do
        linked "lib_$name.so" "int puts(const char *);
            __attribute__((constructor)) static void up(void) { puts(\"$name\"); }" -Wl,-z,initfirst
    done
    linked libdeep.so '' -l_a -ltoy
    linked libtop.so '' -ldeep -ltoy
    linked libside.so '' -l_b
    linked app 'int main(void) { return 0; }' -ltop -lside -ltoy
    run -0 soflav bundle --fuse -o fused app
    assert_equal "$(fused/bin/app)" "$(./app)"
    assert_output --regexp 'libtop.so.*several libraries have -z initfirst'
}

@test "two programs keep their own definitions of one name, and a weak one stays missing" {
    linked libboth.so '' -ltoy
    for n in 1 2; do
        linked lib$n.so "int which(void) { return $n; }" -ltoy
        linked app$n 'int which(void); int main(void) { return which(); }' -lboth -l$n -ltoy
    done
    linked app3 '__attribute__((weak)) int which(void); int main(void) { return which ? 9 : 3; }' \
        -lboth -ltoy
    soflav bundle --fuse -o fused app1 app2 app3
    for n in 1 2 3; do run "-$n" fused/bin/app$n; done
}

@test "a wrapper still finds the next definition with RTLD_NEXT" {
    linked libfirst.so '' -ltoy
    linked libreal.so 'int value(void) { return 3; }' -ltoy
    linked libwrap.so '#include <dlfcn.h>
        int value(void) { int (*next)(void) = dlsym(RTLD_NEXT, "value"); return next ? next() + 1 : 9; }' -ltoy
    linked app 'int value(void); int main(void) { return value(); }' -lfirst -lwrap -lreal -ltoy
    soflav bundle --fuse -o fused app
    run -4 fused/bin/app
}

@test "a library that a member needs does not overtake one that defines the same name" {
    for n in 1 2; do linked lib$n.so "int which(void) { return $n; }"; done
    linked libdeep.so '' -l2 -ltoy
    linked libtop.so 'int which(void); int ask(void) { return which(); }' -ldeep -ltoy
    linked libside.so '' -l1
    linked app 'int ask(void); int main(void) { return ask(); }' -ltop -lside -ltoy
    run -1 ./app
    soflav bundle --fuse -o fused app
    run -1 fused/bin/app
}

@test "dlsym on each foreign library finds its own dependency's definition" {
    for n in 1 2; do
        linked lib$n.so "int which(void) { return $n; }" -ltoy
        linked libroot$n.so '' -l$n -ltoy
    done
    soflav bundle --fuse -o fused libroot1.so libroot2.so
    for n in 1 2; do
        run "-$n" python3 -c "import ctypes; exit(ctypes.CDLL('fused/lib/libroot$n.so').which())"
    done
}

@test "what an excluded library needs is not loaded twice" {
    linked libonce.so 'int puts(const char *);
        __attribute__((constructor)) static void up(void) { puts("up"); }' -ltoy
    linked libout.so '' -lonce
    linked app 'int main(void) { return 0; }' -lonce -lout -ltoy
    run -0 soflav bundle --fuse --exclude libout.so -o fused app
    assert_output --regexp 'libonce.so.*libout.so, which is not bundled'
    mkdir there
    cp libout.so libonce.so there
    assert_equal "$(LD_LIBRARY_PATH=there fused/bin/app)" up
}

@test "a musl program is fused with musl's compiler" {
    musl-gcc -shared -fPIC -DFLAVOUR=vanilla "$TOY/toy.c" -o libtoy.so.1 -Wl,-soname,libtoy.so.1
    soflav adopt libs --cc musl-gcc musl vanilla=libtoy.so.1
    musl-gcc -shared -fPIC "$TOY/client.c" -Bmusl/bin -ltoy -o libclient.so
    musl-gcc "$TOY/main.c" -Bmusl/bin -L. -lclient -ltoy -Wl,-rpath,"$PWD" -o app
    run -0 soflav bundle --fuse --cc musl-gcc -o fused app
    assert_output --partial 'fused: 1 into'
    run -0 fused/bin/app
    assert_output vanilla

    # Small blocks come from what the loader finds unused, which must not have been sealed.
    musl-gcc -xc - -xnone -Wl,--no-as-needed -Bmusl/bin -L. -lclient -ltoy -Wl,-rpath,"$PWD" -o heap \
        <<<'#include <stdlib.h>
        int main(void) { for (int i = 0; i < 9999; i++) *(volatile char *)malloc(i % 400 + 1) = 1; }'
    soflav bundle --fuse -o fused heap
    fused/bin/heap
}
