#!/usr/bin/env bats
# What each kind of link gets, proved by running the result.
# shellcheck disable=SC2016,SC2030,SC2031

load common
load link

@test "a library loads on its own, on the default flavour" {
    runs_on vanilla "$PARTS/host" "$PARTS/libfoo.so"
}

@test "every link flavour runs as linked, and under every override by both mechanisms" {
    for linked in "${FLAVOURS[@]}"; do
        link_app "-Wl,--flavour=$linked"
        assert_equal "$(./app)" "$linked"
        for override in "${FLAVOURS[@]}"; do
            directory=$(soflav path "$override")
            assert_equal "$(LD_LIBRARY_PATH=$directory ./app)" "$override"
            # LD_PRELOAD cannot hold a space, and the path of the checkout may.
            assert_equal "$(cd "$directory" && LD_PRELOAD=./$SONAME "$OLDPWD/app")" "$override"
        done
    done
}

@test "gcc and clang reach the wrapper with each of the four linkers" {
    local -A signature=([gold]=gold-version [lld]=LLD [mold]=mold)
    for driver in gcc clang; do
        for linker in "${LINKERS[@]}"; do
            export SOFLAV_CC=$driver
            flags=("-fuse-ld=$linker" '-Wl,--as-needed,-z,defs')
            soflav cc "${flags[@]}" -shared "$PARTS/foo.o" -lHSrts -o libfoo.so
            soflav cc "${flags[@]}" -shared "$PARTS/foo.o" -Wl,--flavour=thr_l -o libforeign.so
            soflav cc "${flags[@]}" "$PARTS/main.o" -L. -lfoo -lHSrts -Wl,--flavour=thr \
                '-Wl,-rpath,$ORIGIN' -o app
            runs_on vanilla "$PARTS/host" ./libfoo.so
            runs_on thr_l "$PARTS/host" ./libforeign.so
            runs_on thr ./app
            [[ $linker == bfd ]] || grep -aq "${signature[$linker]}" <(readelf -SW -p .comment app)
        done
    done
}

@test "a plain compiler needs only -B" {
    for driver in gcc clang; do
        $driver "-B$BUNDLED/bin" "$PARTS/main.o" "${FOO[@]}" -Wl,--flavour=debug -o app
        runs_on debug ./app
    done
}

@test "c++ is wrapped too" {
    "$BUNDLED/bin/c++" "$PARTS/main.o" "${FOO[@]}" -Wl,--flavour=l -o app
    runs_on l ./app
}

@test "clang's --ld-path does not bypass the wrapper" {
    SOFLAV_CC=clang link_app "--ld-path=$(command -v ld.lld)" -Wl,--flavour=thr
    runs_on thr ./app
    readelf -p .comment app | grep -q LLD
}

@test "compiling, assembling and linking under clang -Werror draw no warning" {
    export SOFLAV_CC=clang
    soflav cc -Werror -S -fPIC "$FIXTURES/link/foo.c"
    soflav cc -Werror -c foo.s
    soflav cc -Werror -shared foo.o -lHSrts -o libfoo.so
    runs_on vanilla "$PARTS/host" ./libfoo.so
}

@test "link-time optimisation keeps the flavour" {
    soflav cc -flto "$FIXTURES"/link/{main,foo}.c -Wl,--flavour=thr -o app
    runs_on thr ./app
}

@test "a sanitizer's library stays ahead of the runtime" {
    for linker in "${LINKERS[@]}"; do
        link_app -fsanitize=address "-fuse-ld=$linker" -Wl,--flavour=thr
        runs_on thr env ASAN_OPTIONS=detect_leaks=0 ./app
    done
}

@test "a host that only uses dlopen still chooses the flavour" {
    soflav cc "$PARTS/host.o" -Wl,--flavour=debug -o host
    runs_on debug ./host "$PARTS/libfoo.so"
}

@test "a flavour is named by its parts, in any order or case" {
    link_app -Wl,--flavour=Eventlog+Threaded
    runs_on thr_l ./app
    link_app -Wl,--flavour,debug_l_thr
    runs_on thr_debug ./app
}

@test "the last --flavour wins" {
    link_app -Wl,--flavour=debug -Wl,--flavour=thr
    runs_on thr ./app
}

