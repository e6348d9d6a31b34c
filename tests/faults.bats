#!/usr/bin/env bats
# The commands that write, when they are killed, the disk is full, patchelf is broken or another
# runs beside them. `make test-faults` is the long run.
# shellcheck disable=SC2016,SC2153,SC2154

load common
load faults
load toy

MADE=$BATS_FILE_TMPDIR
unset CC

setup_file() {
    cd "$MADE" || return
    toy_family
    "$LAYOUT/bin/cc" -shared -fPIC "$TOY/client.c" -ltoy -o libclient.so
    "$LAYOUT/bin/cc" "$TOY/main.c" -L. -lclient -Wl,-rpath,"$PWD",--flavour=thr -o app
    # lld leaves no spare dynamic entries, so these need patchelf to gain one.
    cc -shared -fPIC -fuse-ld=lld "$TOY/client.c" -o tight.so
    cc -shared -fPIC -fuse-ld=lld -DFLAVOUR=thr "$TOY/toy.c" -o libtight.so.1
    cc -shared -fPIC -fuse-ld=lld "$TOY/client.c" "$LAYOUT/libtoy.so.1" -o libbare.so
    cc "$TOY/main.c" -L. -lbare "-Wl,--disable-new-dtags,-rpath,$PWD:$LAYOUT" -o bare
    soflav module new sum
}

adopt=(soflav adopt libs work/rts "vanilla=$MADE/builds/libtoy.so.1")
thr=thr=$MADE/builds/libtoy_thr.so.1
debug=debug=$MADE/builds/debug/libtoy.so.1
module=(soflav module build "$MADE/sum.c" -o work/sum.so)

@test "adopt libs leaves the old layout or the new one after a kill or a full disk" {
    "${adopt[@]}" "$debug"
    mkdir work/rts/mine && echo mine >work/rts/mine/notes
    survives_faults "${adopt[@]}" "$thr"
    assert [ -f work/rts/mine/notes ]
}

@test "retarget leaves the old file or the new one after a kill or a full disk" {
    cp "$MADE/app" work
    survives_faults soflav retarget debug work/app
}

@test "so does a retarget that needs patchelf" {
    cp "$MADE/tight.so" work
    survives_faults soflav --layout "$LAYOUT" retarget thr work/tight.so
}

@test "the trial link of a killed retarget --order goes with the next run" {
    "$LAYOUT/bin/cc" "$TOY/main.c" -L"$MADE" -lclient -Wl,--flavour=thr -o work/app
    patchelf --set-rpath "$LAYOUT/thr:/absent:$MADE" work/app
    learn soflav retarget --order thr work/app
    survives_full_disk '/^link(at)?$:when=1' soflav retarget --order thr work/app
    disturb fsync:when=1 signal=KILL soflav retarget --order thr work/app
    assert [ -f work/.soflav-stage-*.trial ]
    in_work soflav retarget --order thr work/app
    is "$(state)" "$NEW"
}

@test "bundle leaves the old bundle or the new one after a kill or a full disk" {
    soflav bundle -o work/out "$MADE/libclient.so"
    survives_faults soflav bundle -o work/out "$MADE/app"
}

@test "bundle --fuse leaves nothing or a whole bundle after a kill or a full disk" {
    survives_faults soflav bundle --fuse -o work/out "$MADE/app"
}

@test "module build leaves the old module or the new one after a kill or a full disk" {
    "${module[@]}" -O0
    survives_faults "${module[@]}"
}

@test "adopt ghc leaves no litter when it is killed while it asks GHC" {
    script tools/ghc '[[ $* != *+RTS* ]] || kill -KILL $PPID; exec ghc "$@"'
    run -137 in_work soflav adopt ghc work/rts --ghc tools/ghc
    assert_equal "$(find work -type f)" ''
}

@test "the temporary files of a compiler that is killed with adopt go with the next run" {
    survives_compiler "${adopt[@]}" "$thr"
}

@test "the temporary files of a compiler that is killed with module build go with the next run" {
    survives_compiler "${module[@]}"
}

@test "adopt changes nothing if a child dies or writes a short file, or the disk really fills" {
    "${adopt[@]}"
    learn "${adopt[@]}" thr="$MADE/libtight.so.1"
    survives_children 'cc1 as ld patchelf' "${adopt[@]}" thr="$MADE/libtight.so.1"
    survives_small_disk "${adopt[@]}" thr="$MADE/libtight.so.1"
}

@test "nor does retarget" {
    cp "$MADE/tight.so" work
    learn soflav --layout "$LAYOUT" retarget thr work/tight.so
    survives_children patchelf soflav --layout "$LAYOUT" retarget thr work/tight.so
    survives_small_disk soflav --layout "$LAYOUT" retarget thr work/tight.so
}

@test "nor does bundle" {
    soflav bundle -o work/out "$MADE/app"
    learn soflav bundle -o work/out "$MADE/bare"
    survives_children patchelf soflav bundle -o work/out "$MADE/bare"
    survives_small_disk soflav bundle -o work/out "$MADE/bare"
}

@test "nor does bundle --fuse" {
    learn soflav bundle --fuse -o work/out "$MADE/app"
    survives_children 'cc1 as ld' soflav bundle --fuse -o work/out "$MADE/app"
    survives_small_disk soflav bundle --fuse -o work/out "$MADE/app"
}

@test "nor does module build" {
    "${module[@]}" -O0
    learn "${module[@]}"
    survives_children 'cc1 as ld' "${module[@]}"
    survives_small_disk "${module[@]}"
}

@test "where directories cannot be exchanged, a layout that was set aside comes back" {
    "${adopt[@]}" "$debug"
    echo mine >work/rts/notes
    survives_two_renames work/rts "${adopt[@]}"
}

