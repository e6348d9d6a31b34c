#!/usr/bin/env bats
# `soflav bundle` on a small family of C libraries.
# shellcheck disable=SC2016

load common
load toy

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    toy_family
    export BUILT=$PWD
    cc -c -fPIC "$TOY/client.c" "$TOY/main.c"
    toy_link "$LAYOUT" "$PWD"
}

# toy_link LAYOUT DIRECTORY: a client, and a program that uses it on thr.
toy_link() {
    "$1/bin/cc" -shared "$BUILT/client.o" -ltoy -o "$2/libclient.so"
    "$1/bin/cc" "$BUILT/main.o" -L"$2" -lclient -Wl,-rpath,"$2",--flavour=thr -o "$2/app"
}

# library FILE FUNCTION EXPRESSION [FLAGS...]: the expression may call `next` and `last`.
library() {
    mkdir -p "$(dirname "$1")"
    cc -shared -fPIC -x c - -o "$1" "${@:4}" <<<"const char *next(void), *last(void);
        const char *$2(void) { return $3; }"
}

# program FILE FLAGS...: prints what client_flavour returns.
program() {
    cc "$BUILT/main.o" -o "$@"
}

listing() {
    (cd "$1" && find . -printf '%p %m\n' | sort && find . -type f -exec cksum {} + | sort)
}

@test "a bundle runs after a move to a path with a space, with the layout and libraries gone" {
    mkdir source
    cp -r "$LAYOUT" source/rts
    toy_link "$PWD/source/rts" "$PWD/source"
    soflav bundle -o out source/app
    rm -r source
    mv out 'a b'
    assert_equal "$('a b/bin/app')" thr
    assert_equal "$(LD_LIBRARY_PATH="$PWD/a b/lib/rts/debug" 'a b/bin/app')" debug
    assert_equal "$(LD_LIBRARY_PATH="$PWD/a b/lib/rts" 'a b/bin/app')" vanilla
    run -0 soflav check 'a b'
    refute_output --partial warning
}

@test "lib/rts is a layout for list, path, run, abi and retarget" {
    soflav bundle -o out "$BUILT/app"
    run -0 soflav --layout out/lib/rts list
    assert_output --regexp 'vanilla.*thr.*debug'
    assert_equal "$(soflav --layout out/lib/rts path thr)" "$PWD/out/lib/rts/thr"
    assert_equal "$(soflav --layout out/lib/rts run debug -- out/bin/app)" debug
    soflav --layout out/lib/rts abi out/bin/app
    soflav --layout out/lib/rts retarget debug out/bin/app
    mv out moved
    assert_equal "$(moved/bin/app)" debug
}

@test "named flavours come with the default and the files' own" {
    run -0 soflav bundle --json --flavour vanilla -o out "$BUILT/app"
    assert_equal "$(jq -c '[.files, .libraries, .flavours]' <<<"$output")" \
        '[["bin/app"],["lib/libclient.so"],["vanilla","thr"]]'
    assert [ ! -e out/lib/rts/debug ]
    soflav check out
    run -0 soflav bundle --flavour debug,Threaded -o out "$BUILT/libclient.so"
    assert_line '  flavours: vanilla, thr, debug'
    soflav bundle --flavour debug -o out "$BUILT/libclient.so"
    assert [ ! -e out/lib/rts/thr ]
    soflav check out
    run -1 soflav bundle --flavour fast -o out "$BUILT/app"
    assert_output --partial "unknown flavour 'fast'"
}

@test "the launch's override does not change what is bundled" {
    LD_LIBRARY_PATH=$LAYOUT/debug soflav bundle -o out "$BUILT/app"
    assert_equal "$(out/bin/app)" thr
}

@test "a threaded foreign library is still refused under an unthreaded flavour" {
    "$LAYOUT/bin/cc" -shared "$BUILT/client.o" -Wl,--flavour=thr -o libplugin.so
    soflav bundle -o out libplugin.so
    load='import ctypes; ctypes.CDLL("out/lib/libplugin.so")'
    python3 -c "$load"
    LD_LIBRARY_PATH=out/lib/rts run -1 python3 -c "$load"
    assert_output --partial needs_a_threaded_flavour
}

@test "an excluded library, and what only it needs, is left to the destination" {
    library deep/libnext.so next '"deep"'
    library gl/libGL.so.1 client_flavour 'next()' -Ldeep -lnext -Wl,-rpath,"$PWD/deep"
    program app -Lgl -l:libGL.so.1 -Wl,-rpath,"$PWD/gl"
    run -0 soflav bundle --exclude 'libGL.*' -o out app
    assert_line '  excluded: libGL.so.1'
    assert_equal "$(ls out/lib)" ''
    assert_equal "$(LD_LIBRARY_PATH=gl out/bin/app)" deep
    run -1 soflav bundle --exclude 'libtoy*' -o out "$BUILT/app"
    assert_output --partial 'the runtime is always bundled'
}

