#!/usr/bin/env bats
# The eventlog as ghc-events reads it. Its exit status proves nothing, so its text is checked.

load common

setup_file() {
    cc -O2 -pthread -I"$ROOT" -I"$ROOT/rts/include" "$FIXTURES/rts/eventlog.c" \
        "$BUILD/rts/thr_l/libHSrts-1.0.so" "-Wl,-rpath,$BUILD/rts/thr_l" -o "$BATS_FILE_TMPDIR/app"
    PATH=$BATS_FILE_TMPDIR:$PATH
}

# events [LOG]: in order of time.
events() {
    ghc-events show "${1:-app.eventlog}" | sed '1,/^Events:/d'
}

# tasks_valid LOG COUNT
tasks_valid() {
    run -0 ghc-events validate threads "$1"
    assert_line --index 0 --regexp '^Valid event ?log'
    assert_equal "$(events "$1" | grep -c 'thread finished')" "$2"
}

@test "events that follow each other on different threads have times in that order" {
    app turns +RTS -l
    events >text
    assert_equal "$(sed -n 's/.*: turn //p' text | cksum)" "$(seq 0 3999 | cksum)"
    assert_equal "$(grep -c 'created cap [01]$' text)" 2
}

@test "times follow the monotonic clock to 20 microseconds, busy or asleep" {
    app clock +RTS -l
    # One offset between the two clocks must put every event between its two readings.
    events | awk '$4 == "clock" {
        if (!count++ || $1 - $5 < most) most = $1 - $5
        if (count == 2 || (count > 2 && last - $5 > least)) least = last - $5
        last = $1 + 0
    } END { print count, (least - most < 20000 ? "agree" : least - most) }' >verdict
    assert_equal "$(<verdict)" '3000 agree'
}

@test "the log gives the wall-clock time and the arguments" {
    before=$(date +%s)
    app say 'two words' +RTS -l
    run -0 events
    assert_line --partial '"say","two words"'
    [[ $output =~ wall\ clock\ time\ ([0-9]+)s ]]
    ((before <= BASH_REMATCH[1] && BASH_REMATCH[1] <= $(date +%s)))
}

@test "nested tasks are valid threads, in a parent and in its child" {
    app tree +RTS -N3 -l
    tasks_valid app.eventlog 510
    app fork +RTS -N2 -l -olboth.eventlog
    tasks_valid both.eventlog 30
    tasks_valid both.[0-9]*.eventlog 30
}

@test "a task that began before the log did is left out of it" {
    app fork-in-task +RTS -l
    tasks_valid app.eventlog 31
    tasks_valid app.[0-9]*.eventlog 30
}

@test "a byte that is not UTF-8 is replaced wherever it is in a message" {
    good=abcdefghijklmnopqrs texts=() expected=()
    for at in {0..19}; do
        texts+=("${good:0:at}" "${good:0:at}"$'\xff'"${good:at}")
        expected+=("${good:0:at}" "${good:0:at}?${good:at}")
    done
    app say "${texts[@]}" +RTS -l
    assert_equal "$(events | sed -n 's/^[0-9]*: cap 0: //p')" "$(printf '%s\n' "${expected[@]}")"
}

@test "a full buffer survives a crash with no call to flush" {
    run -137 app crash +RTS -l
    count=$(events | grep -c 'sixteen bytes ok$')
    ((count > 50000 - 1024 * 1024 / 28))
}

@test "a file that reaches its size limit is reported once and stays readable" {
    run -0 bash -c 'ulimit -f 64; app flood +RTS -l'
    assert_equal "${#lines[@]}" 2
    assert_line --partial 'app.eventlog: File too large'
    assert_line alive
    (($(events | grep -c 'sixteen bytes ok$') > 2000))
}

@test "a pipe whose reader has gone ends the log, not the program" {
    mkfifo pipe
    head -c 1 pipe >/dev/null &
    run -0 env --default-signal=PIPE app flood +RTS -l -olpipe
    assert_equal "${#lines[@]}" 2
    assert_line --partial 'pipe: Broken pipe'
    assert_line alive
}

@test "a writer that fails is reported once and not called again" {
    run -0 app refuse
    assert_equal "${#lines[@]}" 2
    assert_line --partial "the host's writer: No space left"
    assert_line '2 calls, tracing 0'
}
