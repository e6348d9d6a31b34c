#!/usr/bin/env bats
# One test for each rule of the loader. Each compares explain's answer with a real run.
# shellcheck disable=SC2016,SC2030,SC2031,SC2034

load common
load loader

setup_file() {
    build_templates
}

# agree [VARIABLE=VALUE]... PROGRAM [PLUGIN]...: $output is the common answer, then "NAME by RULE"
# for each object. With $TREE, both happen inside that root.
agree() {
    local launch=(env) options=() enter=()
    while [[ $1 == *=* ]]; do
        launch+=("$1")
        shift
    done
    if [[ ${TREE-} ]]; then
        options=(--root "$TREE") enter=(chroot "$TREE")
        ((EUID == 0)) || enter=(unshare -r "${enter[@]}")
    fi
    local plugins=("${@:2}") real
    real=$(observe "${launch[@]}" "${enter[@]}" "$@")
    "${launch[@]}" soflav explain --json "${options[@]}" "$1" "${plugins[@]/#/--dlopen=}" >json || :
    output=$(jq -r "($PREDICTION), \"--\", (.objects[] | \"\(.name) by \(.found_by)\")" json)
    assert_equal "${output%%$'\n--'*}" "$real"
    mapfile -t lines <<<"$output"
}

# patch FILE OFFSET BYTES
patch() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# A root with the system's loader and C library, an empty ld.so.conf, and /app that needs liba.so.
make_tree() {
    TREE=$PWD/tree
    mkdir -p tree/etc
    cp --parents "$(interpreter)" tree
    install -D "$(cc -print-file-name=libc.so.6)" tree/usr/lib/libc.so.6
    : >tree/etc/ld.so.conf
    program tree/app liba.so
}

make_cache() {
    local as_root=()
    ((EUID == 0)) || as_root=(unshare -r)
    "${as_root[@]}" /sbin/ldconfig -X -r tree "$@"
}

@test "loading is breadth first, so a library can work by luck" {
    library x/liba.so libb.so libd.so runpath="$PWD/x"
    library x/libb.so libd.so
    library x/libd.so
    program app liba.so runpath="$PWD/x"
    agree ./app
    assert_line -n 2 "$PWD/x/libb.so"
    assert_line -n 3 "$PWD/x/libd.so"
    program alone libb.so runpath="$PWD/x"
    agree ./alone
    assert_line 'stops at libd.so'
}

@test "RPATH beats LD_LIBRARY_PATH, which beats RUNPATH, which beats the cache" {
    library own/libm.so.6
    library env/libm.so.6
    program old libm.so.6 rpath=own
    program new libm.so.6 runpath=own
    program bare libm.so.6
    agree LD_LIBRARY_PATH=env ./old
    assert_line 'libm.so.6 by RPATH'
    agree LD_LIBRARY_PATH=env ./new
    assert_line 'libm.so.6 by LD_LIBRARY_PATH'
    agree ./new
    assert_line 'libm.so.6 by RUNPATH'
    agree ./bare
    assert_line 'libm.so.6 by ld.so.cache'
}

@test "RPATH is inherited, except by an object that has a RUNPATH" {
    library x/liba.so libb.so
    library x/libb.so
    library y/liba.so libb.so runpath=elsewhere
    program app liba.so rpath=y:x
    agree ./app
    assert_line 'stops at libb.so'
    rm y/liba.so
    agree ./app
    assert_line 'libb.so by RPATH'
}

@test "a loaded object is reused by SONAME and by inode" {
    library x/liba.so soname=libb.so
    library x/libb.so
    ln x/liba.so x/libhard.so
    ln -s liba.so x/libsoft.so
    program app liba.so libb.so libhard.so libsoft.so runpath=x
    agree ./app
    assert_equal "$(grep ^x/ <<<"$output")" x/liba.so
}

@test "LD_LIBRARY_PATH splits at semicolons, and an empty entry is the working directory" {
    library liba.so
    library x/libb.so
    program app liba.so libb.so
    agree 'LD_LIBRARY_PATH=none;x:' ./app
    assert_line liba.so
    assert_line x/libb.so
    agree LD_LIBRARY_PATH= ./app
    assert_line 'stops at liba.so'
}

@test "a preload comes first and answers for its SONAME; a missing one is passed over" {
    library x/liba.so
    library y/other.so soname=liba.so
    program app liba.so runpath=x
    agree 'LD_PRELOAD=none.so y/other.so' ./app
    assert_line -n 0 y/other.so
    refute_line x/liba.so
}

@test "ORIGIN follows a link to a program, but not a link to a library" {
    library real/liba.so libb.so 'runpath=$ORIGIN'
    library real/libb.so
    library pkg/lib/libb.so
    ln -s ../../real/liba.so pkg/lib
    program pkg/bin/app liba.so 'runpath=$ORIGIN/../lib'
    ln -s pkg/bin/app app
    agree ./app
    assert_line "$(pwd -P)/pkg/bin/../lib/libb.so"
}

