#!/usr/bin/env bats
# soflav retarget on the bundled runtime and a toy family. A flavour is proved by a run.
# shellcheck disable=SC2016,SC2154

load common
load link
load toy

NEEDS_THREADS=libsoflav-needs-threads-HSrts-1.0.so

# refused REASON ARGUMENT... FILE: retarget fails for that reason, and the file keeps its bytes.
refused() {
    local before
    before=$(cksum <"${!#}")
    run -1 soflav retarget "${@:2}"
    assert_output --regexp "cannot retarget ${!#}: .*$1"
    assert_equal "$(cksum <"${!#}")" "$before"
}

# library NAME SOURCE FLAGS...: a plain C library in deps/.
library() {
    mkdir -p deps
    cc -shared -fPIC -x c - -x none -o "deps/lib$1.so" "${@:3}" <<<"$2"
}

# records FILE: what it asks of the loader.
records() {
    dynamic 'NEEDED' "$1"
    dynamic 'R[UN]*PATH' "$1"
}

@test "programs and libraries record what the wrapper would have, in every flavour" {
    link_app
    cp "$PARTS/libfoo.so" plugin.so
    for flavour in "${FLAVOURS[@]:1}" vanilla; do
        run -0 soflav retarget "$flavour" app plugin.so
        assert_output "app: now $flavour"$'\n'"plugin.so: now $flavour"
        runs_on "$flavour" ./app
        runs_on "$flavour" "$PARTS/host" ./plugin.so
        soflav check app plugin.so
        soflav cc "$PARTS/main.o" "${FOO[@]}" -Wl,--flavour="$flavour" -o linked
        soflav cc -shared "$PARTS/foo.o" -Wl,--flavour="$flavour" -o linked.so
        assert_equal "$(records app; records plugin.so)" "$(records linked; records linked.so)"
    done
}

@test "back and forth stops growing the file and survives strip, for every linker" {
    for linker in "${LINKERS[@]}"; do
        for kind in -pie -no-pie; do
            link_app -fuse-ld="$linker" $kind
            soflav cc -shared "$PARTS/foo.o" -lHSrts -fuse-ld="$linker" -o plugin.so
            soflav retarget thr_debug app plugin.so
            sizes=$(stat -c %s app plugin.so)
            for flavour in l thr vanilla thr_debug; do
                soflav retarget $flavour app plugin.so
            done
            assert_equal "$(stat -c %s app plugin.so)" "$sizes"
            run -0 strip app plugin.so
            assert_output ""
            runs_on thr_debug ./app
            runs_on thr_debug "$PARTS/host" ./plugin.so
            soflav check app plugin.so
        done
    done
}

@test "a file that is right already is not rewritten" {
    link_app -Wl,--flavour=thr
    before=$(stat -c '%i %y' app)
    run -0 soflav retarget Threaded app
    assert_output "app: already thr"
    assert_equal "$(stat -c '%i %y' app)" "$before"
}

@test "a file that has just changed is read again, under each of its names" {
    soflav cc -shared "$PARTS/foo.o" -Wl,--flavour=thr,-soname,libfoo.so -o libfoo.so.1
    ln -s libfoo.so.1 libfoo.so
    soflav cc "$PARTS/main.o" -L. -lfoo -Wl,-rpath,'$ORIGIN',--flavour=thr -o app
    run -0 soflav retarget debug app libfoo.so.1 libfoo.so
    assert_output "$(printf '%s\n' 'libfoo.so.1: now debug' 'libfoo.so: already debug' 'app: now debug')"
    runs_on debug ./app
}

@test "every old flavour leaves the search path, even a deleted one, and the user's entries stay" {
    cp -a "$BUNDLED" copy
    cc "$PARTS/main.o" "${FOO[@]}" -Wl,-rpath,"$PWD/copy/l:\$ORIGIN/a b::$PWD/copy:$BUNDLED/thr" -o app
    rm -r copy/l
    soflav retarget debug app
    assert_equal "$(dynamic RUNPATH app)" "$PWD/copy/debug:$PARTS:\$ORIGIN/a b:"
    runs_on debug ./app
    rm -r copy/debug
    run -127 ./app
    soflav --layout "$BUNDLED" retarget thr app
    runs_on thr ./app
}

@test "an entry relative to ORIGIN stays relative" {
    mkdir -p tree/bin tree/lib
    cp -a "$BUNDLED" tree/lib/rts
    cc "$PARTS/main.o" -Wl,-rpath,'$ORIGIN/../lib/rts' "${FOO[@]}" -o tree/bin/app
    for entry in thr . debug; do
        soflav retarget "${entry/./vanilla}" tree/bin/app
        assert_equal "$(dynamic RUNPATH tree/bin/app)" "\$ORIGIN/../lib/rts/$entry:$PARTS"
    done
    mv tree moved
    runs_on debug moved/bin/app
    soflav check moved
}

@test "a library gains and loses the need for threads, also if pkg-config linked it" {
    read -ra flags < <(PKG_CONFIG_PATH=$BUNDLED/pkgconfig pkg-config --libs HSrts-thr-lib)
    cc -shared "$PARTS/foo.o" "${flags[@]}" -o plugin.so
    soflav retarget debug plugin.so
    refute grep -q "$NEEDS_THREADS" <(dynamic NEEDED plugin.so)
    runs_on debug "$PARTS/host" ./plugin.so
    soflav check plugin.so
    soflav retarget thr plugin.so
    run -1 "$PARTS/host" "$PARTS/libfoo.so" ./plugin.so
    assert_output --partial this_library_needs_a_threaded_flavour
}

@test "a program leaves threads only with the library that needs them, in either order" {
    soflav cc -shared "$PARTS/foo.o" -Wl,--flavour=thr -o libfoo.so
    soflav cc "$PARTS/main.o" -L. -lfoo -Wl,-rpath,'$ORIGIN',--flavour=thr -o app
    refused "libfoo.so needs threads" debug app
    soflav retarget debug app libfoo.so
    runs_on debug ./app
}

@test "empty and relative entries stay behind the flavour, and check still warns of them" {
    mkdir here
    cp "$PARTS/libfoo.so" here
    cp "$BUNDLED/libHSrts-1.0.so" .
    cc "$PARTS/main.o" -Lhere -lfoo -Wl,-rpath,here::/none -o app
    soflav retarget thr app
    runs_on thr ./app
    run -1 soflav check app
    assert_output --partial '[empty-search-entry]'
    assert_output --partial '[relative-search-entry]'
    refute_output --partial error:
}

@test "DT_RPATH becomes RUNPATH, and what inherited it still loads" {
    library inner 'int inner(void) { return 0; }'
    library outer 'int inner(void); int outer(void) { return inner(); }' -Ldeps -linner
    cc "$PARTS/main.o" "${FOO[@]}" -Ldeps -Wl,--no-as-needed -louter \
        -Wl,--disable-new-dtags,-rpath,"$BUNDLED/l:$PWD/deps" -o app
    soflav retarget thr app
    assert_equal "$(dynamic RPATH app)" ""
    runs_on thr ./app
    run soflav check app
    assert_equal "$(grep -o '\[[a-z-]*\]$' <<<"$output")" "[found-by-luck]"
    assert_output --partial "libouter.so: warning"
    runs_on debug soflav run debug -- ./app
}

@test "a library that counts on a program's DT_RPATH is refused" {
    library inner 'int inner(void) { return 0; }'
    cc -shared "$PARTS/foo.o" -Ldeps -Wl,--no-as-needed -linner -o plugin.so
    refused "does not find libinner.so" thr plugin.so
    LD_LIBRARY_PATH=$PWD/deps soflav retarget thr plugin.so
}

@test "a sanitizer's runtime stays first" {
    link_app -fsanitize=address
    soflav retarget thr app
    assert_regex "$(dynamic NEEDED app | xargs)" "^libasan[.so0-9]* $SONAME "
    ASAN_OPTIONS=detect_leaks=0 runs_on thr ./app
}

@test "mode, owner and attributes are kept, a symlink is followed, and a twin is left alone" {
    link_app
    ((EUID != 0)) || chown 12:34 app
    python3 -c 'import os; os.setxattr("app", "user.note", b"kept")'
    chmod 2551 app
    before=$(stat -c '%a %u %g' app)
    ln app twin
    ln -s app link
    soflav retarget thr link
    assert_equal "$(readlink link) $(stat -c '%a %u %g' app)" "app $before"
    run -0 python3 -c 'import os; print(os.getxattr("app", "user.note").decode())'
    assert_output kept
    runs_on thr ./app
    runs_on vanilla ./twin
    assert_equal "$(find . -name '.soflav*')" ""
}

@test "a host survives the retargeting of a plugin that it has mapped" {
    soflav cc -shared -fPIC "$FIXTURES/link/foo.c" -lHSrts -Wl,--flavour=l -o plugin.so
    before=$(stat -c %i plugin.so)
    host='import ctypes, os, sys
call = ctypes.CDLL("./plugin.so").hsrts_flavour
call.restype = ctypes.c_char_p
assert os.system(sys.argv[1]) == 0
print(call().decode(), "plugin.so (deleted)" in open("/proc/self/maps").read())'
    run -0 python3 -c "$host" 'soflav retarget debug plugin.so >/dev/null'
    assert_output 'l True'
    assert_not_equal "$(stat -c %i plugin.so)" "$before"
    run -0 python3 -c "$host" true
    assert_output 'debug False'
}

@test "a running program survives" {
    soflav cc -x c - -lHSrts -o app <<<'#include <hsrts.h>
        #include <stdio.h>
        int main(void) { puts("up"); fflush(stdout); getchar(); puts(hsrts_flavour()); }'
    mkfifo in out
    ./app <in >out 3>&- &
    exec 7>in 8<out
    read -r <&8
    soflav retarget thr app
    exec 7>&-
    assert_equal "$(cat <&8)" vanilla
    assert_equal "$(./app </dev/null | xargs)" "up thr"
}

@test "NEEDED and RUNPATH change together, after patchelf, beside a symbol that shares the path" {
    library tail 'int thr(void) { return 0; }'
    library user 'int thr(void); const char *hsrts_flavour(void);
        const char *foo(void) { return hsrts_flavour() + thr(); }' \
        -Ldeps -ltail -Wl,-rpath,"$PWD/deps:$BUNDLED/thr"
    assert_equal "$(readelf -p .dynstr deps/libuser.so | grep -c '\]  thr$')" 0
    cp deps/libuser.so patched.so
    patchelf --add-needed libm.so.6 patched.so
    patchelf --add-needed libdl.so.2 patched.so
    for file in deps/libuser.so ./patched.so; do
        soflav retarget l $file
        runs_on l "$PARTS/host" $file
        soflav retarget thr_debug $file
        strip $file
        runs_on thr_debug "$PARTS/host" $file
    done
}

@test "an old SONAME is renamed in the version table too, and the layout is then found unaided" {
    echo 'V1 { global: *; };' >map
    toy_build vanilla libtoy.so.1 -Wl,--version-script=map
    toy_build thr libtoy_thr.so.1 -Wl,--version-script=map
    soflav adopt libs toy vanilla=libtoy.so.1 thr=libtoy_thr.so.1
    toy_program app ./libtoy_thr.so.1
    soflav --layout toy retarget vanilla app
    run -0 readelf -dV app
    refute_output --partial libtoy_thr
    assert_output --partial "File: libtoy.so.1"
    runs_on vanilla ./app
    soflav retarget thr app
    runs_on thr ./app
}

@test "of two families, the one that has the flavour changes and the other is kept" {
    toy_build vanilla libtoy.so.1
    toy_build thr libtoy_thr.so.1
    soflav adopt libs toy vanilla=libtoy.so.1 thr=libtoy_thr.so.1
    link_app -lHSrts -Wl,--no-as-needed,-rpath,"$PWD/toy/thr" toy/thr/libtoy.so.1
    refused "two layouts" thr app
    soflav retarget l app
    assert_equal "$(dynamic RUNPATH app)" "$BUNDLED/l:$PARTS:$PWD/toy/thr"
    runs_on l ./app
}

@test "a file that finds another library in its old flavour's directory is refused" {
    cp -a "$BUNDLED" copy
    cp "$PARTS/libfoo.so" copy/l
    cc "$PARTS/main.o" -Lcopy/l -lfoo -Wl,-rpath,"$PWD/copy/l" -o app
    refused "finds libfoo.so in $PWD/copy/l" thr app
}

@test "a file that imports what the flavour lacks is refused" {
    echo 'int datum; int extra(void) { return 0; }' >extra.c
    toy_build vanilla libtoy.so.1
    toy_build thr libtoy_thr.so.1 extra.c
    soflav adopt libs toy vanilla=libtoy.so.1 thr=libtoy_thr.so.1
    toy/bin/cc -x c - -Wl,--flavour=thr -o app <<<'int extra(void); int main() { return extra(); }'
    refused "uses extra, which the flavour vanilla lacks.* thr" vanilla app
    toy/bin/cc -x c - -fno-pic -no-pie -Wl,--flavour=thr -o copier <<<'extern int datum;
        int main() { return datum; }'
    refused "uses datum" vanilla copier
}

@test "what cannot be retargeted is refused with the reason" {
    cc -static -x c - -o static <<<'int main() {}'
    refused "static program" thr static
    cc -x c - -o embedded <<<'void hsrts_init(void) {} int main() {}'
    refused "linked statically" thr embedded
    cp "$PARTS/host" "$PARTS/foo.o" "$BUNDLED/$SONAME" .
    refused "does not use $SONAME" thr host
    refused "not a program or shared library" thr foo.o
    refused "a build of the runtime" thr "$SONAME"
    cp -a "$BUNDLED" copy
    refused "part of the layout" debug "copy/thr/$NEEDS_THREADS"
    cp "$PARTS/libfoo.so" copy/pkgconfig
    refused "part of the layout $PWD/copy" debug copy/pkgconfig/libfoo.so
    cc "$PARTS/main.o" -L"$PARTS" -lfoo -o lost
    refused "libfoo.so is not found" thr lost
    link_app
    refused "thr_debug" nonesuch app
    run -2 soflav retarget thr
}

@test "one bad file does not stop the rest" {
    link_app
    head -c 100 app >truncated
    run -1 --separate-stderr soflav retarget --json thr truncated absent app
    assert_equal "${#stderr_lines[@]} ${#lines[@]}" "2 3"
    assert_line --index 0 --partial '"flavour": null'
    assert_line --index 2 --regexp '"file": "app", "flavour": "thr", .*"changed": true, "error": null'
    runs_on thr ./app
}
