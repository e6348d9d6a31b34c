#!/usr/bin/env bats
# The ordering of real GHC links, and the search through a store's directories.

load common
load ghc

# package NAME: a package in a directory of its own, as in cabal's store.
package() {
    local directory="$PWD/my store/$1-1/lib"
    mkdir -p "$directory"
    cc -shared -fPIC -DNAME="$1" "$FIXTURES/order/part.c" -Wl,-soname,"libHS$1-1-ghc$VERSION.so" \
        -o "$directory/libHS$1-1-ghc$VERSION.so"
    printf '%s\n' "name: $1" "version: 1" "id: $1-1" "key: $1-1" "hs-libraries: HS$1-1" \
        "dynamic-library-dirs:" "    \"$directory\"" >"database/$1-1.conf"
}

# link_store OUTPUT FLAGS...
link_store() {
    "$RTS/bin/ghc" -v0 -dynamic "$BATS_FILE_TMPDIR/Hello.o" -optl-Wl,--no-as-needed \
        -package-db "$BATS_FILE_TMPDIR/database" -package=part{1..12} -o "$@"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    soflav adopt ghc rts
    echo 'main = putStrLn "hello"' >Hello.hs
    ghc -v0 -c -dynamic Hello.hs
    mkdir database
    for i in {1..12}; do package "part$i"; done
    ghc-pkg recache --package-db database
    link_store app -optl-Wl,-rpath,/mine/b:/mine/a
    link_store plain -optl-Wl,-rpath,/mine/b:/mine/a -optl-Wl,--soflav-no-order
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{app,plain} .
}

# bindings PROGRAM: every binding that the real loader makes, by file name.
bindings() {
    cp "$1" program
    LD_BIND_NOW=1 LD_DEBUG=bindings ./program 2>&1 | sed -n 's/.*binding file //p' |
        sed 's|^[^[]*/||; s| to [^[]*/| to |' | sort -u
}

tries() {
    LD_DEBUG=libs "$1" 2>&1 | grep -c 'trying file=.*libHSpart'
}

@test "base moves ahead of the packages, and every binding stays, in every flavour" {
    assert_regex "$(dynamic NEEDED app | grep -m1 -e HSbase -e HSpart)" HSbase
    assert_regex "$(dynamic NEEDED plain | grep -m1 -e HSbase -e HSpart)" HSpart
    for flavour in "${FLAVOURS[@]}"; do
        LD_LIBRARY_PATH=$(soflav --layout "$RTS" path "$flavour")
        export LD_LIBRARY_PATH
        bindings plain >before
        bindings app >after
        grep -q HSbase before
        diff before after
    done
    unset LD_LIBRARY_PATH
    run -0 soflav check app
}

@test "a store's directories are searched as one" {
    (($(tries ./app) * 2 < $(tries ./plain)))
}

@test "the user's entries keep their text and their place" {
    for file in app plain; do
        dynamic RUNPATH "$file" | tr : '\n' | grep -vF /.merged/ | sed 's|^/[^m].*|package|' >"$file.shape"
    done
    grep -qx /mine/a app.shape
    diff plain.shape app.shape
}

@test "overrides still choose the flavour and replace a package" {
    assert_equal "$(way soflav --layout "$RTS" run thr -- ./app)" thr
    cc -shared -fPIC -DNAME=part3 -DANNOUNCE=constructor -DTEXT='"mine"' "$FIXTURES/order/part.c" \
        -o "libHSpart3-1-ghc$VERSION.so"
    LD_LIBRARY_PATH=$PWD run -0 ./app
    assert_line mine
}

@test "retarget merges only directories that a package database names" {
    soflav retarget --order vanilla plain
    refute_regex "$(dynamic RUNPATH plain)" '\.merged'
    GHC_PACKAGE_PATH=$BATS_FILE_TMPDIR/database: soflav retarget --order vanilla plain
    assert_regex "$(dynamic RUNPATH plain)" '\.merged'
    run -0 ./plain
    GHC_PACKAGE_PATH=$BATS_FILE_TMPDIR/database: run -0 soflav retarget --order vanilla plain
    assert_output "plain: already vanilla"
}

@test "a program runs without the merged directory" {
    rm -r "$RTS/.merged"
    run -0 ./app
    assert_output hello
}
