#!/usr/bin/env bats
# examples/build-systems under make, CMake, Meson, Autotools and ccache.
# shellcheck disable=SC2016,SC2030,SC2031

load common
load toy

export PKG_CONFIG_PATH=$BUNDLED/pkgconfig
unset MAKEFLAGS MAKELEVEL CC CFLAGS LDFLAGS

example() {
    cp -rL "$ROOT/examples/build-systems/$1/." .
}

# prints FLAVOUR COMMAND...
prints() {
    run -0 "${@:2}"
    assert_output "$1"
}

# load_alone [FIRST] LIBRARY: prints the flavour that LIBRARY gets in a process without a runtime.
load_alone() {
    python3 -S -c '
import ctypes, sys
flavour = [ctypes.CDLL(name) for name in sys.argv[1:]][-1].greet_flavour
flavour.restype = ctypes.c_char_p
print(flavour().decode())' "$@"
}

# installed FLAVOUR [VARIABLE=VALUE]: the program in ./usr runs on FLAVOUR, and can be overridden,
# and its library loads alone on the default.
installed() {
    prints "$1" env "${@:2}" usr/bin/hello
    prints l env "${@:2}" soflav run l -- usr/bin/hello
    prints vanilla load_alone usr/lib/libgreet.so
}

cmake_install() {
    cmake -B build -DCMAKE_INSTALL_PREFIX="$PWD/usr" -DCMAKE_INSTALL_LIBDIR=lib "$@"
    cmake --build build --target install
}

meson_install() {
    meson setup build --prefix "$PWD/usr" --libdir lib "$@"
    meson install -C build
}

# cmake_script LINE...: configures a project with no compiler.
cmake_script() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.19)' 'project(x NONE)' "$@" >CMakeLists.txt
    cmake -B build -DCMAKE_PREFIX_PATH="$BUNDLED"
}

@test "make with pkg-config keeps the flavour through install" {
    example make
    make install PREFIX="$PWD/usr" FLAVOUR=debug
    prints debug ./hello
    rm libgreet.so
    installed debug
}

@test "CMake keeps the flavour through install, even ahead of an install rpath to the default" {
    example cmake
    cmake_install -DCMAKE_PREFIX_PATH="$BUNDLED/cmake"
    prints thr build/hello
    installed thr LD_LIBRARY_PATH=usr/lib
    cmake_install -DFLAVOUR=debug -DCMAKE_INSTALL_RPATH="$BUNDLED;\$ORIGIN/../lib"
    prints debug build/hello
    rm -r build
    installed debug
}

@test "CMake installs what the wrapper linked" {
    example cmake
    sed -i '/find_package/d; s/HSrts::lib/HSrts/; s/ HSrts::${FLAVOUR}//' CMakeLists.txt
    cmake_install -GNinja -DCMAKE_C_COMPILER="$BUNDLED/bin/cc" \
        -DCMAKE_EXE_LINKER_FLAGS=-Wl,--flavour=thr -DCMAKE_INSTALL_RPATH="$BUNDLED;\$ORIGIN/../lib"
    prints thr build/hello
    assert_regex "$(dynamic RUNPATH build/hello)" ':::$'
    rm -r build
    installed thr
    assert_equal "$(dynamic RUNPATH usr/bin/hello)" "$BUNDLED/thr:$BUNDLED:\$ORIGIN/../lib"
}

@test "CMake's targets work under clang, on every linker, and through a static library" {
    example cmake
    sed -i 's/greet SHARED/greet STATIC/; s/PUBLIC/PRIVATE/' CMakeLists.txt
    for linker in "${LINKERS[@]}"; do
        cmake_install -GNinja -DCMAKE_PREFIX_PATH="$BUNDLED/cmake" -DCMAKE_C_COMPILER=clang \
            -DCMAKE_EXE_LINKER_FLAGS="-fuse-ld=$linker -Wl,--as-needed"
        prints thr build/hello
    done
}

@test "in CMake a library that chooses threads needs them, and two choices are refused" {
    example cmake
    sed -i 's/PUBLIC HSrts::lib/PUBLIC HSrts::thr/' CMakeLists.txt
    cmake_install -GNinja -DCMAKE_PREFIX_PATH="$BUNDLED/cmake"
    prints thr load_alone usr/lib/libgreet.so
    run -1 load_alone "$BUNDLED/libHSrts.so" usr/lib/libgreet.so
    assert_output --partial this_library_needs_a_threaded_flavour
    run -1 cmake -B build -DFLAVOUR=debug
    assert_output --partial HSrts_FLAVOUR
}

@test "find_package refuses an unknown flavour and a newer version, and may be repeated" {
    cmake_script 'find_package(HSrts 1.0 REQUIRED thr)' 'find_package(HSrts REQUIRED)'
    run -1 cmake_script 'find_package(HSrts REQUIRED COMPONENTS fast)'
    assert_output --regexp 'no[[:space:]]+flavour[[:space:]]+fast'
    run -1 cmake_script 'find_package(HSrts 2 REQUIRED)'
    assert_output --partial 'version: 1.0'
}