@test "a flavour's file or rpath is a choice, and --flavour beats both" {
    link_app "$BUNDLED/debug/$SONAME"
    runs_on debug ./app
    link_app -lHSrts "-Wl,-rpath,$BUNDLED/l"
    runs_on l ./app
    link_app "$BUNDLED/debug/$SONAME" "-Wl,-rpath,$BUNDLED:$BUNDLED/l" -Wl,--flavour=thr
    runs_on thr ./app
    run -1 link_app "$BUNDLED/debug/$SONAME" "$BUNDLED/thr/$SONAME"
    assert_output --partial 'two flavours, debug and thr'
}

@test "the first library loaded chooses for the later ones" {
    soflav cc -shared "$PARTS/foo.o" -Wl,--flavour=debug -o libdebug.so
    runs_on $'debug\ndebug' "$PARTS/host" ./libdebug.so "$PARTS/libfoo.so"
    runs_on $'vanilla\nvanilla' "$PARTS/host" "$PARTS/libfoo.so" ./libdebug.so
}

@test "a library that needs threads is refused on an unthreaded flavour, and takes any threaded one" {
    for linker in "${LINKERS[@]}"; do
        soflav cc "-fuse-ld=$linker" -shared "$PARTS/foo.o" -Wl,--flavour=thr -o libthr.so
        run -1 "$PARTS/host" "$PARTS/libfoo.so" ./libthr.so
        assert_output --partial needs_a_threaded_flavour
    done
    run -1 env "LD_LIBRARY_PATH=$BUNDLED/debug" "$PARTS/host" ./libthr.so
    assert_output --partial needs_a_threaded_flavour
    ln -s "$BUNDLED" layout
    run -1 env "LD_PRELOAD=layout/$SONAME" "$PARTS/host" ./libthr.so
    assert_output --partial needs_a_threaded_flavour
    runs_on thr_debug env "LD_LIBRARY_PATH=$BUNDLED/thr_debug" "$PARTS/host" ./libthr.so
}

@test "a threaded program links against a library that needs threads, with every linker" {
    soflav cc -shared "$PARTS/foo.o" -Wl,--flavour=thr -o libthr.so
    for linker in "${LINKERS[@]}"; do
        soflav cc "-fuse-ld=$linker" "$PARTS/main.o" -L. -lthr "-Wl,-rpath,$PWD,--flavour=thr_l" -o app
        runs_on thr_l ./app
        run -127 env "LD_LIBRARY_PATH=$BUNDLED" ./app
        assert_output --partial needs_a_threaded_flavour
    done
}

@test "with its flavour gone, a program fails and does not fall back to the default" {
    cp -a "$BUNDLED" layout
    layout/bin/cc "$PARTS/main.o" "${FOO[@]}" -Wl,--flavour=thr -o app
    runs_on thr ./app
    rm -r layout/thr
    run -127 ./app
    assert_output --partial "$SONAME: cannot open"
    run -1 layout/bin/cc "$PARTS/main.o" "${FOO[@]}" -Wl,--flavour=thr -o app
    assert_output --partial 'flavour thr is missing'
}

@test "the output has RUNPATH whatever the dtags flags say" {
    echo --enable-new-dtags --disable-new-dtags >flags
    echo --disable-new-dtags --enable-new-dtags >reversed
    for flags in --disable-new-dtags --enable-new-dtags,--disable-new-dtags \
        --disable-new-dtags,--enable-new-dtags @flags @reversed; do
        link_app "-Wl,$flags" -Wl,--flavour=thr
        runs_on debug env "LD_LIBRARY_PATH=$BUNDLED/debug" ./app
    done
}

@test "LD_RUN_PATH applies exactly when the user gave no rpath" {
    export LD_RUN_PATH=$PARTS
    soflav cc "$PARTS/main.o" "-L$PARTS" -lfoo -Wl,--flavour=thr -o app
    runs_on thr ./app
    for spelling in -rpath,/a -rpath=/a --rpath,/a --rpath=/a -R,/a -R/a; do
        soflav cc "$PARTS/host.o" "-Wl,$spelling" -lHSrts -o host
        assert_equal "$(dynamic RUNPATH host)" "$BUNDLED/.:/a"
    done
    cc -c -xc /dev/null -o empty.o
    for spelling in -rpath-link,/a -R,empty.o; do
        soflav cc "$PARTS/host.o" "-Wl,$spelling" -lHSrts -o host
        assert_equal "$(dynamic RUNPATH host)" "$BUNDLED/.:$PARTS"
    done
}

