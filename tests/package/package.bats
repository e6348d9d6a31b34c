#!/usr/bin/env bats
# The slow ways in, which `make test-package` runs: the Debian package, and a fresh clone.

load ../common
load ../install

setup_file() {
    area_make
    dpkg-deb -x "$BUILD"/deb/soflav_*.deb "$AREA/root"
}

teardown_file() {
    rm -rf "$AREA"
}

@test "lintian finds no error in the package" {
    run -0 lintian --fail-on error "$BUILD"/deb/soflav_*.changes
}

@test "the package names no build path, and its pkg-config files name its final place" {
    refute_mention "$AREA/root" "$BUILD" debian/soflav
    run -0 pkg-config --variable=layout "$AREA/root/usr/lib/pkgconfig/HSrts.pc"
    assert_output /usr/lib/soflav/rts
}

@test "the README's examples run from the package" {
    assert_c_example "$AREA/root/usr"
    assert_readme "$AREA/root/usr"
}

@test "the README's examples run from a clone, installed and then deleted" {
    git clone -q --bare --no-hardlinks "$ROOT" "$AREA/soflav.git"
    area_give
    as_user git clone -q "file://$AREA/soflav.git" "$AREA/clone"
    as_user make -s -j"$(nproc)" -C "$AREA/clone" install PREFIX="$AREA/usr"
    rm -rf "$AREA/clone"
    refute_mention "$AREA/usr" "$AREA/clone"
    assert_c_example "$AREA/usr"
    assert_readme "$AREA/usr"
}
