# Faults for the commands that write. Each command is killed, and finds the disk full, at
# FAULT_POINTS of its writes, evenly spread, or at `all` of them. Everything that it may change is
# under work/, $TMPDIR included.
# shellcheck shell=bash disable=SC2016

WRITES='/^(open|openat|creat|close|p?write(v|64)?|sendfile(64)?|copy_file_range|ftruncate(64)?'
WRITES+='|fsync|(mkdir|symlink|link|unlink|rename|f?chmod|f?chown)(at2?)?|rmdir|(set|remove)xattr)$'

setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir -p work/tmp
}

in_work() {
    TMPDIR=$PWD/work/tmp "$@"
}

# state [TEST...]: every name, mode, link and content under work/, but for what find's TEST prunes.
state() {
    find work \( "${@:--false}" \) -prune -o -printf '%p %M %l\n' -type f -exec cksum {} + | sort
}

state_without_litter() {
    state -name '.soflav-stage-*'
}

restore() {
    rm -rf work && cp -a old work
}

# learn COMMAND...: an undisturbed run. Keeps the states around it, and its system calls.
learn() {
    cp -a work old
    OLD=$(state)
    in_work strace -o calls -e trace="$WRITES" "$@" >/dev/null
    NEW=$(state)
    [[ $OLD != "$NEW" && $NEW == "$(state_without_litter)" ]] || fail 'no change, or litter'
}

# points SKIPPED: the writes of that run, but for the calls that match, as strace selects them.
points() {
    awk -F'[()]' -v skipped="$1" -v wanted="${FAULT_POINTS:-4}" '
        { call = $1; nth = ++seen[call] }
        call ~ /^open/ { if (!/O_(WRONLY|RDWR)/) next; written[substr($NF, match($NF, /[0-9]/))] }
        call == "close" { if (!($2 in written)) next; delete written[$2] }
        call ~ /^[a-z]/ && call !~ skipped { all[count++] = call ":when=" nth }
        END {
            if (wanted == "all" || wanted > count) wanted = count
            for (i = 1; i <= wanted; i++) print all[int(i * count / wanted) - 1]
        }' calls
}

# disturb POINT FAULT COMMAND...: runs from the old state, and sets $status and $output.
disturb() {
    restore
    status=0
    output=$(in_work strace -o disturbed -e trace="${1%%:*}" -e inject="$1:$2" "${@:3}" 2>&1) ||
        status=$?
}

# is STATE EXPECTED...
is() {
    local expected
    for expected in "${@:2}"; do
        [[ $1 != "$expected" ]] || return 0
    done
    fail "$(diff <(echo "$expected") <(echo "$1"))"
}

survives_kill() {
    disturb "$1" signal=KILL "${@:2}"
    assert_equal "$status" 137
    is "$(state_without_litter)" "$OLD" "$NEW"
    in_work "${@:2}" >/dev/null
    is "$(state)" "$NEW"
}

survives_full_disk() {
    disturb "$1" error=ENOSPC "${@:2}"
    grep -q INJECTED disturbed
    if ((status)); then
        assert_equal "$status" 1
        assert_output --regexp 'No space left on device|standard output'
    fi
    if [[ $status == 0 || $output == *'standard output'* ]]; then
        is "$(state)" "$NEW"
    else
        is "$(state)" "$OLD"
    fi
}

# survives_faults COMMAND...
survives_faults() {
    local point kills=0 failures=0
    learn "$@"
    for point in $(points '^$'); do
        echo "killed at $point"
        survives_kill "$point" "$@"
        kills=$((kills + 1))
    done
    for point in $(points '^(unlink|rmdir)'); do
        echo "disk full at $point"
        survives_full_disk "$point" "$@"
        failures=$((failures + 1))
    done
    ((kills && failures))
    echo "# $kills kills, $failures full disks" >&3
}

# survives_rival COMMAND... -- COMMAND...: both succeed at once, and the result is that of one
# alone, or of one after the other.
survives_rival() {
    local first=() one other both=() rival
    while [[ $1 != -- ]]; do first+=("$1") && shift; done
    cp -a work old
    in_work "${first[@]}" && one=$(state) && in_work "${@:2}" && both+=("$(state)")
    restore
    in_work "${@:2}" && other=$(state) && in_work "${first[@]}" && both+=("$(state)")
    [[ $one != "$other" && ${#both[@]} == 2 ]]
    for _ in $(seq "${FAULT_RACES:-2}"); do
        restore
        in_work "${first[@]}" &
        rival=$!
        in_work "${@:2}"
        wait "$rival"
        is "$(state)" "$one" "$other" "${both[@]}"
    done
}

# script FILE TEXT
script() {
    mkdir -p "${1%/*}"
    printf '#!/bin/bash\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

# survives_patchelf COMMAND...: it fails, blames patchelf and changes nothing, until that works.
survives_patchelf() {
    local old fault real
    old=$(state) real=$(command -v patchelf)
    mkdir tools
    ln -s "$(command -v cc)" "$(command -v as)" "$(command -v ld)" "$BUILD/bin/soflav" tools
    for fault in '' 'exit 1' 'kill -KILL $$' 'exit 0' 'echo rubbish >"$out"' 'cp "$in" "$out"' \
        'rm "$out"' "$real"' "$@"; truncate -s -100 "$out"' \
        "$real"' "$@"; sed -i s/_flavour/_flavoux/ "$out"'; do
        echo "patchelf: $fault"
        [[ ! $fault ]] || script tools/patchelf "PATH='$PATH' in=\${*: -1} out=\${*: -2:1}; $fault"
        run -1 in_work env PATH="$PWD/tools" "$@"
        assert_output --partial 'package patchelf'
        is "$(state)" "$old"
    done
    in_work "$@"
}

# survives_compiler COMMAND...: a kill that takes the compiler too, so that it cannot tidy up.
survives_compiler() {
    learn "$@"
    restore
    script tools/as 'read -r _ _ _ caller _ </proc/$PPID/stat; kill -KILL "$caller" "$PPID"'
    run -137 in_work env COMPILER_PATH="$PWD/tools" "$@"
    in_work "$@"
    is "$(state)" "$NEW"
}
