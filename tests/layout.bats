#!/usr/bin/env bats
# soflav adopt libs, and what every layout holds.

load common
load toy

setup_file() {
    toy_family
}

adopt_one() {
    soflav adopt libs "$@" only="$BUILDS/libtoy.so.1"
}

litter() {
    find . -name '.soflav-stage-*'
}

@test "every flavour has the first build's SONAME, and is never unloaded" {
    toy_program app -L"$LAYOUT" -ltoy
    for flavour in vanilla thr debug; do
        directory=$(soflav --layout "$LAYOUT" path $flavour)
        assert_equal "$(LD_LIBRARY_PATH=$directory ./app)" $flavour
        assert_equal "$(dynamic SONAME "$directory/libtoy.so.1")" libtoy.so.1
        python3 -S -c 'import _ctypes, os, sys
_ctypes.dlclose(_ctypes.dlopen(sys.argv[1]))
_ctypes.dlopen(sys.argv[1], os.RTLD_NOLOAD)' "$directory/libtoy.so.1"
    done
}

@test "the family's name and version come from its SONAME" {
    for row in 'libopenblas.so.0 openblas 0' 'libHSrts-1.0.so HSrts 1.0' 'libx-y.so x-y 0'; do
        read -r soname expected <<<"$row"
        toy_build a "$soname"
        soflav adopt libs out a="$soname"
        assert_equal "$(soflav --layout out list --json | jq -r '"\(.name) \(.version)"')" "$expected"
    done
}

@test "a binary that needs an old name gets one runtime, of the chosen flavour" {
    toy_program app "$BUILDS/libtoy_thr.so.1" -Wl,-rpath,"$BUILDS"
    assert_equal "$(./app)" thr
    assert_equal "$(LD_LIBRARY_PATH=$LAYOUT/debug ./app)" debug
    assert_equal "$(LD_LIBRARY_PATH=$LAYOUT/thr LD_PRELOAD=$LAYOUT/libtoy.so.1 ./app)" vanilla
    run -0 nm -D "$LAYOUT/debug/libtoy_thr.so.1"
    refute_output --partial toy_flavour
}

@test "an old name keeps its symbol versions, so the loader has no complaint" {
    echo 'TOY_1.0 { global: toy_*; local: *; };' >versions
    toy_build a liba.so -Wl,--version-script=versions
    toy_build b libb.so -Wl,--version-script=versions
    soflav adopt libs out a=liba.so b=libb.so
    toy_program app -L. -lb
    run -0 soflav --layout out run a ./app
    assert_output a
}

@test "a build still finds what it found through its own directory" {
    toy_build private from/private/libprivate.so
    # shellcheck disable=SC2016
    cc -shared -fPIC "$TOY/client.c" from/private/libprivate.so -o from/libclient.so \
        -Wl,-rpath,'$ORIGIN/private'
    soflav adopt libs out only=from/libclient.so
    cc "$TOY/main.c" -Lout -lclient -o app
    assert_equal "$(LD_LIBRARY_PATH=out ./app)" private
}

@test "helper libraries need at most the runtime, and ask for no executable stack" {
    assert_equal "$(dynamic NEEDED "$LAYOUT/thr/libsoflav-threads-toy.so.1.so")" ''
    assert_equal "$(dynamic NEEDED "$LAYOUT/thr/libsoflav-needs-threads-toy.so.1.so")" libtoy.so.1
    for helper in "$LAYOUT"/thr/libsoflav-{,needs-}threads-toy.so.1.so; do
        run -0 readelf -lW "$helper"
        assert_line --regexp 'GNU_STACK.* RW '
    done
}

@test "a staged layout is the same, byte for byte, as one made in place" {
    PATH=$LAYOUT/bin:$PATH LD_RUN_PATH=/nowhere toy_adopt deep/er/staged --final-dir "$LAYOUT" \
        --fingerprint 'the toy runtime, in person'
    diff -r --no-dereference deep/er/staged "$LAYOUT"
}

@test "headers are copied, and modes follow the umask" {
    mkdir -p headers/sub && touch headers/sub/a.h b.h
    (umask 027 && adopt_one out --headers headers --headers b.h)
    assert_equal "$(stat -c %a out out/bin/soflav-wrapper out/include/{sub/a.h,b.h} | xargs)" \
        '750 750 640 640'
}