@test "a flavour cannot take the name of the CMake package's directory" {
    toy_build vanilla libtoy.so.1
    run ! soflav adopt libs layout vanilla=libtoy.so.1 cmake=libtoy.so.1
    assert_output --partial "'cmake'"
}

@test "the CMake package of an adopted family works from a path with punctuation" {
    toy_family
    local layout="$PWD/a b,c'd#e\"f>g@h@ (i)"
    toy_adopt "$layout"
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.14)
project(x C)
find_package(toy REQUIRED)
add_library(client SHARED "$TOY/client.c")
target_link_libraries(client PUBLIC toy::lib)
add_executable(app "$TOY/main.c")
target_link_libraries(app client toy::debug)
END
    for generator in Ninja 'Unix Makefiles'; do
        cmake -G "$generator" -B "$generator" -DCMAKE_PREFIX_PATH="$layout/cmake"
        cmake --build "$generator"
        prints debug "$generator/app"
    done

    toy_adopt 'a$b'
    run -1 cmake -B Ninja -Dtoy_DIR="$PWD/a\$b/cmake/toy"
    assert_output --partial 'CMake garbles'
}

@test "Meson keeps the flavour through install, with and without an install rpath" {
    example meson
    meson_install
    prints thr build/hello
    installed thr LD_LIBRARY_PATH=usr/lib
    meson_install --reconfigure -Dflavour=debug -Drpath='$ORIGIN/../lib'
    prints debug build/hello
    rm -r build
    installed debug
}

@test "a Meson install rpath that hides the flavour stops the program, until it is retargeted" {
    example meson
    meson_install -Drpath="$BUNDLED:\$ORIGIN/../lib"
    run -127 usr/bin/hello
    assert_output --partial "flavour in $BUNDLED/thr, but an earlier RUNPATH entry"
    run -1 soflav check usr/bin
    assert_output --partial '[shadowed-flavour]'
    soflav retarget debug usr/bin/hello
    installed debug
}

@test "Meson installs what the wrapper linked" {
    example meson
    sed -i "s/'HSrts-lib'/'HSrts'/; s/dependencies: .*get_option.*/link_args: '-Wl,--flavour=thr',/" meson.build
    CC=$BUNDLED/bin/cc meson_install -Drpath='$ORIGIN/../lib'
    prints thr build/hello
    mv build away
    installed thr
    mv away build
    CC=$BUNDLED/bin/cc meson_install --reconfigure -Drpath="$BUNDLED:\$ORIGIN/../lib"
    run -127 usr/bin/hello
    assert_output --partial install_rpath
}

@test "libtool keeps the flavour through install, with pkg-config and with the wrapper" {
    example autotools
    autoreconf -i
    ./configure --prefix="$PWD/usr"
    make install
    prints thr ./hello
    make clean
    installed thr

    rm -r usr
    ./configure --prefix="$PWD/usr" CC="$BUNDLED/bin/cc" RTS_LIB_LIBS=-lHSrts \
        RTS_PROGRAM_LIBS="-Wl,--flavour=debug -R$BUNDLED"
    make install
    prints debug ./hello
    make clean
    installed debug
}

# ccache_build COMPILER FLAVOUR
ccache_build() {
    $1 -fPIC -c greet.c
    $1 -c hello.c
    $1 hello.o greet.o -Wl,--flavour="$2" -o hello
    prints "$2" ./hello
}

@test "ccache in front of the wrapper reuses objects and never a flavour or another compiler's" {
    example make
    touch -d yesterday ./*.[ch]
    local -x CCACHE_DIR=$PWD/cache
    ccache_build "ccache $BUNDLED/bin/cc" thr
    ccache_build "ccache $BUNDLED/bin/cc" debug
    run ccache --print-stats
    assert_line $'cache_miss\t2'

    SOFLAV_CC=clang ccache_build "ccache $BUNDLED/bin/cc" thr
    run readelf -p .comment greet.o
    assert_output --partial clang
}

@test "ccache tells two layouts' headers apart, though their wrappers are alike" {
    local -x CCACHE_DIR=$PWD/cache
    printf '#include <stdio.h>\n#include <word.h>\nint main(void) { puts(WORD); }\n' >word.c
    for word in one two; do
        cp -a "$BUNDLED" $word
        echo "#define WORD \"$word\"" >$word/include/word.h
        touch -d yesterday word.c $word/include/word.h
    done
    for word in one two; do
        ccache $word/bin/cc -Wall -Werror -pedantic -MD -c word.c
        cc word.o -o word
        prints $word ./word
    done
    refute grep ccache.h word.d
}

@test "ccache under the compiler's name works on either side of the wrapper on PATH" {
    example make
    mkdir links
    ln -s "$(command -v ccache)" links/cc
    local -x CCACHE_DIR=$PWD/cache
    PATH=$PWD/links:$BUNDLED/bin:$PATH ccache_build cc thr
    PATH=$BUNDLED/bin:$PWD/links:$PATH ccache_build cc debug
}

@test "the page's example works as shown" {
    mkdir examples
    cp -r "$ROOT/examples/build-systems" examples
    "$ROOT/tests/run-page" "$ROOT/docs/build-systems.md"
}
