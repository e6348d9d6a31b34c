#!/usr/bin/env bats
# soflav's options, and list, path, cc and run.
# shellcheck disable=SC2016

load common
load toy

setup_file() {
    toy_family
    export APP=$BATS_FILE_TMPDIR/app
    toy_program "$APP" -L"$LAYOUT" -ltoy -Wl,--enable-new-dtags,-rpath,"$LAYOUT"
}

toy() {
    soflav --layout "$LAYOUT" "$@"
}

@test "the layout is --layout, else SOFLAV_LAYOUT, else the bundled one beside the real program" {
    ln -s "$BUILD/bin/soflav" link
    assert_equal "$(./link path)" "$(realpath "$BUNDLED")"
    assert_equal "$(SOFLAV_LAYOUT=$LAYOUT soflav path)" "$LAYOUT"
    assert_equal "$(SOFLAV_LAYOUT=missing toy path)" "$LAYOUT"
    assert_equal "$(soflav path --layout="$LAYOUT" threaded)" "$LAYOUT/thr"
    SOFLAV_LAYOUT=missing run -1 soflav list
    assert_output --partial 'SOFLAV_LAYOUT: missing is not a layout'
}

@test "list gives the table's flavours, as text and as JSON" {
    assert_equal "$(soflav list | cut -d' ' -f1 | xargs)" "${FLAVOURS[*]}"
    run -0 jq -c '[.default, (.flavours[1] | .name, .features, .file)]' <(toy list --json)
    assert_output "[\"vanilla\",\"thr\",[\"threaded\"],\"$LAYOUT/thr/libtoy.so.1\"]"
}

@test "wrong usage is status 2, on standard error" {
    for line in '' nonsense --nonsense --layout 'list x' 'list -x' 'path a b' run 'run thr' \
        'run thr --' adopt 'adopt x' 'adopt libs d' 'adopt libs d file' \
        'adopt libs --final-dir relative d a=b'; do
        read -ra words <<<"$line"
        run -2 --separate-stderr soflav "${words[@]}"
        assert_output ''
        # shellcheck disable=SC2154
        assert_regex "$stderr" 'usage: soflav'
    done
}

@test "every command has help with an example" {
    for command in list path cc run 'adopt libs'; do
        read -ra words <<<"$command"
        run -0 soflav "${words[@]}" --help
        assert_output --regexp "Example:.*soflav $command"
        run -0 soflav --help
        assert_line --regexp "\\$ .*soflav $command"
    done
    assert_regex "$(soflav --version)" '^soflav [0-9]+\.[0-9]+'
}

@test "output that cannot be written is a failure" {
    run -1 sh -c 'soflav list >/dev/full'
    assert_output --partial 'No space left'
}

@test "cc links through the layout's wrapper" {
    toy cc "$TOY/main.c" "$TOY/client.c" -ltoy -Wl,--flavour=debug -o app
    assert_equal "$(./app)" debug
}

@test "run launches programs, scripts and programs on PATH that name no runtime" {
    printf '#!/bin/sh\nexec "$APP"\n' >script && chmod +x script
    assert_equal "$(toy run thr -- "$APP")" thr
    assert_equal "$(toy run debug ./script)" debug
    assert_equal "$(toy run thr -- env "$APP")" thr
    assert_equal "$(toy run thr -- soflav --layout "$LAYOUT" run vanilla -- "$APP")" vanilla
    run -7 toy run thr -- sh -c 'echo "$1"; exit 7' sh --help
    assert_output --help
}

@test "run puts the flavour first in LD_LIBRARY_PATH, and adds no empty entry" {
    assert_equal "$(LD_LIBRARY_PATH='' toy run thr printenv LD_LIBRARY_PATH)" "$LAYOUT/thr"
    assert_equal "$(LD_LIBRARY_PATH=/a toy run thr printenv LD_LIBRARY_PATH)" "$LAYOUT/thr:/a"
}

