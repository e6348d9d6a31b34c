#!/usr/bin/env bats
# `soflav explain`: its answers, held against what really runs. The loader's rules have their own
# tests.
# shellcheck disable=SC2016

load common
load toy

setup_file() {
    toy_family
    export BIN=$BATS_FILE_TMPDIR/bin
    mkdir "$BIN" && cd "$BIN" || return
    cc -c -fPIC "$TOY"/{client,main}.c
    "$LAYOUT/bin/cc" -shared client.o -ltoy -o libclient.so
    for flavour in thr debug; do
        "$LAYOUT/bin/cc" -shared client.o -ltoy -Wl,--flavour=$flavour -o $flavour.so
    done
    "$LAYOUT/bin/cc" main.o -L. -lclient -Wl,-rpath,"$BIN",--flavour=thr -o app
    cc main.o -L. -lclient -Wl,-rpath,"$BIN" -o indifferent
    cc "$TOY/host.c" -o host
}

# agrees PROGRAM FLAVOUR WORDS: it runs on FLAVOUR, and explain says so, with WORDS as the reason.
agrees() {
    assert_equal "$("$1")" "$2"
    assert_equal "$(soflav explain --json "$1" | jq -r .flavour)" "$2"
    run -0 soflav explain "$1"
    assert_line "$1 runs on the $2 flavour of libtoy.so.1, $3."
}

# overridden PROGRAM: runs PROGRAM under the override that explain suggests, for debug.
overridden() {
    local advice
    advice=$(soflav explain "$1" | sed -n 's/.*To override it: //p')
    bash -c "${advice/FLAVOUR/debug} $1"
}

@test "the program decides, and the suggested override works" {
    agrees "$BIN/app" thr "chosen by the program's RUNPATH"
    assert_line --partial "libtoy.so.1 => $LAYOUT/thr/libtoy.so.1 [RUNPATH] flavour thr"
    refute_output --partial 'asks for'
    assert_equal "$(overridden "$BIN/app")" debug
}

@test "the first library decides for a program that does not" {
    agrees "$BIN/indifferent" vanilla 'chosen by the RUNPATH of libclient.so, which asks first'
    assert_line --regexp '^│   └── libtoy.so.1 '
}

@test "a launch override decides, and the program's choice is reported as unmet" {
    LD_LIBRARY_PATH=$LAYOUT/debug agrees "$BIN/app" debug 'chosen by LD_LIBRARY_PATH'
    assert_line "$BIN/app asks for thr, but gets debug."
    LD_LIBRARY_PATH=$LAYOUT/debug LD_PRELOAD=$LAYOUT/libtoy.so.1 \
        agrees "$BIN/app" vanilla 'because it is preloaded'
}

@test "only LD_PRELOAD is suggested against a DT_RPATH" {
    toy_program app -L"$LAYOUT" -ltoy -Wl,--disable-new-dtags,-rpath,"$LAYOUT/thr"
    LD_LIBRARY_PATH=$LAYOUT agrees ./app thr "chosen by the program's RPATH"
    assert_equal "$(overridden ./app)" debug
}

@test "a flavour is known through a link from outside its layout" {
    mkdir lib && ln -s "$LAYOUT/debug/libtoy.so.1" lib
    toy_program app -L"$LAYOUT" -ltoy -Wl,-rpath,'$ORIGIN/lib'
    agrees ./app debug "chosen by the program's RUNPATH"
}

@test "a stock build is named with --layout, and its stub leads to the flavour" {
    toy_program app "$BUILDS/libtoy_thr.so.1" -Wl,-rpath,"$BUILDS"
    run -0 soflav --layout "$LAYOUT" explain ./app
    assert_output --partial "runs on the stock $(./app) build of libtoy.so.1"
    LD_LIBRARY_PATH=$LAYOUT/debug agrees ./app debug 'chosen by LD_LIBRARY_PATH'
    assert_line './app asks for thr, but gets debug.'
}

@test "a stock GHC program gets its flavour with no layout" {
    load ghc
    echo 'main = return ()' >Main.hs
    ghc -v0 -dynamic -threaded Main.hs -o app
    assert_equal "$(soflav explain --json app | jq -r .flavour)" "$(way ./app)"
}

