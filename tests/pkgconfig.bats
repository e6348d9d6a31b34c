#!/usr/bin/env bats
# A layout's pkg-config files, with plain gcc and no wrapper.

load common
load toy

# with_flags PACKAGES COMMAND...: runs the command with the packages' flags, read as a shell would.
with_flags() {
    local flags
    flags=$(pkg-config --cflags --libs "$1") || return
    eval '"${@:2}"' "$flags"
}

setup_file() {
    toy_family
    cd "$BATS_FILE_TMPDIR" || return
    export PKG_CONFIG_PATH=$LAYOUT/pkgconfig:$PWD
    gcc -c "$TOY/main.c"
    gcc -c -fPIC "$TOY/client.c"
    gcc "$TOY/host.c" -o host
    with_flags toy-lib gcc -shared client.o -o libclient.so
    printf '%s\n' 'Name: client' 'Description: a client' 'Version: 1' 'Requires: toy' \
        "Libs: -L$PWD -lclient -Wl,-rpath,$PWD" >client.pc
}

@test "the base file has no search path" {
    run -0 pkg-config --libs toy
    assert_output --regexp "^-L$LAYOUT -ltoy *\$"
}

@test "a library linked with NAME-lib loads on its own, on the default" {
    run -0 "$BATS_FILE_TMPDIR/host" "$BATS_FILE_TMPDIR/libclient.so"
    assert_output vanilla
}

@test "a program gets its flavour with a client's flags before or after, on every linker" {
    for linker in "${LINKERS[@]}"; do
        for flavour in vanilla thr debug; do
            for packages in "client toy-$flavour" "toy-$flavour client"; do
                with_flags "$packages" gcc -fuse-ld="$linker" -Wl,--as-needed,--gc-sections \
                    "$BATS_FILE_TMPDIR/main.o" -o app
                assert_equal "$linker $packages: $(./app)" "$linker $packages: $flavour"
            done
        done
    done
}

@test "the flavour is a RUNPATH even where the compiler prefers RPATH, so it can be overridden" {
    with_flags 'toy-thr client' gcc -Wl,--disable-new-dtags "$BATS_FILE_TMPDIR/main.o" -o app
    assert_equal "$(LD_LIBRARY_PATH=$LAYOUT/debug ./app)" debug
}

@test "a threaded foreign library refuses to join an unthreaded runtime, on every linker" {
    for linker in "${LINKERS[@]}"; do
        with_flags toy-thr-lib gcc -fuse-ld="$linker" -Wl,--as-needed,--gc-sections -shared \
            "$BATS_FILE_TMPDIR/client.o" -o libthr.so
        run -0 "$BATS_FILE_TMPDIR/host" ./libthr.so "$BATS_FILE_TMPDIR/libclient.so"
        assert_output $'thr\nthr'
        run -1 "$BATS_FILE_TMPDIR/host" "$BATS_FILE_TMPDIR/libclient.so" ./libthr.so
        assert_output --partial this_library_needs_a_threaded_flavour_of_libtoy
    done
}

@test "a layout's path may hold spaces, commas, quotes and #" {
    for odd in "$PWD/a b" "$PWD/a b,c'd\"e#f\\g@NAME@"; do
        toy_adopt "$odd"
        export PKG_CONFIG_PATH=$odd/pkgconfig:$BATS_FILE_TMPDIR
        for packages in 'toy-thr client' 'client toy-thr' 'client toy-thr-lib'; do
            with_flags "$packages" gcc "$BATS_FILE_TMPDIR/main.o" -o app
            assert_equal "$(./app)" thr
            assert_regex "$(dynamic RUNPATH app)" '/a b.*/thr'
        done
    done
}

@test "every flavour of the bundled runtime has a file that finds its header and chooses it" {
    printf '#include <hsrts.h>\n#include <stdio.h>\nint main(void) { puts(hsrts_flavour()); }' >a.c
    for flavour in "${FLAVOURS[@]}"; do
        PKG_CONFIG_PATH=$BUNDLED/pkgconfig with_flags "HSrts-$flavour" gcc a.c -o app
        assert_equal "$(./app)" "$flavour"
    done
}

@test "two flavours' files in one link fail it, and one may be repeated" {
    for linker in "${LINKERS[@]}"; do
        link=(gcc -fuse-ld="$linker" "$BATS_FILE_TMPDIR/main.o" -o app)
        for packages in "toy-lib toy-thr client" "toy-debug toy-thr client"; do
            run -1 with_flags "$packages" "${link[@]}"
            assert_output --partial use_only_one_flavour_pc_file
        done
        with_flags "toy-thr client" with_flags toy-thr "${link[@]}"
        assert_equal "$(./app)" thr
    done
}