@test "adopting again replaces the layout, through a link too, and open files survive" {
    soflav adopt libs out only="$BUILDS/debug/libtoy.so.1" extra="$BUILDS/libtoy.so.1"
    cp out/libtoy.so.1 before
    ln -s out link
    { adopt_one link/ && cmp before -; } <out/libtoy.so.1
    assert [ -L link ]
    assert [ ! -e out/extra ]
    assert_equal "$(litter)" ''
}

@test "files that were added to a layout stay through every refresh, and its own old ones go" {
    soflav adopt libs out only="$BUILDS/debug/libtoy.so.1" extra="$BUILDS/libtoy.so.1"
    mkdir -p out/mine/{empty,deep} out/.merged/old
    echo a >out/bin/tool && echo b >out/extra/$'odd\nname' && echo c >out/mine/deep/.soflav-files
    ln -s nowhere out/link
    chmod 510 out/mine
    added() { (cd out && find bin/tool extra/odd* link mine -printf '%p %M %l\n' -type f -printf '%i\n' | sort); }
    before=$(added)
    for _ in 1 2; do
        adopt_one out
        assert_equal "$(added)" "$before"
    done
    assert [ ! -e out/extra/libtoy.so.1 ]
    assert [ ! -e out/.merged ]
    assert_equal "$(litter)" ''
    chmod u+w out/mine
}

@test "an added file is never overwritten, and a layout with no list of its files is replaced whole" {
    adopt_one out
    two=(soflav adopt libs out only="$BUILDS/debug/libtoy.so.1" extra="$BUILDS/libtoy.so.1")
    echo mine >out/extra
    run -1 "${two[@]}"
    assert_output --partial 'out/extra was added, and would be overwritten'
    assert_equal "$(<out/extra)" mine
    rm out/.soflav-files
    "${two[@]}"
    assert [ -f out/extra/libtoy.so.1 ]
}

@test "what is not a layout is never replaced, and nor is an input" {
    mkdir mine && echo 'my relatives' >mine/family.ini && echo text >file
    for target in mine file; do
        run -1 adopt_one $target
        assert_output --partial 'exists and is not a layout'
    done
    assert_equal "$(cat mine/family.ini file | xargs)" 'my relatives text'
    adopt_one out
    run -1 soflav adopt libs out only=out/libtoy.so.1
    assert_output --partial 'would be lost'
}

@test "several adoptions at once leave one whole layout" {
    pids=()
    for _ in 1 2 3 4; do
        adopt_one out 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    run -0 soflav --layout out path only
    assert_equal "$(litter)" ''
}

@test "a killed adoption leaves no layout, and the next removes its litter" {
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nkill -KILL $PPID\n' >killer && chmod +x killer
    run -137 adopt_one out --cc ./killer
    assert [ ! -e out ]
    assert [ -n "$(litter)" ]
    adopt_one out
    assert_equal "$(litter)" ''
}

@test "a write that fails is reported, and the old layout stays" {
    adopt_one out
    cp -a out before
    head -c 300000 /dev/zero >big.h
    limited() (trap '' XFSZ && ulimit -f 200 && adopt_one out --headers big.h)
    run -1 limited
    assert_output --regexp 'cannot write .*: File too large'
    diff -r out before
    assert_equal "$(litter)" ''
}

@test "a directory that a search path cannot express is refused" {
    # shellcheck disable=SC2016
    for name in a:b 'a;b' '$LIB' '${x}' $'a\nb'; do
        run -1 adopt_one "$name"
        assert_output --partial 'cannot hold'
        assert [ ! -e "$name" ]
    done
}

@test "bad flavours are refused with the reason" {
    good=$BUILDS/libtoy.so.1
    cc -shared -fPIC "$TOY/client.c" -o libother.so
    refused() {
        run -1 soflav adopt libs out "${@:2}"
        assert_output --partial "$1"
        assert [ ! -e out ]
    }
    refused 'the loader searches' a="$good" tls="$good"
    refused 'cannot name a flavour' ../up="$good"
    refused "two flavours called 'thr'" thr="$good" THREADED="$good"
    refused 'missing.so' a=missing.so
    refused 'not a shared library' a="$good" b="$BUILD/bin/soflav"
    refused 'no function in common' a="$good" b=libother.so
    refused 'does not export the function absent' --witness absent a="$good"
    refused 'does not hold the fingerprint' --fingerprint absent a="$good"
    refused 'needs a C compiler' --cc no-such-compiler a="$good"
}
