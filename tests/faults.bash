# Faults for the commands that write. Each command is killed, and finds the disk full, at
# FAULT_POINTS of its writes, evenly spread, or at `all` of them. Everything that it may change is
# under work/, $TMPDIR included.
# shellcheck shell=bash disable=SC2016

WRITES='/^(open|openat|creat|close|p?write(v|64)?|sendfile(64)?|copy_file_range|ftruncate(64)?'
WRITES+='|f(data)?sync|syncfs|(mkdir|symlink|link|unlink|rename|f?chmod|f?chown)(at2?)?|rmdir'
WRITES+='|(set|remove)xattr)$'

setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir -p work/tmp
}

in_work() {
    TMPDIR=$PWD/work/tmp "$@"
}

# count KIND COMMAND...: notes in $FAULT_COUNTS that the command survived a fault of that kind.
count() {
    local word name=''
    for word in "${@:2}"; do
        [[ ! $word =~ ^(adopt|libs|ghc|retarget|bundle|--fuse|module|build)$ ]] || name+=" $word"
    done
    echo "${name# }:$1" >>"${FAULT_COUNTS:-/dev/null}"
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
    count kills "$@"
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
    count ENOSPC "$@"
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
}

# on_small_disk PAGES FREE COMMAND...: runs from the old state, with work/ on a tmpfs of which only
# FREE pages are left. Sets $status and $output.
on_small_disk() {
    rm -rf work && mkdir work after
    status=0
    output=$(in_work unshare -rm sh -ec '
        mount -t tmpfs -o "nr_blocks=$1,mode=$(stat -c %a old)" small work && cp -a old/. work || exit 99
        fallocate -l $((($(stat -fc %a work) - $2) * $(stat -fc %S work))) work/filler || exit 99
        shift 2
        trap "rm work/filler; cp -a work/. after" EXIT
        "$@"' - "$@" 2>&1) || status=$?
    rmdir work && mv after work
}

# survives_small_disk COMMAND...: after `learn`. The disk really fills, under the command or under
# a child, at FAULT_DISKS sizes from none free to just enough.
survives_small_disk() {
    local used enough free step
    used=$(($(du -sk old | cut -f1) / 2 + 16)) enough=$(($(du -sk work | cut -f1) / 4 + 16))
    while on_small_disk $((used + enough)) $enough "$@" && ((status)); do
        ((status == 1 && (enough *= 2) < 100000)) || fail "$output"
    done
    is "$(state)" "$NEW"
    step=$(((enough - 1) / ${FAULT_DISKS:-3} + 1))
    for ((free = 0; free < enough; free += step)); do
        echo "$free pages free"
        on_small_disk $((used + free)) $free "$@"
        ((status || !free)) || break
        assert_equal "$status" 1
        assert_output --partial 'No space left on device'
        is "$(state)" "$OLD"
        count small-disks "$@"
    done
}

# survives_children TOOLS COMMAND...: after `learn`. Each of the tools dies half way through its
# output, or cuts it short and succeeds, on its first call or with FAULT_POINTS=all on every call.
survives_children() {
    local tool real call calls fault faults=(killed empty all-but-a-byte)
    [[ ${FAULT_POINTS-} != all ]] || faults+=(half)
    for tool in $1; do
        real=$(command -v "$(cc -print-prog-name="$tool")")
        restore
        rm -rf tools && : >tool-calls
        script "tools/$tool" "real='$real' calls='$PWD/tool-calls'; . '$FIXTURES/faults/child.bash'"
        COMPILER_PATH=$PWD/tools PATH=$PWD/tools:$PATH in_work "${@:2}" >/dev/null
        is "$(state)" "$NEW"
        calls=$(wc -l <tool-calls)
        ((calls)) || fail "$tool is never run"
        [[ ${FAULT_POINTS-} == all ]] || calls=1
        restore
        for call in $(seq "$calls"); do
            for fault in "${faults[@]}"; do
                [[ $tool != cc1 || $fault == killed ]] || continue
                echo "$tool, call $call: $fault"
                : >tool-calls
                CALL=$call FAULT=$fault COMPILER_PATH=$PWD/tools PATH=$PWD/tools:$PATH \
                    run -1 in_work "${@:2}"
                is "$(state)" "$OLD"
                count children "${@:2}"
            done
        done
    done
}

# without_exchange FAULT WHEN COMMAND...: on a file system like NFS, with a fault at some calls of
# rename. Sets $status and $output.
without_exchange() {
    status=0
    output=$(in_work strace -o disturbed -e trace=/^rename -e inject=renameat2:error=EINVAL \
        -e inject="/^rename(at)?\$:$1:when=$2" "${@:3}" 2>&1) || status=$?
    grep -q 'RENAME_EXCHANGE.*INJECTED' disturbed
}

# second_step: after `learn`. Which rename brings the new directory in, once the exchange is refused.
second_step() {
    echo $(($(grep -c '^rename\(at\)\?(' calls) + 2))
}

# survives_two_renames TARGET COMMAND...
survives_two_renames() {
    local step when
    learn "${@:2}"
    step=$(second_step)
    restore
    without_exchange error=EIO $((step + 1)) "${@:2}"
    assert_equal "$status" 0
    is "$(state)" "$NEW"
    restore
    for when in $((step - 1)) "$step"; do
        without_exchange error=ENOSPC "$when" "${@:2}"
        assert_equal "$status" 1
        is "$(state)" "$OLD"
        count two-renames "${@:2}"
    done
    # It is killed between the two, or can make neither the second nor the one that undoes the first.
    for when in "signal=KILL $step" "error=ENOSPC $step+"; do
        without_exchange "${when% *}" "${when#* }" "${@:2}"
        [[ $status != 0 && ! -e $1 ]] || fail "$1 was not set aside"
        # A next run that itself fails shows what it found.
        run -1 in_work strace -o disturbed -e inject=/^mkdir:error=ENOSPC "${@:2}"
        is "$(state)" "$OLD"
        count two-renames "${@:2}"
    done
    without_exchange signal=KILL "$step" "${@:2}"
    in_work "${@:2}" >/dev/null
    is "$(state)" "$NEW"
    count two-renames "${@:2}"
}

# makes_no_name_twice COMMAND...: of the names that two runs and their children create, those that
# are gone afterwards differ, but for what lies inside a private directory that was itself new.
makes_no_name_twice() {
    local run name
    for run in 1 2; do
        restore
        # With the same process ids each time, so that those do not pass for unpredictable.
        in_work unshare -rpf --mount-proc strace -fz --seccomp-bpf -o calls \
            -e trace='/^(open|creat|mkdir|mknod|symlink|link)(at)?$' "$@" <input >/dev/null
        awk -F'"' '/^[0-9]+ +open/ && !/O_CREAT/ { next }
            NF > 2 { name = $(NF - 1); for (top in private) if (index(name, top "/") == 1) next }
            /mkdir.*, 0700\)/ { private[name] }
            NF > 2 { print name }' calls | while read -r name; do
            [[ -e $name ]] || echo "$name"
        done | sort -u >"names.$run"
    done
    assert [ -s names.1 ]
    assert_equal "$(comm -12 names.1 names.2)" ''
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
        count races "$@"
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
        "$real"' "$@"; sed -i s/_flavour/_flavoux/ "$out"' \
        "$real"' "$@"; '"$FIXTURES/faults/flip"' "$out" .'{text,eh_frame,data}; do
        echo "patchelf: $fault"
        [[ ! $fault ]] || script tools/patchelf "PATH='$PATH' in=\${*: -1} out=\${*: -2:1}; $fault"
        run -1 in_work env PATH="$PWD/tools" "$@"
        assert_output --partial 'package patchelf'
        is "$(state)" "$old"
        count patchelf "$@"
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
    count children "$@"
}