@test "an earlier entry that supplies another build stops a program or a foreign library" {
    ln -s "$LAYOUT" near
    for linker in "${LINKERS[@]}"; do
        for entry in "$LAYOUT" "\$ORIGIN/near" "$BUILDS"; do
            link=(gcc -fuse-ld="$linker" "-Wl,--gc-sections,-rpath,/none:$entry")
            with_flags "toy-debug client" "${link[@]}" "$BATS_FILE_TMPDIR/main.o" -o app
            run -127 ./app
            assert_output --partial "$LAYOUT/debug, but an earlier RUNPATH entry"
            assert_output --partial "build: $entry;"
        done
        with_flags toy-debug-lib gcc -fuse-ld="$linker" "-Wl,-rpath,\$ORIGIN/near" -shared \
            "$BATS_FILE_TMPDIR/client.o" -o libdebug.so
        run -127 "$BATS_FILE_TMPDIR/host" ./libdebug.so
        run -0 "$BATS_FILE_TMPDIR/host" "$BATS_FILE_TMPDIR/libclient.so" ./libdebug.so
        assert_output $'vanilla\nvanilla'
    done
}

@test "an entry that hides nothing stops nothing, under an override or in a bundle" {
    with_flags "toy-vanilla client" gcc "-Wl,-rpath,$LAYOUT" "$BATS_FILE_TMPDIR/main.o" -o same
    assert_equal "$(./same)" vanilla
    with_flags "toy-thr client" gcc -Wl,-rpath,/none "$BATS_FILE_TMPDIR/main.o" -o app
    assert_equal "$(soflav --layout "$LAYOUT" run vanilla -- ./app)" vanilla
    soflav bundle -o out app same
    assert_equal "$(out/bin/app) $(out/bin/same)" 'thr vanilla'
    assert_equal "$(LD_LIBRARY_PATH=out/lib/rts out/bin/app)" vanilla
}

@test "an earlier entry stops nothing if it holds a copy of the choice, or an override asks for it" {
    cp -rL "$LAYOUT/thr" shipped
    with_flags "toy-thr client" gcc "-Wl,-rpath,\$ORIGIN/shipped" "$BATS_FILE_TMPDIR/main.o" -o app
    assert_equal "$(./app)" thr
    with_flags "toy-thr client" gcc "-Wl,-rpath,$LAYOUT" "$BATS_FILE_TMPDIR/main.o" -o app
    LD_LIBRARY_PATH=$PWD run -127 ./app
    assert_equal "$(soflav --layout "$LAYOUT" run vanilla -- ./app)" vanilla
    assert_equal "$(LD_PRELOAD=$LAYOUT/libtoy.so.1 ./app)" vanilla
}

@test "the layout's objects leave a binary its control-flow protection, if the compiler has any" {
    with_flags toy-debug-lib gcc -fcf-protection -shared -fPIC -nostartfiles "$TOY/client.c" -o lib.so
    run -0 readelf -n lib.so
    assert_output --partial 'IBT, SHSTK'

    cat >old-cc <<'END'
#!/bin/sh
case "$*" in *-fcf-protection*) echo "unknown option '-fcf-protection'" >&2 && exit 1 ;; esac
exec cc "$@"
END
    chmod +x old-cc
    soflav adopt libs old --cc "$PWD/old-cc" "thr=$LAYOUT/thr/libtoy.so.1"
    PKG_CONFIG_PATH=old/pkgconfig:$BATS_FILE_TMPDIR with_flags "toy-thr client" \
        gcc "$BATS_FILE_TMPDIR/main.o" -o app
    assert_equal "$(./app)" thr
}

@test "of two families in one link, neither falls back to the system's build" {
    for file in libz.so.1 libbz2.so.1.0; do
        build=$(gcc -print-file-name=$file)
        soflav adopt libs "${file%%.*}" one="$build" two="$build"
    done
    echo 'int main(void) { return 0; }' >empty.c
    PKG_CONFIG_PATH=libz/pkgconfig:libbz2/pkgconfig with_flags 'z-two bz2-two' \
        gcc -Wl,--as-needed empty.c -o app
    ./app
    rm -r libbz2/two
    run -127 ./app
    assert_output --partial 'libsoflav-layout-bz2.so: cannot open'
}