@test "LIB and PLATFORM are the interpreter's" {
    program app liba.so 'runpath=x/$LIB/${PLATFORM}'
    local tried
    tried=$(LD_DEBUG=libs ./app 2>&1 | sed -n 's/.*trying file=\(x.*liba.so\)/\1/p' | tail -1)
    library "$tried"
    agree ./app
    assert_line "$tried"
}

@test "hwcaps directories are tried in the loader's order" {
    program app liba.so runpath=x
    local tried path
    mapfile -t tried < <(LD_DEBUG=libs ./app 2>&1 | sed -n 's/.*trying file=\(x.*liba.so\)/\1/p' |
        awk '!seen[$0]++')
    library x/glibc-hwcaps/unknown/liba.so
    for path in "${tried[@]}"; do library "$path"; done
    for path in "${tried[@]}"; do
        agree ./app
        assert_line -n 0 "$path"
        rm "$path"
    done
}

@test "a file of another class or machine is skipped" {
    as --32 /dev/null -o empty.o
    mkdir x
    ld -m elf_i386 -shared empty.o -o x/liba.so
    library y/liba.so
    patch y/liba.so 18 '\x02'
    library z/liba.so
    program app liba.so runpath=x:y:z
    agree ./app
    assert_line z/liba.so
}

@test "text, a directory, a program or a file for another system stops the search" {
    library good/liba.so
    mkdir -p text directory/liba.so
    seq 100 >text/liba.so
    program pie/liba.so
    library system/liba.so
    patch system/liba.so 7 '\x09'
    library order/liba.so
    patch order/liba.so 5 '\x02'
    library padding/liba.so
    patch padding/liba.so 12 '\x01'
    program app liba.so runpath=good
    for bad in text directory pie system order padding; do
        agree LD_LIBRARY_PATH=$bad ./app
        assert_line 'stops at liba.so'
    done
}

@test "a library of the other byte order and another machine is skipped" {
    library x/liba.so
    patch x/liba.so 5 '\x02'
    patch x/liba.so 16 '\x00\x03\x00\x16\x00\x00\x00\x01'
    library y/liba.so
    program app liba.so runpath=x:y
    agree ./app
    assert_line y/liba.so
}

@test "a loop of links abandons one search path, not the search" {
    mkdir x
    ln -s liba.so x/liba.so
    library y/liba.so
    library z/liba.so
    program app liba.so runpath=z
    agree LD_LIBRARY_PATH=x:y ./app
    assert_line z/liba.so
}

@test "a file in a search path abandons the list before glibc 2.39, and is skipped from then on" {
    touch x
    library y/liba.so
    library z/liba.so
    program app liba.so runpath=z
    agree LD_LIBRARY_PATH=x:y ./app
    for release in 38:z 39:y; do
        sed "s/release version 2\.../release version 2.${release%:*}/" "$(interpreter)" >ld.so
        patchelf --set-interpreter "$PWD/ld.so" app
        LD_LIBRARY_PATH=x:y soflav explain --json ./app >json || :
        assert_equal "$(jq -r '.objects[0].path' json)" "${release#*:}/liba.so"
    done
}

@test "NODEFLIB rules out the system's directories, in the cache too" {
    library x/liba.so libm.so.6 flags=0x800
    program app liba.so runpath=x
    agree ./app
    assert_line 'stops at libm.so.6'
}

@test "a set-id program ignores the environment and its own ORIGIN" {
    library x/liba.so
    library y/liba.so
    library z/liba.so
    program app liba.so "runpath=\$ORIGIN/y:$PWD/z"
    chgrp "$( ((EUID == 0)) && echo 65534 || id -G | cut -d' ' -f2)" app
    chmod g+s app
    agree LD_LIBRARY_PATH=x LD_PRELOAD=x/liba.so ./app
    assert_line -n 0 "$PWD/z/liba.so"
}

@test "dlopen searches as the program does, reuses what is loaded, and honours nodlopen" {
    library x/one.so liba.so runpath=y
    library x/two.so liba.so runpath=z
    library x/closed.so flags=0x40
    library y/liba.so
    library z/liba.so
    program app runpath=x
    agree ./app two.so x/one.so
    assert_line z/liba.so
    refute_line y/liba.so
    agree ./app closed.so
    assert_line 'stops at closed.so'
}

@test "from glibc 2.41, dlopen refuses a library that would make the stack executable" {
    ld -shared -z execstack "$TEMPLATES/empty.o" -o marked.so
    ld -shared -z execstack "$TEMPLATES/empty.o" -o libearly.so
    as /dev/null -o silent.o
    ld -shared silent.o -o silent.so
    program app
    program ready libearly.so runpath=.
    agree ./app ./marked.so
    agree ./app ./silent.so
    agree ./ready ./marked.so
    for row in app:40:0 app:41:1 ready:41:0; do
        IFS=: read -r file release expected <<<"$row"
        sed "s/release version 2\.../release version 2.$release/" "$(interpreter)" >ld.so
        patchelf --set-interpreter "$PWD/ld.so" "$file"
        run -"$expected" soflav explain "./$file" --dlopen ./marked.so
        ((!expected)) || assert_output --partial "executable stack"
    done
}