@test "a static runtime is reported, stripped or not" {
    toy_program app "$TOY/toy.c"
    strip app -o stripped
    for program in app stripped; do
        SOFLAV_LAYOUT=$LAYOUT run -0 soflav explain $program
        assert_line "$program runs on its own copy of libtoy.so.1, linked statically."
    done
}

@test "a static runtime beside a shared one is an error, with no layout named" {
    cc "$TOY"/{host,toy}.c -s -o host
    run -1 soflav explain ./host --dlopen "$BIN/thr.so"
    assert_output --partial '[static-runtime]'
}

@test "two families in one process each get an answer" {
    soflav cc -shared -xc /dev/null -Wl,--flavour=l -o other.so
    run -0 soflav explain --json "$BIN/app" --dlopen ./other.so
    assert_equal "$(jq -c '[.runtimes[] | [.soname, .flavour]]' <<<"$output")" \
        '[["libtoy.so.1","thr"],["libHSrts-1.0.so","l"]]'
}

@test "the first plugin decides, and a later one's choice is reported as unmet" {
    assert_equal "$("$BIN/host" "$BIN/thr.so" "$BIN/debug.so")" $'thr\nthr'
    run -0 soflav explain "$BIN/host" --dlopen "$BIN/thr.so" --dlopen "$BIN/debug.so"
    assert_output --partial "thr flavour of libtoy.so.1, chosen by the RUNPATH of $BIN/thr.so,"
    assert_line "$BIN/debug.so asks for debug, but gets thr."
}

@test "a later plugin is refused for lack of threads" {
    run -1 "$BIN/host" "$BIN/debug.so" "$BIN/thr.so"
    assert_line -n 0 debug
    run -1 soflav explain --json "$BIN/host" --dlopen "$BIN/debug.so" --dlopen "$BIN/thr.so"
    assert_equal "$(jq -c '[.flavour, .dlopens[].loads, .findings[].code]' <<<"$output")" \
        '["debug",true,false,"needs-threads"]'
}

@test "a plugin that fails to load decides nothing" {
    cp "$BIN/debug.so" broken.so && patchelf --add-needed libgone.so broken.so
    run -1 soflav explain --json "$BIN/host" --dlopen ./broken.so --dlopen "$BIN/thr.so"
    assert_equal "$(jq -c '[.flavour, .dlopens[].loads, (.findings | length)]' <<<"$output")" \
        '["thr",false,true,1]'
}

@test "JSON lists objects in load order, without the file, and null for no runtime" {
    run -0 soflav explain --json "$BIN/host" "$BIN/app"
    assert_equal "$(jq -c '[.file, .flavour, .findings]' <<<"${lines[0]}")" "[\"$BIN/host\",null,[]]"
    assert_equal "$(jq -c '.objects[] | select(.name == "libclient.so") | [.[]]' <<<"${lines[1]}")" \
        "[\"libclient.so\",\"$BIN/libclient.so\",\"RUNPATH\",\"$BIN/app\"]"
    assert_equal "$(jq -r '.objects[].path' <<<"${lines[1]}" | grep -v /ld-)" \
        "$(ldd "$BIN/app" | awk '/=>/ { print $3 }')"
}

@test "a missing library gets who needs it and where was searched" {
    cc "$BIN/main.o" -L"$BIN" -lclient -Wl,-rpath,"$PWD/empty" -o app
    run -1 soflav explain ./app
    assert_line --partial 'libclient.so [not found]'
    assert_line --regexp "app: error: .*libclient.so.*$PWD/empty"
    run -1 soflav explain --json ./app
    assert_equal "$(jq -c '.objects[0] | [.path, .needed_by]' <<<"$output")" '[null,"./app"]'
}

@test "bad files get an error each, and the others are still explained" {
    head -c 100 "$BIN/app" >short
    echo text >text
    run -1 --separate-stderr soflav explain --json short text absent . "$BIN/app"
    assert_equal "$(jq -r .flavour <<<"$output")" thr
    # shellcheck disable=SC2154
    assert_equal "${#stderr_lines[@]}" 4
    assert_regex "${stderr_lines[0]}" 'short.*truncated'
    assert_regex "${stderr_lines[1]}" 'text.*not an ELF'
}

