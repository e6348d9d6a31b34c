#!/usr/bin/env bats
# make install, uninstall and dist, from a copy of the built checkout that is then deleted.

load common
load install

checkout_make() {
    as_user make -s -C "$AREA/checkout" "$@"
}

setup_file() {
    area_make
    mkdir -p "$AREA/checkout/build"
    tar -c -C "$ROOT" --format=posix --exclude=./build --exclude=./.git . | tar -x -C "$AREA/checkout"
    cp -a "$BUILD"/{bin,include,lib,obj,rts,share} "$AREA/checkout/build"
    area_give
    as_user sh -c 'umask 077 && exec "$@"' - make -s -C "$AREA/checkout" install \
        PREFIX="$AREA/usr" DESTDIR="$AREA/stage"
    mv "$AREA/stage$AREA/usr" "$AREA/usr"
    checkout_make install PREFIX="$AREA/it's here" LIBDIR="$AREA/it's here/lib/multi-arch"
    checkout_make dist
    mv "$AREA"/checkout/build/soflav-*.tar.gz "$AREA/dist.tar.gz"
    rm -rf "$AREA/checkout"
    as_user mkdir "$AREA/source"
    as_user tar -xf "$AREA/dist.tar.gz" -C "$AREA/source" --strip-components=1
}

teardown_file() {
    rm -rf "$AREA"
}

@test "staged, moved into place and without its checkout, soflav links and switches flavour" {
    assert_c_example "$AREA/usr"
}

@test "the README's examples run from the installed tree" {
    assert_readme "$AREA/usr"
}

@test "LIBDIR moves soflav's files, and a prefix may hold a space and a quote" {
    assert_c_example "$AREA/it's here"
    run -0 "$AREA/it's here/bin/soflav" path
    assert_output "$AREA/it's here/lib/multi-arch/soflav/rts"
}

@test "no installed file names the checkout, the build or the stage" {
    refute_mention "$AREA/usr" "$ROOT/" "$BUILD" "$AREA/checkout" "$AREA/stage"
    refute_mention "$AREA/it's here" "$AREA/checkout"
    run -0 readelf --debug-dump=info --dwarf-depth=1 "$AREA/usr/lib/soflav/soflav-wrapper"
    assert_line --regexp 'DW_AT_comp_dir.*: \.$'
    refute_output --partial "$ROOT"
}

@test "everyone can read what was installed under a strict umask, and no link dangles" {
    run -0 find "$AREA/usr" -xtype l -o ! -perm -o=r -o -type d ! -perm -o=x
    assert_output ''
}

@test "headers and pkg-config files are found from the prefix" {
    run -0 with_prefix "$AREA/usr" <<'END'
cc -I"$PREFIX/include" -c main.c primes.c
cc main.o primes.o $(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --libs HSrts-thr) -o app
./app +RTS --info
END
    assert_output --regexp '"[a-z_]*thr"'
}

@test "the CMake package is found from the prefix" {
    run -0 with_prefix "$AREA/usr" <<'END'
printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(app C)' 'find_package(HSrts REQUIRED)' \
    'add_executable(app main.c primes.c)' 'target_link_libraries(app HSrts::thr)' >CMakeLists.txt
cmake -B out -DCMAKE_PREFIX_PATH="$PREFIX" && cmake --build out
out/app +RTS --info
END
    assert_output --regexp '"[a-z_]*thr"'
}

@test "the programs that host modules are installed" {
    run -0 with_prefix "$AREA/usr" <<<'soflav module new hello; soflav module build hello.c -o hello.so
        soflav module load ./hello.so --call hello_add 20 22'
    assert_line 42
}

@test "man pages and completions are installed" {
    diff -r "$BUILD/share" "$AREA/usr/share"
    assert [ -s "$AREA/usr/share/man/man1/soflav.1" ]
}

@test "uninstall needs no build, and removes soflav's files and nobody else's" {
    as_user mkdir -p "$AREA/copy$AREA"
    as_user cp -a "$AREA/usr" "$AREA/copy$AREA"
    as_user touch "$AREA/copy$AREA/usr/lib/pkgconfig/other.pc"
    as_user make -s -C "$AREA/source" uninstall PREFIX="$AREA/usr" DESTDIR="$AREA/copy"
    run -0 find "$AREA/copy$AREA/usr" ! -type d -o -name soflav -o -name HSrts
    assert_output "$AREA/copy$AREA/usr/lib/pkgconfig/other.pc"
}

@test "a relative PREFIX, and uninstalling where nothing is installed, are refused" {
    run -2 as_user make -s -C "$AREA/source" uninstall PREFIX=usr
    assert_output --partial "PREFIX is 'usr'; give an absolute path"
    run -2 as_user make -s -C "$AREA/source" uninstall PREFIX="$AREA/none"
    assert_output --partial 'installed-files is missing'
}

@test "the source archive has no build, and makes itself again byte for byte" {
    assert [ -f "$AREA/source/LICENSE" ]
    assert [ ! -e "$AREA/source/build/bin" ]
    as_user make -s -C "$AREA/source" dist
    cmp "$AREA/dist.tar.gz" "$AREA"/source/build/soflav-*.tar.gz
}