@test "the user's rpath text stays intact, and -L directories stay out of it" {
    mkdir dir{1..50}
    ar rc libparts.a "$PARTS/foo.o"
    for directory in dir*; do ln libparts.a "$directory"; done
    soflav cc "$PARTS/host.o" -Ldir{1..50} -lparts -Wl,-rpath,/a:/b:::: -Wl,--flavour=thr -o host
    assert_equal "$(dynamic RUNPATH host)" "$BUNDLED/thr:/a:/b::::"
}

@test "-R DIRECTORY is an rpath, and -R FILE and -rpath-link are not" {
    link_app -Wl,-R,"$BUNDLED/thr"
    runs_on thr ./app
    link_app -Wl,-rpath-link,"$BUNDLED/thr"
    runs_on vanilla ./app
    cc -c -x c /dev/null -o empty.o
    LD_RUN_PATH=/mine soflav cc "$PARTS/host.o" -Wl,-R,empty.o,--flavour=thr -o host
    assert_equal "$(dynamic RUNPATH host)" "$BUNDLED/thr:/mine"
}

@test "the user's order of -L holds" {
    mkdir a b
    cp "$PARTS/libfoo.so" a
    echo 'const char *foo(void) { return "b"; }' | cc -shared -xc - -Wl,-soname,libb.so -o b/libfoo.so
    soflav cc "$PARTS/main.o" -La -Lb -lfoo -Wl,-rpath,a,--flavour=thr -o app
    runs_on thr ./app
}

@test "a layout works from a path with spaces and commas, and through a symbolic link" {
    cp -a "$BUNDLED" 'my layout, v2'
    ln -s 'my layout, v2/bin/cc' cc
    ./cc "$FIXTURES"/link/{main,foo}.c -Wl,--flavour=thr -o app
    runs_on thr ./app
    assert_equal "$(dynamic RUNPATH app)" "$PWD/my layout, v2/thr"
}

@test "a layout whose path the loader would misread is refused" {
    for name in a:b 'a;b' '$LIB'; do
        cp -a "$BUNDLED" "$name"
        run -1 "$name/bin/ld" -shared "$PARTS/foo.o" -lHSrts -o libfoo.so
        assert_output --partial 'search path cannot hold'
    done
}

@test "a flavour is refused by a static link, which otherwise passes through" {
    for mode in -static -static-pie; do
        run -1 soflav cc $mode "$PARTS/host.o" -Wl,--flavour=thr -o host
        assert_output --partial 'no effect on a static link'
        soflav cc $mode "$PARTS/host.o" -o host 2>/dev/null
        ./host
    done
}

@test "the static runtime is refused beside the shared one or a flavour" {
    run -1 link_app libHSrts.a -lHSrts
    assert_output --partial 'two runtimes'
    run -1 link_app -Wl,-Bstatic -lHSrts -Wl,-Bdynamic -Wl,--flavour=thr
    assert_output --partial 'static runtime (-lHSrts)'
}

@test "-static around one archive does not make the link static" {
    link_app -Wl,-static -lm -Wl,-Bdynamic -Wl,--flavour=thr
    runs_on thr ./app
}

@test "an rpath chooses a flavour however the directory is spelled, with no -lHSrts" {
    ln -s "$BUNDLED" layout
    for directory in "$BUNDLED/thr" "$PWD/layout/thr" '$ORIGIN/layout/thr'; do
        link_app -Wl,-rpath,"$directory"
        runs_on thr ./app
    done
}

@test "-L and LD_RUN_PATH choose a flavour last, and only for a link that involves the runtime" {
    link_app -L"$BUNDLED/thr" -lHSrts
    runs_on thr ./app
    link_app -L"$BUNDLED/thr" -Wl,-rpath,"$BUNDLED/debug"
    runs_on debug ./app
    LD_RUN_PATH=$BUNDLED/thr soflav cc "$PARTS"/{main,foo}.o -lHSrts -o app
    runs_on thr ./app
    LD_RUN_PATH=$BUNDLED/thr recorded a.o -L"$BUNDLED/thr"
    assert_seen a.o -L"$BUNDLED/thr"
}

@test "a runtime file that is not the layout's is refused, not replaced by the default" {
    cp "$BUNDLED/thr/$SONAME" .
    for file in "./$SONAME" "$BUNDLED/thrr/$SONAME"; do
        run -1 link_app "$file"
        assert_output --partial "$file is not a flavour of the layout"
    done
    link_app "./$SONAME" -Wl,--flavour=debug
    runs_on debug ./app
}