@test "a missing library is an error unless it is excluded, or is given too" {
    library far/libfar.so client_flavour '"far"'
    program app -Lfar -lfar
    run -1 soflav bundle -o out app
    assert_output --partial 'needs libfar.so, which is not found'
    assert [ ! -e out ]
    soflav bundle --exclude libfar.so -o out app
    soflav bundle -o out app far/libfar.so
    assert_equal "$(out/bin/app)" far
}

@test "a glibc-hwcaps copy beside the baseline gives the baseline" {
    library lib/libtuned.so client_flavour '"baseline"'
    library lib/glibc-hwcaps/x86-64-v2/libtuned.so client_flavour '"tuned"'
    program app -Llib -ltuned -Wl,-rpath,"$PWD/lib"
    [[ $(uname -m) != x86_64 ]] || assert_equal "$(./app)" tuned
    soflav bundle -o out app
    assert_equal "$(out/bin/app)" baseline
}

@test "each member of a chain three deep resolves alone" {
    library c/libc3.so last '"end"'
    library b/libb2.so next 'last()' -Lc -lc3
    library a/liba1.so client_flavour 'next()' -Lb -lb2
    program app -La -la1 -Wl,--disable-new-dtags,-rpath,"$PWD/a:$PWD/b:$PWD/c"
    soflav bundle -o out app
    rm -r a b c
    assert_equal "$(out/bin/app)" end
    python3 -c 'import ctypes; ctypes.CDLL("out/lib/libb2.so")'
    python3 -c 'import ctypes; ctypes.CDLL("out/lib/liba1.so")'
    assert_equal "$(dynamic RPATH out/bin/app)" ''
}

@test "two different files under one name are an error, and two equal ones are not" {
    for side in one two; do
        library $side/libsame.so client_flavour "\"$side\""
        program app-$side -L$side -lsame -Wl,-rpath,"$PWD/$side"
    done
    run -1 soflav bundle -o out app-one app-two
    assert_output --regexp 'two different files .*/one/libsame.so and .*/two/libsame.so'
    cp one/libsame.so two
    soflav bundle -o out app-one app-two
    assert_equal "$(out/bin/app-two)" one
}

@test "a library that is known by two names is bundled once" {
    library lib/libx.so.1.2 client_flavour '"x"' -Wl,-soname,libx.so.1
    ln -s libx.so.1.2 lib/libx.so.1
    program app lib/libx.so.1 -Wl,-rpath,"$PWD/lib"
    soflav bundle -o out app lib/libx.so.1.2
    assert_equal "$(ls out/lib)" libx.so.1.2
    assert_equal "$(out/bin/app)" x
}

@test "a NEEDED or SONAME with slashes writes nothing outside" {
    mkdir -p work/in
    echo 'V1 { global: *; };' >versions
    library libup.so client_flavour '"up"' -Wl,-soname,../../libup.so,--version-script,versions
    program work/in/app libup.so
    before=$(cksum libup.so)
    (cd work/in && soflav bundle -o out app)
    assert_equal "$(cksum libup.so)" "$before"
    assert_equal "$(find . -name libup.so | sort | xargs)" './libup.so ./work/in/out/lib/libup.so'
    rm libup.so
    assert_equal "$(work/in/out/bin/app)" up
}

@test "bytes and modes depend on neither the directory nor the umask" {
    soflav bundle -o one "$BUILT/app"
    (umask 077 && soflav bundle -o deep/two "$BUILT/app")
    assert_equal "$(listing deep/two)" "$(listing one)"
}

@test "only a bundle or an empty directory is replaced, and files that were added to it stay" {
    mkdir out mine
    soflav bundle -o out "$BUILT/app"
    echo mine >out/bin/launcher
    soflav bundle -o out "$BUILT/libclient.so"
    assert_equal "$(ls out/bin) $(<out/bin/launcher)" 'launcher mine'
    echo precious >mine/bundle.ini
    for target in mine mine/bundle.ini "$LAYOUT"; do
        run -1 soflav bundle -o "$target" "$BUILT/app"
        assert_output --partial 'is not a bundle'
    done
    assert_equal "$(cat mine/*)" precious
    run -1 soflav bundle -o out out/lib/libclient.so
    assert_output --partial 'would be lost'
    sed -i 's/= 1/= 12/' out/bundle.ini
    run -1 soflav bundle -o out "$BUILT/app"
    assert_output --partial 'another format'
}

