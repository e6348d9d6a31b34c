#!/usr/bin/env bats
# The bundled runtime, linked with plain cc and switched with LD_LIBRARY_PATH.

load common

SONAME=libHSrts-1.0.so

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for program in scenes misuse; do
        cc -g -pthread -I"$ROOT/rts/include" "$FIXTURES/rts/$program.c" \
            "$BUILD/rts/vanilla/$SONAME" -o $program
    done
    cc "$FIXTURES/rts/reload.c" -o reload
}

# on FLAVOUR PROGRAM ARGS
on() {
    LD_LIBRARY_PATH=$BUILD/rts/$1 "$BATS_FILE_TMPDIR/$2" "${@:3}"
}

# count PATTERN LOG: how many of the log's events match.
count() {
    ghc-events show "$2" | sed '1,/^Events:/d' | grep -c -- "$1"
}

# caught MISTAKE TEXT: both debug flavours abort with TEXT.
caught() {
    ulimit -c 0
    for flavour in debug thr_debug; do
        run -134 on $flavour misuse "$1"
        assert_output --partial "$2"
    done
}

@test "every flavour exports exactly the ABI list, as functions, under one SONAME" {
    expected=$(sed -n 's/^HSRTS_ABI([0-9]*, \([a-z_]*\),.*/T hsrts_\1/p' "$ROOT/rts/abi.def" | sort)
    assert_equal "$(grep -oP '^\w(?!ypedef).*\bhsrts_\w+(?=\()' "$ROOT/rts/include/hsrts.h" |
        sed 's/.*hsrts_/T hsrts_/' | sort)" "$expected"
    for flavour in "${FLAVOURS[@]}"; do
        library=$BUILD/rts/$flavour/$SONAME
        assert_equal "$(nm -D --defined-only "$library" | cut -d' ' -f2- | sort)" "$expected"
        assert_equal "$(dynamic SONAME "$library")" $SONAME
    done
}

@test "every flavour is nodelete, with no executable stack and no static TLS" {
    for flavour in "${FLAVOURS[@]}"; do
        run -0 readelf -dlrW "$BUILD/rts/$flavour/$SONAME"
        assert_output --partial NODELETE
        assert_line --regexp 'GNU_STACK.* RW +0x'
        refute_output --regexp 'STATIC_TLS|_TPOFF|TPREL'
    done
}

@test "load, unload, load prints nothing, keeps the runtime mapped and leaves signals alone" {
    for flavour in "${FLAVOURS[@]}"; do
        run -0 "$BATS_FILE_TMPDIR/reload" "$BUILD/rts/$flavour/$SONAME"
        assert_output ''
    done
}

@test "a restarted runtime keeps its earlier log" {
    HSRTS='-N3 -l' run -0 "$BATS_FILE_TMPDIR/reload" "$BUILD/rts/thr_l/$SONAME"
    assert_output ''
    assert_equal "$(count ': loaded$' reload.eventlog) $(count ': loaded$' reload-2.eventlog)" '1 1'
}

@test "--info names the flavour" {
    for flavour in "${FLAVOURS[@]}"; do
        run -0 on "$flavour" scenes +RTS --info
        assert_line " ,(\"Flavour\", \"$flavour\")"
        assert_line " ,(\"RTS way\", \"rts_${flavour/vanilla/v}\")"
    done
}

@test "-? lists the flags and marks those the flavour lacks" {
    run -0 on thr scenes +RTS '-?'
    assert_line --regexp '^  -l.*needs another flavour'
    assert_line --regexp '^  -N.*CPU$'
}

@test "the command line overrides HSRTS and the program sees only its own arguments" {
    HSRTS=-N2 run -0 on thr scenes arguments a
    assert_output '[a] thr 2'
    HSRTS=-N2 run -0 on thr scenes arguments a +RTS -N3 -RTS b --RTS +RTS
    assert_output '[a][b][+RTS] thr 3'
}

@test "a flag the flavour lacks is an error that names the nearest flavour with it" {
    while read -r flavour flag other; do
        run -1 on "$flavour" scenes fib +RTS "$flag"
        assert_output --regexp "flag $flag: unsupported: the $flavour .* use the $other flavour"
    done <<<'vanilla -N2 thr
        l -N thr_l
        debug -N2 thr_debug
        vanilla -l l
        thr -olx thr_l
        l -DS debug
        thr -Ds thr_debug'
    HSRTS=-N2 run -1 on vanilla scenes fib
    assert_output --partial 'HSRTS: flag -N2: unsupported'
}

@test "a call the flavour lacks answers unsupported and names the flavour with it" {
    run -0 on thr scenes writer
    assert_output --regexp '^unsupported: .* use the thr_l flavour'
}

@test "init and exit nest, and hooks run at the last exit, latest first" {
    run -0 on vanilla scenes nest
    assert_output $'inner exit\nsecond hook\nfirst hook'
}

@test "-s counts tasks, on standard error or in a file" {
    run -0 on vanilla scenes fib +RTS -s
    assert_line '  Tasks    986 (0 stolen)'
    run -0 on thr scenes threads +RTS -N2 -ssummary
    assert_output 2
    grep -q 'Tasks    63 ([1-9][0-9]* stolen)' summary
}

@test "tasks run on -N distinct threads when threaded, and in line elsewhere" {
    for flavour in "${FLAVOURS[@]}"; do
        assert_equal "$(on "$flavour" scenes threads)" 1
        [[ $flavour != thr* ]] || assert_equal "$(on "$flavour" scenes threads +RTS -N5)" 5
    done
}

