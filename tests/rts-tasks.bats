#!/usr/bin/env bats
# The bundled runtime's scheduler at its limits, and the cgroup quotas behind a bare -N.

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cc -pthread -I"$ROOT/rts/include" "$FIXTURES/rts/tasks.c" \
        "$BUILD/rts/vanilla/libHSrts-1.0.so" -o tasks
    cc -D_GNU_SOURCE -I"$ROOT" "$FIXTURES/rts/quota.c" "$ROOT/rts/cpus.c" -o quota
}

# scene FLAVOUR NAME [WORKERS]
scene() {
    local flags=
    [[ $1 != thr* ]] || flags=-N${3:-3}
    ulimit -c 0
    HSRTS=$flags LD_LIBRARY_PATH=$BUILD/rts/$1 timeout 20 "$BATS_FILE_TMPDIR/tasks" "$2"
}

# v1_quota DIRECTORY MICROSECONDS
v1_quota() {
    mkdir -p "$1"
    echo "$2" >"$1/cpu.cfs_quota_us"
    echo 100000 >"$1/cpu.cfs_period_us"
}

@test "tasks nest ten thousand deep in every flavour" {
    for flavour in "${FLAVOURS[@]}"; do
        assert_equal "$(scene "$flavour" deep)" 10007
    done
}

@test "host threads overflow their deques and join in any order, and each task runs once" {
    for flavour in vanilla thr thr_debug; do
        run -0 scene $flavour scatter
        assert_output $'10007\n10007\n10007\n10007'
    done
}

@test "a join that waits for a thief sleeps, as do the other workers" {
    assert_equal "$(scene thr wait 4)" asleep
}

@test "a child of fork joins the tasks that were waiting, and aborts on one that was running" {
    run -0 scene thr fork-busy 2
    assert_line --index 0 'joined the waiting task and 1 new'
    assert_line --index 1 --partial 'running on another thread at fork'
    assert_line --index 2 'child Aborted'
}

@test "a child forked on a worker has the host's signal mask, and aborts if its task returns" {
    run -0 scene thr fork-inside 2
    assert_line --index 0 'SIGTERM open'
    assert_line --index 1 --partial 'end the child with exec or _exit'
    assert_line --index 2 'child Aborted'
}

@test "the lowest cgroup v1 quota above the process counts, under the cpu controller alone" {
    printf '%s\n' 3:cpuset:/other 2:cpu,cpuacct:/a/b 0::/ >cgroup
    printf '%s\n' '1 0 0:1 / set rw - cgroup cgroup rw,cpuset' \
        '2 0 0:2 / my\040cpu rw shared:1 - cgroup cgroup rw,cpu,cpuacct' >mountinfo
    v1_quota set/a/b 100000
    v1_quota 'my cpu/other' 100000
    v1_quota 'my cpu/a/b' -1
    assert_equal "$("$BATS_FILE_TMPDIR/quota")" 64
    v1_quota 'my cpu/a' 250000
    assert_equal "$("$BATS_FILE_TMPDIR/quota")" 3
}

@test "a cgroup v2 quota is found where only part of the hierarchy is mounted" {
    echo 0::/box/job >cgroup
    printf '%s\n' '1 0 0:1 /bo wrong rw - cgroup2 none rw' \
        '2 0 0:1 /box v2 rw - cgroup2 none rw' >mountinfo
    mkdir -p v2/job wrong
    echo '100000 100000' >wrong/cpu.max
    echo 'max 100000' >v2/cpu.max
    echo '400000 100000' >v2/job/cpu.max
    assert_equal "$("$BATS_FILE_TMPDIR/quota")" 4
}
