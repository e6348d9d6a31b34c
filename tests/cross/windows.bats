#!/usr/bin/env bats
# The vanilla runtime and its modules, built with MinGW and run under Wine.

load ../common

setup_file() {
    export WINEPREFIX=$BATS_FILE_TMPDIR/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
    export BUILT=$BATS_FILE_TMPDIR/built
    export HSRTS_MODULE_PATH="Z:/nowhere;Z:$BUILT"
    local sources=$FIXTURES/windows
    local cc=(x86_64-w64-mingw32-gcc -O2 -Wall -Werror "-I$ROOT/rts/include" "-I$BUILD/include")
    mkdir "$BUILT" "$WINEPREFIX" && cd "$BUILT" || return
    cp "$BUILD/windows/libHSrts-1.0.dll" .
    "${cc[@]}" "$sources/host.c" libHSrts-1.0.dll -o host.exe
    "${cc[@]}" -shared "$sources/shapes.c" -o shapes.dll
    "${cc[@]}" -shared "$sources/user.c" -o user.dll
    "${cc[@]}" -shared -s "$sources/user.c" -o stripped.dll
    "${cc[@]}" -shared -DSTALE "$sources/user.c" -o stale.dll
    echo 'int plain;' | "${cc[@]}" -shared -xc - -o plain.dll
    wineserver -p 3>&- >/dev/null 2>&1
    wineboot --init 3>&- >/dev/null 2>&1
}

teardown_file() {
    wineserver --kill
    wineserver --wait
}

host() {
    wine "$BUILT/host.exe" "$@" 3>&- | tr -d '\r'
    return "${PIPESTATUS[0]}"
}

@test "a DLL with no declspecs calls the runtime, its host and an earlier DLL" {
    run -0 host user
    assert_output $'constructor ran\nvanilla 42\n0 ok'
    run -0 x86_64-w64-mingw32-objdump -p "$BUILT/user.dll"
    refute_output --regexp 'DLL Name: (libHSrts|host|shapes)'
}

@test "a DLL is loaded once, by any path" {
    run -0 host user "$BUILT/user.dll" "Z:${BUILT//\//\\}\\USER.DLL"
    assert_output $'constructor ran\nvanilla 42\n0 ok\n0 ok\n0 ok'
}

@test "a stale DLL is refused with both digests, before any of its code runs" {
    run -0 host "$BUILT/stale.dll"
    assert_output --regexp '^11 .*shapes.*[0-9a-f]{16}.*[0-9a-f]{16}'
    refute_output --partial 'constructor ran'
}

@test "a DLL cut at any 64 bytes is refused" {
    local size cuts=()
    for ((size = 64; size < $(stat -c %s "$BUILT/stripped.dll"); size += 64)); do
        head -c "$size" "$BUILT/stripped.dll" >"$size.dll"
        cuts+=("./$size.dll")
    done
    head -c -1 "$BUILT/user.dll" >symbols.dll
    run -0 host "${cuts[@]}" ./symbols.dll
    assert_equal "$(grep -c '^8 .*truncated' <<<"$output")" $((${#cuts[@]} + 1))
}

@test "a DLL for another machine is refused, naming both" {
    cp "$BUILT/user.dll" arm.dll
    printf '\x64\xaa' |
        dd of=arm.dll bs=1 seek=$(($(od -An -tu4 -j60 -N4 arm.dll) + 4)) conv=notrunc status=none
    run -0 host ./arm.dll
    assert_output --regexp '^9 .*AArch64.*x86-64'
}

@test "an ordinary DLL and a text file are not modules" {
    echo text >text.dll
    run -0 host plain ./text.dll
    assert_line -n 0 --regexp '^7 .*plain.dll is not a module'
    assert_line -n 1 --regexp '^7 .*text.dll is not a module'
}

@test "the current directory is not searched" {
    cp "$BUILT/shapes.dll" here.dll
    run -0 host here
    assert_output --regexp '^5 '
}

@test "a reloadable DLL unloads and loads again, but a reload in place is refused" {
    run -0 host shapes =shapes -shapes shapes
    assert_line -n 1 --regexp '^16 .*unload it and then load it'
    assert_equal "$(grep -c '^0 ok' <<<"$output")" 3
}
