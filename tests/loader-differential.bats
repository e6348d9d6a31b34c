#!/usr/bin/env bats
# explain against the real loaders, on generated graphs and on the system's programs.
# `make test-loader` runs many more. LOADER_SEED=N LOADER_GRAPHS=1 repeats one graph.

load common
load loader

setup_file() {
    build_templates
}

# Every fourth graph is musl's.
run_graph() {
    local libc=libc.so.6 app library_path preload plugins
    (($1 % 4)) || libc=libc.so
    mkdir "$1"
    cd "$1" || return
    "$BUILD/tests/loader-graph" "$1" "$TEMPLATES/library" "$TEMPLATES/$libc" "$libc" >setting
    { read -r app && read -r library_path && read -r preload && read -ra plugins; } <setting
    local launch=(env "LD_LIBRARY_PATH=$library_path" "LD_PRELOAD=$preload")
    { echo "seed $1" && observe "${launch[@]}" "$app" "${plugins[@]}"; } >>../real
    echo "\"seed $1\"" >>../answers
    "${launch[@]}" soflav explain --json "$app" "${plugins[@]/#/--dlopen=}" >>../answers || :
    cd .. || return
}

@test "explain agrees with a real run on every generated graph" {
    local first=${LOADER_SEED:-1} count=${LOADER_GRAPHS:-40} seed
    for ((seed = first; seed < first + count; seed++)); do
        run_graph "$seed"
    done
    jq -r "strings // ($PREDICTION)" answers >predicted
    diff -U 8 real predicted
    # Agreement on nothing but failures would prove little.
    local stops
    stops=$(grep -c '^stops at' real || :)
    echo "# $count graphs, of which $stops stop the loader" >&3
    ((count < 10 || stops * 3 < count * 2))
}

@test "explain agrees with the loader's trace on the system's programs" {
    local file programs=() all
    # --list maps a program without running it. These are not links, so its $ORIGIN is right.
    mapfile -t all < <(find /usr/bin /usr/sbin -type f -executable ! -perm /6000 -print0 | sort -z |
        xargs -0 readelf -lW 2>/dev/null |
        awk '/^File: /{file = substr($0, 7)} /interpreter: .*ld-linux/{print file}')
    local step=$((${#all[@]} / ${LOADER_PROGRAMS:-60} + 1)) i
    for ((i = 0; i < ${#all[@]}; i += step)); do
        programs+=("${all[i]}")
    done
    ((${#programs[@]} > 20))
    local interpreter
    interpreter=$(interpreter)
    for file in "${programs[@]}"; do
        echo "$file"
        "$interpreter" --list "$file"
    done | sed -E '/linux-vdso/d; s/^\t(.* => )?//; s/ \(0x.*//' >real
    soflav explain --json "${programs[@]}" | jq -r '.file, .objects[].path' >predicted
    diff -U 3 real predicted
    echo "# ${#programs[@]} programs" >&3
}
