#!/usr/bin/env bats
# How the wrapper behaves as a program: arguments in, arguments out, failures.
# shellcheck disable=SC2016,SC2030,SC2031

load common
load link

ODD=("it's" 'say "hi"' 'a b' 'back\slash' '$ORIGIN/x' '' $'new\nline')

@test "a link that does not involve the runtime reaches the linker byte for byte" {
    echo '-lm @more' >flags
    for line in '-o app a.o -lm --disable-new-dtags' '-static a.o -lHSrts' '-r a.o -lHSrts' \
        '-static -pie --no-dynamic-linker a.o -lHSrts' '--version' '-lHSrts --version' \
        'a.o @flags' '-o -lHSrts a.o' 'a.o -soname libHSrts-1.0.so' 'a.o -lHSrts -rpath'; do
        read -ra words <<<"$line"
        recorded "${ODD[@]}" "${words[@]}"
        assert_seen "${ODD[@]}" "${words[@]}"
    done
}

@test "queries and partial links drop --flavour" {
    recorded --flavour=thr --version
    assert_seen --version
    recorded -v --flavour thr
    assert_seen -v
    soflav cc -r "$PARTS/foo.o" -Wl,--flavour=thr -o part.o
    nm part.o | grep -q 'U hsrts_flavour'
}

@test "odd arguments arrive intact, given directly or in a response file" {
    expected=(--enable-new-dtags -rpath "$BUNDLED/thr" --push-state -Bdynamic --no-as-needed
        "$BUNDLED/thr/$SONAME" --pop-state "${ODD[@]}" -o /dev/null)
    recorded --flavour=thr "${ODD[@]}" -o /dev/null
    assert_seen "${expected[@]}"
    printf '%s\r\n' '--flavour=thr' "it\\'s 'say \"hi\"'" '"a b" back\\slash $ORIGIN/x ""' \
        $'"new\nline"' >flags
    recorded @flags -o /dev/null
    assert_seen "${expected[@]}"
}

@test "nested response files give the same output as the arguments spelled out" {
    echo "-shared -lHSrts @b" >a
    echo "'$PARTS/foo.o' -o nested.so" >b
    for linker in "${LINKERS[@]}"; do
        "$BUNDLED/bin/ld.$linker" @a
        runs_on vanilla "$PARTS/host" ./nested.so
        mv nested.so first.so
        "$BUNDLED/bin/ld.$linker" -shared -lHSrts "$PARTS/foo.o" -o nested.so
        cmp first.so nested.so
    done
}

@test "a response file past ARG_MAX links with every linker, and keeps odd text" {
    padding=$(printf 'x%.0s' {1..2000})
    yes -- "-rpath-link /$padding" | head -n $(($(getconf ARG_MAX) / 2000 + 1)) >flags
    cat >>flags <<'END'
--flavour=thr -rpath "/it's a \"q\" \\ $ORIGIN"
END
    for linker in "${LINKERS[@]}"; do
        link_app "-fuse-ld=$linker" -Wl,@flags
        runs_on thr ./app
        assert_equal "$(dynamic RUNPATH app)" "$BUNDLED/thr:$PARTS:/it's a \"q\" \\ \$ORIGIN"
    done
}

# like_real LINKER ARGUMENT...: the wrapper reads the line as that linker does, and sees the runtime.
like_real() {
    local line=(-shared "$PARTS/foo.o" "-L$BUNDLED" "${@:2}")
    "ld.$1" "${line[@]}" -o real.so
    "$BUNDLED/bin/ld.$1" "${line[@]}" -o lib.so
    assert_equal "$(dynamic NEEDED real.so)" "$SONAME"
    assert_equal "$(dynamic RUNPATH lib.so)" "$BUNDLED/.:$(dynamic RUNPATH real.so)"
}

@test "a byte order mark and blank files change nothing, and UTF-16 or a NUL is refused" {
    printf '\xef\xbb\xbf--flavour=thr\r\n@blank\r\n' >marked
    printf ' \r\n' >blank
    iconv -f UTF-8 -t UTF-16 <<<--flavour=thr >wide
    printf -- '-lHSrts \0 --flavour=thr' >with-nul
    for linker in "${LINKERS[@]}"; do
        link=("$BUNDLED/bin/ld.$linker" -shared "$PARTS/foo.o" -o lib.so)
        "${link[@]}" @marked
        runs_on thr "$PARTS/host" ./lib.so
        for file in wide with-nul; do
            run -1 "${link[@]}" @$file
            assert_output --partial "$file is UTF-16, or is not text"
        done
    done
}

@test "each linker's own quoting holds in a response file" {
    cat >flags <<'END'
-rpath /it's\a -rpath "/b ""c"" \\\"d\\" -rpath /e\\"f g"\\ -lHSrts
END
    like_real lld --rsp-quoting=windows @flags
    like_real lld @flags --rsp-quoting posix --rsp-quoting windows
    cat >flags <<'END'
-rpath /it's\ a -rpath '/b\'c'-lHSrts
END
    like_real mold @flags
    cat >flags <<'END'
-rpath /a'b\'c "'d\ e -rpath "/\f" -lHSrts
END
    like_real lld --rsp-quoting=windows @flags --rsp-quoting=posix
}