@test "run replaces a preloaded flavour, and keeps other preloads" {
    export LD_PRELOAD="libm.so.6 $LAYOUT/debug/libtoy.so.1"
    assert_equal "$(toy run thr "$APP")" thr
    assert_equal "$(toy run thr printenv LD_PRELOAD)" "libm.so.6:$LAYOUT/thr/libtoy.so.1"
    cp -a "$LAYOUT" 'with space'
    assert_equal "$(soflav --layout 'with space' run thr "$APP" 2>&1)" thr
}

@test "an unknown or missing flavour, or a missing command, is an error" {
    run -1 toy run fast "$APP"
    assert_output --partial 'vanilla, thr, debug'
    run -1 toy run thr no-such-program
    assert_output --partial 'cannot run no-such-program'
    cp -a "$LAYOUT" copy && rm copy/thr/libtoy.so.1
    run -1 soflav --layout copy run thr "$APP"
    assert_output --partial 'the flavour thr is damaged'
    run -1 soflav --layout copy path thr
}

@test "run refuses a program of another family, unless it also uses this one" {
    echo 'int other(void) { return 0; }' | cc -shared -fPIC -xc - -Wl,-soname,libother.so -o one.so
    soflav adopt libs other one=one.so
    echo 'int other(void); int main(void) { return other(); }' >other.c
    other/bin/cc other.c -lother -o alone
    run -1 soflav --layout "$BUNDLED" run debug -- ./alone
    assert_output --partial "soflav --layout $(pwd -P)/other run"
    soflav --layout "$BUNDLED" run debug -- env ./alone
    other/bin/cc other.c -lother -L"$BUNDLED" -Wl,--no-as-needed -lHSrts -o both
    soflav --layout "$BUNDLED" run debug -- ./both
}

@test "run refuses a static program" {
    for flag in -static -static-pie; do
        toy_program app "$TOY/toy.c" $flag
        run -1 toy run thr ./app
        assert_output --partial 'is a static program'
    done
}

@test "run refuses a statically linked runtime, even stripped" {
    toy_program app "$TOY/toy.c"
    cp -a "$LAYOUT" plain && sed -i /^fingerprint/d plain/family.ini
    run -1 soflav --layout plain run thr ./app
    assert_output --partial 'has the runtime linked statically'
    strip app
    run -1 toy run thr ./app
    assert_output --partial 'has the runtime linked statically'
}

@test "run refuses a set-id program only if it changes identity" {
    cp "$APP" own && chmod u+s own
    assert_equal "$(toy run thr ./own)" thr
    if ((EUID == 0)); then
        cp "$APP" other && chgrp 65534 other && chmod g+s other
        program=./other
    else
        program=/usr/bin/passwd
    fi
    run -1 toy run thr "$program" --help
    assert_output --partial 'set-user-ID or set-group-ID'
}

@test "run refuses a DT_RPATH only if it wins" {
    ln -s "$LAYOUT/debug" near
    toy_program app -L"$LAYOUT" -ltoy -Wl,--disable-new-dtags,-rpath,'/nowhere:$ORIGIN/near'
    assert_equal "$(LD_LIBRARY_PATH=$LAYOUT/thr ./app)" debug
    run -1 toy run thr ./app
    assert_output --partial 'DT_RPATH beats LD_LIBRARY_PATH'
    assert_equal "$(toy run debug ./app)" debug
    rm near
    assert_equal "$(toy run thr ./app)" thr
}

@test "run sees a DT_RPATH that wins inside a library, unless the program asks first" {
    cc -shared -fPIC "$TOY/client.c" -L"$LAYOUT" -ltoy -o libclient.so \
        -Wl,--disable-new-dtags,-rpath,"$LAYOUT"
    cc "$TOY/main.c" -L. -lclient -Wl,-rpath,"$PWD" -o app
    assert_equal "$(LD_LIBRARY_PATH=$LAYOUT/thr ./app)" vanilla
    run -1 toy run thr ./app
    assert_output --partial 'libclient.so would load'
    cc "$TOY/main.c" -L. -lclient -Wl,-rpath,"$PWD",--no-as-needed -L"$LAYOUT" -ltoy -o app
    assert_equal "$(toy run thr ./app)" thr
}