@test "a bare -N respects affinity" {
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    LD_LIBRARY_PATH=$BUILD/rts/thr run -0 taskset -c "$cpu" "$BATS_FILE_TMPDIR/scenes" arguments +RTS -N
    assert_output ' thr 1'
}

@test "idle workers sleep" {
    assert_equal "$(on thr scenes idle +RTS -N4)" asleep
}

@test "every flavour computes the same results" {
    expected="610 20000 $(on vanilla scenes loop)"
    for flavour in "${FLAVOURS[@]}"; do
        flags=()
        [[ $flavour != thr* ]] || flags=(+RTS -N3)
        assert_equal "$(for scene in fib wide loop; do
            on "$flavour" scenes $scene "${flags[@]}" 2>&1
        done | xargs)" "$expected"
    done
}

@test "a child of fork has its own workers and its own log" {
    run -0 on thr_l scenes fork +RTS -N3 -l
    assert_output $'3\nchild status 0'
    child=(scenes.[0-9]*.eventlog)
    assert_equal "$(count 'before fork' scenes.eventlog) $(count 'in child' scenes.eventlog)" '1 0'
    assert_equal "$(count 'before fork' "${child[0]}") $(count 'in child' "${child[0]}")" '0 1'
}

@test "debug catches each misuse of the heap" {
    caught overrun 'heap overrun at offset 10: block of 10 bytes'
    caught underrun 'heap underrun at offset -1'
    caught double-free 'double free'
    caught realloc-freed 'realloc after free'
    caught foreign 'foreign pointer'
    caught write-freed 'write after free at offset 3'
    refute_output --partial 'found at'
    caught write-freed-early 'write after free at offset 3'
    assert_output --partial 'found at'
}

@test "debug catches each misuse of the API" {
    caught second-join 'second join'
    caught never-spawned 'never spawned'
    caught other-joins "another thread's task"
    caught unjoined '1 task never joined'
    caught extra-exit 'without a matching hsrts_init'
    run -134 on debug misuse second-thread
    assert_output --regexp 'second thread entered.*use the thr_debug flavour'
    run -0 on thr_debug misuse second-thread
}

@test "a leak is reported with its module and line, by debug alone" {
    run -0 on debug misuse leak
    assert_output --partial '10 bytes leaked in 1 block'
    [[ $output =~ allocated\ at\ (.*/misuse)\+(0x[0-9a-f]+) ]]
    place=$(addr2line -e "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}")
    assert_equal "${place##*:}" "$(sed -n '/the allocation site/=' "$FIXTURES/rts/misuse.c")"
    assert_equal "$(on vanilla misuse leak 2>&1)$(on debug misuse none 2>&1)" ''
}

@test "-DS finds damage at the next call, and -Ds prints tasks" {
    ulimit -c 0
    run -134 on debug misuse write-freed +RTS -DS
    assert_output --partial 'found at'
    run -0 on debug misuse none +RTS -Ds
    assert_output --regexp 'task 1 spawned at .*task 1 finished'
}

@test "ghc-events reads messages, markers and the process, even with text that is not UTF-8" {
    on l scenes say héllo $'bad\xff\xc3' +RTS -l -ol 'my log'
    LC_ALL=C.UTF-8 run -0 ghc-events show 'my log'
    assert_line --regexp 'cap 0: héllo$'
    assert_line --regexp 'cap 0: bad\?\?$'
    assert_line --regexp 'marker: the end$'
    assert_line --regexp 'RTS version "hsrts-1.0 l"'
    assert_line --regexp 'args: .*"say"'
    assert_line --partial 'wall clock time'
}

@test "a message is cut at 65535 bytes" {
    on l scenes say "$(printf '%070000d' 0)" +RTS -l
    assert_equal "$(ghc-events show scenes.eventlog | sed -n 's/.*cap 0: 0/0/p' | wc -c)" 65536
}

@test "no event is lost when host threads log, spawn and flush at once" {
    run -0 on thr_debug scenes hosts +RTS -N3 -l
    assert_output $'610\n610\n610\n610'
    ghc-events show scenes.eventlog >text
    assert_equal "$(grep -c 'from a host thread' text)" 12000
    assert_equal "$(grep -c 'creating thread' text) $(grep -c 'thread finished' text)" '3944 3944'
    run -0 ghc-events validate threads scenes.eventlog
    assert_line --index 0 --regexp '^Valid event ?log'
}

@test "there is no log without -l, and its classes choose the events" {
    on l scenes say hello
    assert [ ! -e scenes.eventlog ]
    on l scenes fib +RTS -l-au
    assert_equal "$(count 'creating thread' scenes.eventlog)" 0
    on l scenes say hello +RTS -l-u
    assert_equal "$(count ': hello' scenes.eventlog)" 0
}

@test "the log is readable after a crash that follows a flush, and after a plain exit" {
    run -9 on l scenes crash +RTS -l
    assert_equal "$(count ': flushed' scenes.eventlog)" 1
    on l scenes quit +RTS -l
    assert_equal "$(count ': last words' scenes.eventlog)" 1
}

@test "the host's writer gets the events between start and stop" {
    on l scenes writer >log
    assert_equal "$(count 'to the host' log) $(count ': too ' log)" '1 0'
}

@test "a log that cannot be opened is an error; a full disk is reported once" {
    run -1 on l scenes fib +RTS -l -olmissing/log
    assert_output --partial 'missing/log: No such file'
    run -0 on l scenes wide +RTS -l -ol/dev/full
    assert_equal "${#lines[@]}" 2
    assert_line --index 0 --partial 'No space left'
    assert_line --index 1 20000
}
