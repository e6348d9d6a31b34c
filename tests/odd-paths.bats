#!/usr/bin/env bats
# Every odd name, as the layout, the input and the output of every command. A name is relative, so
# that its first character counts, and is used for the file as well as for its directory.
# shellcheck disable=SC2016

load common
load toy

NAMES=(
    "it's \"a b\""
    '-a,b=é日本'
    '@$HOME$(false)`false`\b#*%s'
    $'two\nlines'
)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    toy_family
    cc -c -fPIC "$TOY/client.c" "$TOY/main.c"
    "$LAYOUT/bin/cc" -shared client.o -ltoy -o libclient.so
    "$LAYOUT/bin/cc" main.o client.o -ltoy -o app
    "$FIXTURES/ghc/mock.sh" "$PWD/ghc" 9.4.6 libHSrts-1.0.2 x86_64-linux-ghc-9.4.6 vanilla
    soflav module new hello
}

BUILT=$BATS_FILE_TMPDIR

# each_name FUNCTION: calls it for each name, as $name, in an empty directory.
each_name() {
    for name in "${NAMES[@]}"; do
        printf 'with %q\n' "$name"
        cd "$(mktemp -d "$BATS_TEST_TMPDIR/XXXXXX")" || return
        "$1"
    done
}

# gives TEXT COMMAND...
gives() {
    local actual
    actual=$("${@:2}")
    assert_equal "$actual" "$1"
}

# field FILTER TEXT ARGUMENT...: soflav's JSON holds TEXT.
field() {
    soflav "${@:3}" >report.json
    gives "$2" jq -r "$1" report.json
}

# No search path can hold a line break: succeeds if the name has one, once COMMAND has said so.
refused_as_layout() {
    [[ $name == *$'\n'* ]] || return 1
    run "$@"
    [[ $status == 1 && $output == *'cannot hold'* ]]
}

as_layout() {
    cp "$BUILDS/libtoy_thr.so.1" "./$name.so" && cp "$TOY/toy.c" "./$name.h"
    local adopt=(soflav adopt libs --headers "$name.h" -- "$name" vanilla="$BUILDS/libtoy.so.1"
        thr="$name.so")
    refused_as_layout "${adopt[@]}" && return
    "${adopt[@]}"
    cmp "./$name.h" "./$name/include/$name.h"
    field .layout "$PWD/$name" --layout "$name" list --json
    gives "$PWD/$name/thr" soflav --layout "$name" path thr
    # xargs undoes pkg-config's quoting, and expands nothing.
    PKG_CONFIG_PATH=$PWD/$name/pkgconfig pkg-config --cflags --libs toy-thr |
        xargs cc "$BUILT/main.o" "$BUILT/client.o" -o app
    gives thr ./app
    soflav --layout "$name" cc "$BUILT/main.o" "$BUILT/client.o" -ltoy -Wl,--flavour=thr -o app
    gives thr ./app
    gives vanilla soflav --layout "$name" run vanilla ./app
    field '.runtimes[0].flavour' thr --layout "$name" explain --json app
    soflav --layout "$name" check -- app "$name"
    soflav --layout "$name" abi app
    soflav --layout "$name" retarget vanilla app
    gives vanilla ./app
    soflav --layout "$name" bundle -o out app
    rm -r "./$name"
    gives thr soflav --layout out/lib/rts run thr out/bin/app
}

@test "an odd name works as a layout and as what is adopted, or is refused with the reason" {
    each_name as_layout
}

as_ghc_layout() {
    local adopt=(soflav adopt ghc --ghc "$BUILT/ghc/bin/ghc" -- "$name")
    refused_as_layout "${adopt[@]}" && return
    "${adopt[@]}"
    "./$name/bin/ghc" -dynamic Main.hs | grep -F -- "-B$PWD/$name/bin"
}

@test "an odd name works as GHC's layout, or is refused with the reason" {
    each_name as_ghc_layout
}

as_installation() {
    "$FIXTURES/ghc/mock.sh" "$PWD/$name" 8.6.5 libHSrts rts vanilla thr
    local adopt=(soflav adopt ghc rts --ghc "./$name/bin/ghc")
    if [[ $name == *[:$'\n']* ]]; then
        run -1 "${adopt[@]}"
        assert_output --regexp 'cannot (hold|be stored)'
        return
    fi
    "${adopt[@]}"
    rts/bin/ghc --version
    rts/bin/cc -Dclient_flavour=hs_init "$TOY/main.c" -Wl,--flavour=thr -o app
    gives thr ./app
}

@test "an odd name works as GHC's own directory, or is refused with the reason" {
    NAMES+=(a:b)
    each_name as_installation
}

moved() {
    cp -a "$LAYOUT" "./$name"
    refused_as_layout soflav --layout "$name" run thr "$BUILT/app" &&
        refused_as_layout soflav --layout "$name" path thr && return
    gives thr soflav --layout "$name" run thr "$BUILT/app"
    [[ $name != *$'\n'* ]]
}

@test "a layout that is copied to an odd name launches programs, or is refused with the reason" {
    each_name moved
}

as_file() {
    local file=$name/$name
    mkdir -- "$name" && cp "$BUILT/client.o" "./$file.o"
    soflav cc "$BUILT/main.o" "./$file.o" -ltoy -Wl,--flavour=debug -o "./$file"
    cp "$BUILT/libclient.so" "./$file.so"
    gives debug "./$file"
    gives thr soflav run thr -- "$file"
    field .file "$file" explain --json --dlopen "$file.so" -- "$file"
    field .file "$file" abi --json -- "$file"
    soflav check -- "$name" "$file"
    field .file "$file" retarget --json --order -- thr "$file"
    gives thr "./$file"
    local out=$name.d
    refused_as_layout soflav bundle -o "$out" -- "$file" && out=plain
    field .directory "$out" bundle --json -o "$out" -- "$file" "$file.so"
    gives thr "./$out/bin/$name"
    assert [ -f "./$out/lib/$name.so" ]
}

@test "an odd name works as the input and the output of the commands on binaries" {
    export SOFLAV_LAYOUT=$LAYOUT
    each_name as_file
}

as_module() {
    local file=$name/$name
    mkdir -- "$name" && cp "$BUILT/hello.c" "./$file.c"
    soflav module build -o "$name" -- "$file.c"
    CC=clang soflav module build -o "$file.so" -- "$file.c"
    field .name hello module info --json -- "$file.so"
    gives 5 soflav module load -- "$file.so" --call hello_add 2 3
    mkdir "./$file.d" && ln -s "$(command -v tcc)" "./$file.d/tcc"
    TMPDIR=$name gives 5 soflav repl --cc "$file.d/tcc" --path "$name" \
        <<<$'require hello\nhello_add(2, 3)'
    [[ $name == -* ]] || run -2 soflav module new "$name"
}

@test "an odd name works as the input and the output of the commands on modules" {
    each_name as_module
}

as_surroundings() {
    mkdir -p "./$name/tmp" && cd "./$name" || return
    local -x TMPDIR=$PWD/tmp
    soflav --layout "$LAYOUT" cc "$BUILT/main.o" -L"$BUILT" -lclient -Wl,-rpath,"$BUILT" -ltoy -o app
    soflav retarget --order thr app
    gives thr ./app
    gives 5 soflav repl --cc tcc <<<'2 + 3'
    refused_as_layout soflav bundle --fuse -o out app && return
    soflav bundle --fuse -o out app
    assert [ -f out/lib/libsoflav-fused-* ]
    gives thr out/bin/app
}

@test "an odd name works as the working directory and in TMPDIR" {
    each_name as_surroundings
}