@test "a failure while writing leaves the old bundle, and nothing else" {
    mkdir place
    soflav bundle -o place/out "$BUILT/libclient.so"
    before=$(listing place)
    run -1 bash -c 'trap "" XFSZ; ulimit -f 4; soflav bundle -o place/out "$BUILT/app"'
    assert_equal "$(listing place)" "$before"
}

@test "what cannot be bundled is refused with the reason" {
    cp "$BUILT/app" set-id
    chmod u+s set-id
    for pair in "set-id:is set-id" "$BUILT/main.o:not a program or shared library" \
        "$TOY/main.c:main.c" "absent:absent"; do
        run -1 soflav bundle -o out "${pair%%:*}"
        assert_output --partial "${pair#*:}"
    done
    run -1 soflav --layout "$LAYOUT" bundle -o out "$LAYOUT/thr/libtoy.so.1"
    assert_output --partial 'the runtime itself'
    run -2 soflav bundle "$BUILT/app"
    run -2 soflav bundle --fuse --relocations quick -o out "$BUILT/app"
    assert [ ! -e out ]
}

@test "progress shows on a terminal only" {
    TERM=xterm run -0 script -qec 'soflav bundle -o out "$BUILT/app"' /dev/null </dev/null
    assert_output --partial 'copying 1/'
    run -0 soflav bundle -o out "$BUILT/app"
    refute_output --partial copying
}

@test "files for AArch64 are bundled without their C library" {
    cross=aarch64-linux-gnu-gcc
    $cross -shared -fPIC -DFLAVOUR=vanilla "$TOY/toy.c" -o libtoy.so.1 -Wl,-soname,libtoy.so.1
    $cross -shared -fPIC -DFLAVOUR=thr "$TOY/toy.c" -o libthr.so -Wl,-soname,libtoy.so.1
    soflav adopt libs rts --cc $cross vanilla=libtoy.so.1 thr=libthr.so
    $cross -shared -fPIC "$TOY/client.c" -Lrts -ltoy -Wl,-rpath,"$PWD/rts" -o libclient.so
    $cross "$TOY/main.c" -L. -lclient -Lrts -Wl,--no-as-needed -ltoy -lgcc_s \
        -Wl,-rpath,"$PWD/rts/thr:$PWD" -o app
    soflav bundle -o out app
    soflav bundle --fuse -o fused app
    rm -r rts ./*.so*
    assert_equal "$(cd out/lib && echo *)" 'libclient.so libgcc_s.so.1 rts'
    assert_equal "$(qemu-aarch64 -L /usr/aarch64-linux-gnu out/bin/app)" thr
    assert_equal "$(qemu-aarch64 -L /usr/aarch64-linux-gnu fused/bin/app)" thr
    assert [ ! -e fused/lib/libclient.so ]
    run -1 soflav bundle -o mixed out/bin/app "$BUILT/app"
    assert_output --partial 'another machine'
}

@test "a musl program is bundled without musl" {
    musl-gcc -shared -fPIC -DFLAVOUR=musl "$TOY/toy.c" "$TOY/client.c" -o libclient.so
    musl-gcc "$TOY/main.c" -L. -lclient -Wl,-rpath,"$PWD" -o app
    soflav bundle -o out app
    rm libclient.so
    assert_equal "$(ls out/lib)" libclient.so
    assert_equal "$(out/bin/app)" musl
}

@test "a library that chose a flavour is not fused, and the command says why" {
    library libnext.so next '"unused"' -Wl,--no-as-needed -L"$LAYOUT" -ltoy -Wl,-rpath,"$LAYOUT"
    "$LAYOUT/bin/cc" -shared "$BUILT/client.o" -Wl,--no-as-needed -L. -lnext \
        -Wl,-rpath,"$PWD",--flavour=thr -o libclient.so
    program app -L. -lclient -Wl,-rpath,"$PWD"
    run -0 soflav bundle --fuse -o out app
    assert_line '  kept libclient.so: it chooses a flavour of its own'
    assert_line --partial 'fused: 1 into'
    rm ./*.so
    assert_equal "$(out/bin/app)" thr
    soflav check out
}

@test "a version table follows its library into the fused one, in each form of relocation" {
    echo 'V1 { global: *; };' >versions
    "$LAYOUT/bin/cc" -shared "$BUILT/client.o" -ltoy -Wl,--version-script,versions -o libclient.so
    "$LAYOUT/bin/cc" "$BUILT/main.o" -L. -lclient -Wl,-rpath,"$PWD",--flavour=thr -o app
    for form in fast relr plain; do
        soflav bundle --fuse --relocations $form -o $form app
        assert [ ! -e $form/lib/libclient.so ]
        assert_equal "$($form/bin/app 2>&1)" thr
    done
    soflav bundle --fuse -o again app
    assert_equal "$(listing again)" "$(listing fast)"
}
