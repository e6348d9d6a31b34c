#!/usr/bin/env bats
# Families other than a Haskell runtime: Debian's OpenBLAS, and the example of a project's own.

load common

BUILT=$BATS_FILE_TMPDIR
BUILDS=(serial pthread openmp)
CLIENT=("-L$BUILT" -lclient "-Wl,-rpath,$BUILT")

setup_file() {
    cd "$BUILT" || return
    local name builds=()
    for name in "${BUILDS[@]}"; do
        builds+=("$name=/usr/lib/$(cc -print-multiarch)/openblas-$name/libopenblas.so.0")
    done
    soflav adopt libs blas "${builds[@]}"
    cc -c -fPIC "$FIXTURES/abi/parallel.c" "$FIXTURES/layout/main.c"
    blas/bin/cc -shared parallel.o -lopenblas -o libclient.so
    blas/bin/cc main.o "${CLIENT[@]}" -lopenblas -o app
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export SOFLAV_LAYOUT=$BUILT/blas PKG_CONFIG_PATH=$BUILT/blas/pkgconfig
}

# prints TEXT COMMAND...
prints() {
    run -0 "${@:2}"
    assert_output "$1"
}

@test "OpenBLAS's builds can stand in for each other" {
    run -0 soflav abi
    run -0 soflav abi "$BUILT/libclient.so" "$BUILT/app"
    echo 'extern int blas_cpu_number; int cpus(void) { return blas_cpu_number; }' >cpus.c
    run -1 soflav cc -shared -fPIC cpus.c -lopenblas -o libcpus.so
    assert_output --partial 'blas_cpu_number (only in pthread, openmp)'
}

@test "the wrapper chooses OpenBLAS's build, whichever the system prefers" {
    prints serial "$BUILT/app"
    for linker in "${LINKERS[@]}"; do
        for name in "${BUILDS[@]}"; do
            soflav cc "-fuse-ld=$linker" "$BUILT/main.o" "${CLIENT[@]}" "-Wl,--flavour=$name" -o app
            prints "$name" ./app
        done
    done
}

@test "pkg-config chooses OpenBLAS's build" {
    for name in "${BUILDS[@]}"; do
        pkg-config --libs "openblas-$name" >flags
        cc "$BUILT/main.o" "${CLIENT[@]}" @flags -o app
        prints "$name" ./app
    done
}

@test "run and retarget choose OpenBLAS's build, also for a program linked to the system's" {
    cp "$BUILT/app" ours
    cc "$BUILT"/{main,parallel}.o -l:libopenblas.so.0 -o stock
    for program in ./ours ./stock; do
        for name in "${BUILDS[@]}"; do
            prints "$name" soflav run "$name" -- "$program"
        done
        for name in openmp serial pthread; do
            soflav retarget "$name" "$program"
            prints "$name" "$program"
        done
    done
}

@test "the example builds its own library in flavours" {
    cp -r "$ROOT/examples/own-family" example
    env -u MAKEFLAGS make -s -C example
    prints 'fast: 2147483647 + 1 = -2147483648' example/app
    run -1 example/app-checked
    assert_output --partial overflows
    run -1 soflav --layout example/layout run checked -- example/app
    assert_output --partial overflows
}

@test "with its flavour gone, nothing falls back to the system's OpenBLAS, however it was linked" {
    soflav adopt libs copy "serial=$BUILT/blas/libopenblas.so.0" \
        "openmp=$BUILT/blas/openmp/libopenblas.so.0"
    copy/bin/cc "$BUILT"/{main,parallel}.o -Wl,--flavour=openmp -o app-wrapper
    PKG_CONFIG_PATH=copy/pkgconfig pkg-config --libs openblas-openmp >flags
    for linker in "${LINKERS[@]}"; do
        cc "-fuse-ld=$linker" -Wl,--as-needed,--gc-sections "$BUILT"/{main,parallel}.o @flags \
            -o "app-$linker"
    done
    printf '%s\n' 'cmake_minimum_required(VERSION 3.14)' 'project(x C)' \
        'find_package(openblas REQUIRED)' "add_executable(app $BUILT/main.o $BUILT/parallel.o)" \
        'set_target_properties(app PROPERTIES LINKER_LANGUAGE C)' \
        'target_link_libraries(app openblas::openmp)' >CMakeLists.txt
    cmake -B build -GNinja -DCMAKE_PREFIX_PATH="$PWD/copy/cmake"
    cmake --build build
    mv build/app app-cmake
    for program in ./app-*; do
        prints openmp "$program"
    done
    rm -r copy/openmp
    for program in ./app-*; do
        run -127 "$program"
        assert_output --partial 'libsoflav-layout-openblas.so: cannot open'
    done
}