@test "a response file that is a pipe reaches the linker, whether or not it names the runtime" {
    for linker in "${LINKERS[@]}"; do
        "$BUNDLED/bin/ld.$linker" -shared "$PARTS/foo.o" @<(echo -lHSrts -o "$linker.so")
        runs_on vanilla "$PARTS/host" "./$linker.so"
        "$BUNDLED/bin/ld.$linker" -shared "$PARTS/foo.o" @<(echo -soname "$linker" -o other.so)
        assert_equal "$(dynamic SONAME other.so)" "$linker"
    done
}

@test "twice the -L and -l options take at most twice the system calls" {
    mkdir dir{1..400}
    for count in 200 400; do
        mapfile -t words < <(seq -f -Ldir%g $count && seq -f -lname%g $count)
        SOFLAV_LD=/bin/true strace -o "calls$count" "$BUNDLED/bin/ld" --soflav-dry-run \
            "${words[@]}" -lHSrts | grep -q 'role: executable'
    done
    assert [ "$(wc -l <calls400)" -le $((2 * $(wc -l <calls200))) ]
}

@test "a hundred thousand each of -L and -l take no time that grows with their product" {
    { seq -f -Ldir%g 100000 && seq -f -lname%g 100000; } >flags
    (ulimit -t 5 && "$BUNDLED/bin/ld" --soflav-dry-run @flags -lHSrts >plan)
    grep -q 'role: executable' plan
}

@test "a response file that includes itself is an error" {
    echo @loop >loop
    for linker in "${LINKERS[@]}"; do
        run -1 "$BUNDLED/bin/ld.$linker" @loop
        assert_output --partial 'too many @-files'
    done
}

@test "an unknown flavour lists the known ones" {
    run -1 link_app -Wl,--flavour=fast
    assert_output --partial "unknown flavour 'fast'"
    for flavour in "${FLAVOURS[@]}"; do assert_output --partial "$flavour"; done
    assert [ ! -e app ]
}

@test "without the wrapper, --flavour fails the link" {
    run ! cc "$PARTS/main.o" "${FOO[@]}" -Wl,--flavour=thr -o app
}

@test "a dry run prints the plan and links nothing" {
    run -0 link_app -Wl,--flavour=threaded,--soflav-dry-run
    assert_line 'role: executable'
    assert_line 'flavour: thr'
    assert [ ! -e app ]
    eval "$("$BUNDLED/bin/ld" --soflav-dry-run -shared "$PARTS/foo.o" --flavour=l -o 'a b.so' |
        sed -n 's/^command: //p')"
    runs_on l "$PARTS/host" './a b.so'
}

@test "an output that records another flavour fails the link and is removed" {
    fake_linker "exec ld.bfd -rpath '$BUNDLED' \"\$@\""
    run -1 link_app -Wl,--flavour=thr
    assert_output --partial 'does not record flavour thr: its RUNPATH'
    assert [ ! -e app ]

    fake_linker 'exec ld.bfd "$@" --disable-new-dtags'
    run -1 link_app -Wl,--flavour=thr
    assert_output --partial DT_RPATH
    assert [ ! -e app ]

    fake_linker 'exec ld.bfd "${@/#--no-as-needed/--as-needed}"'
    run -1 soflav cc "$PARTS/host.o" -Wl,--flavour=thr -o app
    assert_output --partial "no NEEDED entry for $SONAME"
    assert [ ! -e app ]
}

@test "the linker's status, output and messages pass through" {
    fake_linker 'echo out; echo err >&2; exit 42'
    run -42 --separate-stderr "$BUNDLED/bin/ld" a.o -lHSrts
    assert_output out
    # shellcheck disable=SC2154
    assert_equal "$stderr" err
}

@test "the wrapper dies of the signal that killed the linker" {
    fake_linker 'kill -USR1 $$'
    run -0 python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
        "$BUNDLED/bin/ld" a.o -lHSrts
    assert_output "-$(kill -l USR1)"
}

@test "a signal to the wrapper reaches the linker" {
    fake_linker 'trap "exit 7" TERM; kill -TERM $PPID; for _ in {1..100}; do sleep 0.05; done'
    run -7 "$BUNDLED/bin/ld" a.o -lHSrts
}

@test "the wrapper never calls itself, whatever is on PATH" {
    cp -a "$BUNDLED" other
    PATH=$BUNDLED/bin:$PWD/other/bin:$PATH cc "$PARTS/main.o" "${FOO[@]}" -Wl,--flavour=thr -o app
    runs_on thr ./app
    run -1 env "PATH=$BUNDLED/bin" ld a.o
    assert_output --partial "cannot find a program 'ld' other than"
    fake_linker "exec '$BUNDLED/bin/ld' \"\$@\""
    run -1 "$BUNDLED/bin/ld" a.o
    assert_output --partial 'keeps calling'
}

@test "a file that the linker did not write is never removed" {
    echo precious >a.out
    fake_linker 'touch elsewhere'
    run -1 soflav cc "$PARTS/main.o" "${FOO[@]}" -Wl,--flavour=thr
    assert_output --partial 'name the output with -o'
    assert_equal "$(<a.out)" precious
}