@test "names from files put no control character in any output" {
    name=$'lib\e[2J\n\xc2\x9b"\\.so'
    cp "$BIN/host" app && patchelf --add-needed "$name" app
    for form in --all --json --dot; do
        run -1 soflav explain $form app
        refute_output --regexp $'\e|\xc2\x9b'
    done
    assert_output --partial 'label="lib\\x1b[2J\\x0a\\xc2\\x9b\"\\.so\nnot found"'
    assert_equal "$(soflav explain --json app | jq -r '.objects[0].name')" "$name"
}

@test "colour is only for a terminal, and NO_COLOR turns it off" {
    run -0 soflav explain "$BIN/app"
    refute_output --partial $'\e'
    TERM=xterm NO_COLOR='' run -0 script -qec 'soflav explain "$BIN/app"' /dev/null </dev/null
    assert_output --partial $'\e[1;32mthr'
    TERM=xterm NO_COLOR=1 run -0 script -qec 'soflav explain "$BIN/app"' /dev/null </dev/null
    refute_output --partial $'\e'
}

@test "--all and --dot show the needs that an earlier object answers" {
    run -0 soflav explain --all "$BIN/app"
    assert_line --partial 'libtoy.so.1 [already loaded]'
    run -0 soflav explain --dot "$BIN/app"
    assert_line --partial 'label="libtoy.so.1\nflavour thr"'
    assert_line --partial 'style=dashed'
}

@test "--root finds a staged layout" {
    mkdir -p "stage${LAYOUT%/*}" && cp -a "$LAYOUT" "$BIN" "stage${LAYOUT%/*}"
    ldd "$BIN/host" | grep -o '/[^ ]*' | xargs cp --parents -Lt stage
    run -0 soflav explain --root stage --json "stage$BIN/app"
    assert_equal "$(jq -c '[.flavour, .runtimes[0].layout]' <<<"$output")" \
        "[\"thr\",\"$PWD/stage$LAYOUT\"]"
}

@test "wrong usage is status 2" {
    run -2 soflav explain
    run -2 soflav explain --json --dot "$BIN/app"
    run -1 soflav explain --root absent "$BIN/app"
    run -1 soflav explain --layout absent "$BIN/app"
}

@test "run launches a layout's wrapper, which passes the flavour on" {
    SOFLAV_CC=$BIN/app run -0 soflav --layout "$LAYOUT" run debug -- "$LAYOUT/bin/cc"
    assert_output debug
}

@test "an object file is an error" {
    run -1 soflav explain "$BIN/main.o"
    assert_output --partial 'main.o: not a program or a shared library'
}

@test "a missing preload is a warning, as it is to the loader" {
    run -0 env LD_PRELOAD=libgone.so "$BIN/app"
    run -0 env LD_PRELOAD=libgone.so soflav explain --json "$BIN/app"
    assert_equal "$(grep '^{' <<<"$output" | jq -c '[.findings[] | .code, .severity]')" \
        '["not-found","warning"]'
}

@test "the library that a filter stands for is in the tree" {
    cc -shared -xc /dev/null -o libreal.so
    cc -shared -xc /dev/null -Wl,-F,libreal.so,-rpath,"$PWD" -o libfilter.so
    cc "$TOY/host.c" -L. -Wl,--no-as-needed,-rpath,"$PWD" -lfilter -o app
    run -0 soflav explain ./app
    assert_line "│   └── libreal.so => $PWD/libreal.so [RUNPATH]"
    cc "$TOY/host.c" -L. -Wl,--no-as-needed,-rpath,"$PWD" -lfilter -lreal -o both
    run -0 soflav explain --all ./both
    assert_line '│   └── libreal.so [already loaded]'
    run -0 soflav explain ./libfilter.so
    assert_line --partial "── libreal.so => $PWD/libreal.so [RUNPATH]"
}

@test "a plugin that only records the default has no unmet choice" {
    run -0 soflav explain "$BIN/host" --dlopen "$BIN/thr.so" --dlopen "$BIN/libclient.so"
    assert_output --partial 'runs on the thr flavour'
    refute_output --partial 'asks for'
}