@test "so does a bundle, also behind a link" {
    soflav bundle -o work/far/out "$MADE/libclient.so"
    ln -s far/out work/link
    survives_two_renames work/far/out soflav bundle -o work/link "$MADE/app"
}

@test "while a layout is set aside, programs and commands that need it fail and say so" {
    "${adopt[@]}" "$thr"
    work/rts/bin/cc "$TOY/main.c" "$TOY/client.c" -ltoy -Wl,--flavour=thr -o app
    learn "${adopt[@]}"
    restore
    without_exchange signal=KILL "$(second_step)" "${adopt[@]}"
    run -127 ./app
    assert_output --partial 'libtoy.so.1: cannot open shared object file'
    run -1 soflav --layout work/rts list
    assert_output --partial 'work/rts is not a layout'
}

@test "a bundle that is committed between another's two renames is replaced in its turn" {
    soflav bundle -o work/out "$MADE/libclient.so"
    learn soflav bundle -o work/out "$MADE/app"
    restore
    # The signal stops it once the old one is aside.
    {
        without_exchange signal=STOP $(($(second_step) - 1)) \
            bash -c 'echo $$ >pid; exec "$@"' - soflav bundle -o work/out "$MADE/app"
        exit "$status"
    } &
    timeout 60 bash -c 'until grep -qs "stopped by" disturbed; do sleep 0.02; done'
    run soflav bundle -o work/out "$MADE/bare"
    kill -CONT "$(<pid)"
    wait $!
    assert_success
    is "$(state)" "$NEW"
}

@test "no temporary file has a predictable name" {
    cp "$MADE/app" "$MADE/tight.so" work
    cp -a work old
    printf '%s\n' 'int one = 1;' 'one + 1' >input
    makes_no_name_twice "${adopt[@]}" "$thr"
    makes_no_name_twice soflav --layout "$LAYOUT" retarget --order thr work/app work/tight.so
    makes_no_name_twice soflav bundle --fuse -o work/out work/app
    makes_no_name_twice "${module[@]}"
    makes_no_name_twice soflav repl
}

@test "nor has one of a link that needs a response file" {
    "${adopt[@]}" "$thr"
    yes -- "-rpath-link /$(printf 'x%.0s' {1..2000})" | head -n 1100 >input
    cp -a work old
    makes_no_name_twice work/rts/bin/cc "$TOY/main.c" "$TOY/client.c" -ltoy \
        -Wl,--flavour=thr,@input -o work/app
}

@test "adopt changes nothing if patchelf is missing, fails or writes rubbish" {
    "${adopt[@]}"
    survives_patchelf "${adopt[@]}" thr="$MADE/libtight.so.1"
}

@test "retarget changes nothing if patchelf is missing, fails or writes rubbish" {
    cp "$MADE/tight.so" work
    survives_patchelf soflav --layout "$LAYOUT" retarget thr work/tight.so
}

@test "bundle changes nothing if patchelf is missing, fails or writes rubbish" {
    soflav bundle -o work/out "$MADE/app"
    survives_patchelf soflav bundle -o work/out "$MADE/bare"
}

@test "of two adopts at once, both succeed and one layout stays" {
    survives_rival "${adopt[@]}" "$thr" -- "${adopt[@]}" "$debug" "$thr"
}

@test "of two retargets at once, both succeed and one file stays" {
    cp "$MADE/app" work
    survives_rival soflav retarget debug work/app -- soflav retarget vanilla work/app
}

@test "of two bundles at once, both succeed and one stays" {
    soflav bundle -o work/out "$MADE/libclient.so"
    echo mine >work/out/lib/notes
    survives_rival soflav bundle -o work/out "$MADE/app" -- \
        soflav bundle --fuse -o work/out "$MADE/app"
    assert [ -f work/out/lib/notes ]
}

@test "of two module builds at once, both succeed and one module stays" {
    survives_rival "${module[@]}" -- "${module[@]}" -O0
}

@test "a read-only directory in a replaced layout does not stay behind as litter" {
    "${adopt[@]}" "$thr"
    chmod a-w work/rts/thr
    "${adopt[@]}" "$thr"
    is "$(state)" "$(state_without_litter)"
}

@test "a running program keeps its runtime through a refresh of its layout and a retarget" {
    "${adopt[@]}" "$thr"
    work/rts/bin/cc -xc - -ltoy -Wl,--flavour=thr,-z,lazy -o waiter <<<'#include <stdio.h>
        const char *toy_flavour(void);
        int main(void) { puts("up"); fflush(stdout); getchar(); puts(toy_flavour()); }'
    mkfifo in out
    ./waiter <in >out &
    local waiter=$! to from
    exec {to}>in {from}<out
    read -r -u "$from"
    "${adopt[@]}" "thr=${debug#*=}"
    assert_equal "$(./waiter </dev/null | xargs)" 'up debug'
    soflav retarget vanilla waiter
    exec {to}>&-
    assert_equal "$(cat <&"$from")" thr
    wait "$waiter"
}

@test "a layout or bundle of a newer format is neither used nor replaced" {
    "${adopt[@]}"
    soflav bundle -o work/out "$MADE/app"
    cp "$MADE/app" work
    sed -i 's/^format = 1$/format = 12/' work/rts/family.ini work/out/bundle.ini
    local old command
    old=$(state)
    for command in "adopt libs work/rts $thr" 'adopt ghc work/rts' 'bundle -o work/out work/app' \
        '--layout work/rts '{list,'retarget vanilla work/app','bundle -o work/new work/app'}; do
        read -ra words <<<"$command"
        run -1 soflav "${words[@]}"
        assert_output --regexp 'format.*newer soflav'
        is "$(state)" "$old"
    done
}