@test "a library's search path serves neither its host's preloads nor what its plugin needs" {
    library x/plugin.so liba.so
    library x/liba.so
    library x/early.so
    cc -shared -fPIC "$FIXTURES/loader/opener.c" -Wl,--disable-new-dtags,-rpath,x -o opener.so
    program app
    LD_PRELOAD=early.so run -0 ./app ./opener.so
    assert_line --regexp "^ERROR.*early.so.*cannot be preloaded"
    assert_line --regexp "^liba.so: cannot open"
    LD_PRELOAD=early.so run -1 --separate-stderr soflav explain --json ./opener.so --dlopen plugin.so
    assert_equal "$(jq -r '.objects[] | select(.path | not).name' <<<"$output" | xargs)" \
        "early.so liba.so"
}

@test "under musl, a library's search path does not serve its dlopen" {
    LIBC=libc.so
    library x/plugin.so
    musl-gcc -shared -fPIC "$FIXTURES/loader/opener.c" -Wl,-rpath,x -o opener.so
    program app
    run -0 ./app ./opener.so
    assert_line --partial "Error loading shared library plugin.so"
    run -1 --separate-stderr soflav explain --json ./opener.so --dlopen plugin.so
    assert_equal "$(jq -r '.objects[] | select(.path | not).name' <<<"$output")" plugin.so
}

@test "a filter loads the library that it stands for, ahead of itself" {
    library x/libreal.so libb.so runpath=x
    library x/libb.so
    ld -shared "$TEMPLATES/empty.o" -F libreal.so -rpath x -o x/liba.so
    ld -shared "$TEMPLATES/empty.o" -f libnone.so -o x/libd.so
    program app liba.so libd.so runpath=x
    agree ./app
    assert_line -n 0 x/libreal.so
}

@test "a private interpreter brings its own system directories" {
    sed 's|/usr/lib/\x00|/opt/lib/\x00|g' "$(interpreter)" >ld.so
    make_tree
    install -D ld.so tree/private/ld.so
    patchelf --set-interpreter /private/ld.so tree/app
    library tree/usr/lib/liba.so
    library tree/opt/lib/liba.so
    mv tree/usr/lib/libc.so.6 tree/opt/lib
    agree /app
    assert_line /opt/lib/liba.so
    assert_line /private/ld.so
}

@test "links and ld.so.preload are taken inside a root" {
    make_tree
    library tree/store/a.so
    library tree/store/early.so
    ln -s /store tree/link
    ln -s ../../../../link/a.so tree/usr/lib/liba.so
    echo '/link/early.so # /store/a.so' >tree/etc/ld.so.preload
    agree /app
    assert_line -n 0 /link/early.so
    assert_line 'liba.so by system'
}

@test "the cache is read in each format, and ignored when it is damaged" {
    make_tree
    library tree/opt/liba.so soname=liba.so
    library tree/usr/lib/liba.so soname=liba.so
    echo /opt >tree/etc/ld.so.conf
    for format in old compat new; do
        make_cache -c $format
        agree /app
        assert_line /opt/liba.so
    done
    truncate -s 60 tree/etc/ld.so.cache
    agree /app
    assert_line 'liba.so by system'
}

@test "the cache prefers the best glibc-hwcaps copy, and a stale entry is passed over" {
    make_tree
    for directory in . tls glibc-hwcaps/{x86-64-v2,x86-64-v3,unknown}; do
        library "tree/opt/$directory/liba.so" soname=liba.so
    done
    echo /opt >tree/etc/ld.so.conf
    make_cache -c compat
    agree /app
    make_cache
    agree /app
    assert_line --partial /opt/glibc-hwcaps/x86-64-v
    rm -r tree/opt/glibc-hwcaps
    agree /app
    assert_line 'stops at liba.so'
    make_cache
    agree /app
    assert_line 'liba.so by ld.so.cache'
}

@test "musl inherits RUNPATH, and puts LD_LIBRARY_PATH before RPATH" {
    LIBC=libc.so
    library x/liba.so libb.so libm.so.6
    library x/libb.so
    library y/libb.so
    program new liba.so 'runpath=$ORIGIN/x'
    program old liba.so rpath=x
    agree ./new
    assert_line 'libb.so by RUNPATH'
    agree LD_LIBRARY_PATH=y ./old
    assert_line y/libb.so
}

@test "musl ignores SONAMEs, so a preload by path loads a second copy" {
    LIBC=libc.so
    library x/liba.so soname=liba.so
    library y/liba.so soname=liba.so
    program app liba.so runpath=x
    agree LD_PRELOAD=y/liba.so ./app
    assert_line x/liba.so
    assert_line y/liba.so
}

@test "musl knows a file by its own name, not by that of a link that led to it" {
    LIBC=libc.so
    library x/liba.so
    library y/liba.so
    ln -s ../x/liba.so y/liblink.so
    program app x/liba.so liblink.so liba.so runpath=y
    agree ./app
    refute_line y/liba.so
}

@test "musl discards a search path that has an unknown token" {
    LIBC=libc.so
    library x/liba.so
    program app liba.so 'runpath=x:$LIB'
    agree ./app
    assert_line 'stops at liba.so'
}
