#!/usr/bin/env bats
# elf/edit.h, through a small driver. An edit is proved by running its result.
# shellcheck disable=SC2016

load common

setup_file() {
    export W=$BATS_FILE_TMPDIR
    cd "$W" || return
    gcc -I"$ROOT" -D_GNU_SOURCE "$FIXTURES/edit/driver.c" "$BUILD/obj/core.a" -lelf -liberty -o driver
    gcc "$FIXTURES/edit/host.c" -o host
    gcc -fPIC -c "$FIXTURES/edit/subject.c"
    echo 'V1 { global: *; };' >versions.map
    local who linker kind page
    for who in thr new; do
        mkdir $who
        gcc -shared -fPIC -DWHO="\"$who\"" "$FIXTURES/edit/dependency.c" -o $who/libthr.so \
            -Wl,-soname,libthr.so,--version-script=versions.map
    done
    for linker in "${LINKERS[@]}"; do
        for kind in shared pie no-pie; do
            for page in 0x1000 0x200000; do
                link_subject "subject.$linker.$page.$kind" -fuse-ld="$linker" -$kind \
                    -Wl,-z,max-page-size=$page
            done
        done
    done
    # More dependencies than any linker leaves spare entries for.
    MANY=libthr.so,libc.so.6
    for who in {1..20}; do
        ln -s libthr.so "new/libalias$who.so"
        MANY+=,libalias$who.so
    done
    export MANY
}

link_subject() {
    gcc "$W/subject.o" -L"$W/thr" -lthr -Wl,-rpath,"$W/thr" -o "$@"
}

# edit OPTION... FILE: edits in place, by rename.
edit() {
    "$W/driver" "$@" edited && mv edited "${!#}"
}

# long BYTES: a search path of over that length which leads to the new library.
long() {
    printf "%s:%0$1d" "$W/new" 0 | sed 's|00000000|/absent0|g'
}

# prints WORD FILE
prints() {
    local host=()
    [[ $2 != *shared ]] || host=("$W/host")
    assert_equal "$2: $("${host[@]}" "./$2" 2>&1)" "$2: $1"
}

strips_cleanly() {
    assert_equal "$1: $(strip "$1" 2>&1)" "$1: "
}

# without_sections FILE: zeroes e_shoff, e_shnum and e_shstrndx of a 64-bit file.
without_sections() {
    dd if=/dev/zero of="$1" bs=1 seek=40 count=8 conv=notrunc status=none
    dd if=/dev/zero of="$1" bs=1 seek=60 count=4 conv=notrunc status=none
}

@test "edit, strip, edit, strip: it runs after each, for every linker, kind and page size" {
    cp "$W"/subject.*.* .
    local short longer file
    short=$(long 40) longer=$(long 2000)
    for file in subject.*; do
        edit -r "$short" "$file"
        prints new "$file"
        strips_cleanly "$file"
        prints new "$file"
        edit -r "$longer" -n "$MANY" "$file"
        prints new "$file"
        strips_cleanly "$file"
        prints new "$file"
    done
}

@test "three growing edits and then strip leave a file that runs" {
    cp "$W"/subject.*.0x1000.* .
    for file in subject.*; do
        edit -n "$MANY" -r "$W/new" "$file"
        edit -r "$(long 2000)" "$file"
        edit -r "$(long 6000)" "$file"
        strips_cleanly "$file"
        prints new "$file"
    done
}

@test "a file that has been through patchelf twice survives strip, even if the edit fits" {
    cp "$W"/subject.{bfd,gold,lld}.0x1000.* .
    for file in subject.*; do
        patchelf --add-needed libm.so.6 "$file"
        patchelf --add-needed libdl.so.2 "$file"
        edit -r "$W/new" "$file"
        strips_cleanly "$file"
        prints new "$file"
    done
}

@test "a file without section headers is given room" {
    cp "$W"/subject.{bfd,mold}.0x1000.* .
    for file in subject.*; do
        without_sections "$file"
        edit -r "$(long 40)" -n "$MANY" "$file"
        edit -r "$(long 2000)" "$file"
        prints new "$file"
    done
}

@test "the padding for a large .bss is not copied in memory" {
    cc -xc - -o program <<<'char zeros[128 << 20]; int main(void) { return zeros[99]; }'
    without_sections program
    run -0 python3 -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)' soflav bundle -o out program
    assert [ "${lines[-1]}" -lt 200 ]
    assert [ "$(stat -c %s out/bin/program)" -gt $((128 << 20)) ]
    out/bin/program
}

@test "a symbol whose name is the tail of the old RUNPATH keeps its name" {
    cp "$W/subject.bfd.0x1000.pie" program
    assert_equal "$(readelf -p .dynstr program | grep -c '\]  thr$')" 0
    edit -r "$W/new" program
    prints new program
}

@test "every change is made at once, and reads back" {
    link_subject lib.shared -shared -Wl,-soname,old.so,-z,execstack,--disable-new-dtags \
        -Wl,--version-script="$W/versions.map"
    edit -s libquite-new.so.1 -n libm.so.6,libthr.so,libc.so.6 -r "$W/new" -d -x lib.shared
    assert_equal "$(dynamic SONAME lib.shared)" libquite-new.so.1
    assert_equal "$(dynamic NEEDED lib.shared | xargs)" "libm.so.6 libthr.so libc.so.6"
    assert_equal "$(dynamic RUNPATH lib.shared)" "$W/new"
    assert_equal "$(dynamic RPATH lib.shared)" ""
    run readelf -dlVW lib.shared
    assert_line --regexp 'FLAGS_1.*NODELETE'
    assert_line --regexp 'GNU_STACK.* RW  '
    assert_line --regexp 'BASE.*Name: libquite-new.so.1'
    prints new lib.shared
}

@test "an empty RUNPATH removes the entry and its text" {
    cp "$W/subject.lld.0x1000.pie" program
    edit -r '' program
    assert_equal "$(dynamic RUNPATH program)" ""
    run ! grep -qF "$W/thr" program
}

@test "renaming two versioned dependencies changes NEEDED and the version table together" {
    cp "$W/subject.bfd.0x1000.pie" program
    "$W/driver" -s libother.so "$W/new/libthr.so" libother.so
    ln -s "$(gcc -print-file-name=libc.so.6)" libsea.so
    edit -m libthr.so,libother.so,libc.so.6,libsea.so -r '$ORIGIN' program
    assert_equal "$(dynamic NEEDED program | xargs)" "libother.so libsea.so"
    assert_equal "$(readelf -V program | grep -o 'File: [^ ]*' | sort | xargs)" \
        "File: libother.so File: libsea.so"
    prints new program
}

@test "a version named after the old SONAME outlives it" {
    link_subject lib.shared -shared -Wl,-soname,old.so,--default-symver
    edit -s new.so lib.shared
    run readelf -W --dyn-syms lib.shared
    assert_output --partial main@@old.so
}

@test "editing back and forth stops growing the file, and an edit that fits needs no patchelf" {
    cp "$W"/subject.{bfd,lld}.0x1000.* .
    local there size
    there=$(long 300)
    for file in subject.*; do
        edit -r "$there" -n "$MANY" "$file"
        size=$(stat -c %s "$file")
        for _ in 1 2 3; do
            PATH=/absent "$W/driver" -r "$W/thr" -n libthr.so,libc.so.6 "$file" back
            rm "$file"
            PATH=/absent "$W/driver" -r "$there" -n "$MANY" back "$file"
            rm back
        done
        assert_equal "$(stat -c %s "$file")" "$size"
        prints new "$file"
    done
}

@test "the output is deterministic, repeating an edit changes nothing, and the mode is kept" {
    install -m 551 "$W/subject.gold.0x1000.shared" source
    "$W/driver" -r "$W/new" -n "$MANY" source first
    "$W/driver" -r "$W/new" -n "$MANY" source second
    "$W/driver" -r "$W/new" -n "$MANY" first third
    cmp first second
    cmp first third
    cmp source "$W/subject.gold.0x1000.shared"
    assert_equal "$(stat -c %a first)" 551
}

@test "32-bit and big-endian libraries are edited" {
    for target in i386-linux-gnu powerpc64-linux-gnu; do
        clang --target=$target -fuse-ld=lld -nostdlib -shared -fPIC \
            "$FIXTURES/edit/dependency.c" -o lib.so
        edit -s libnew.so -n liba.so,libb.so lib.so
        edit -r "$(long 2000)" lib.so
        assert_equal "$(dynamic SONAME lib.so) $(dynamic NEEDED lib.so | xargs)" "libnew.so liba.so libb.so"
        assert_equal "$(dynamic RUNPATH lib.so)" "$(long 2000)"
        assert_equal "$(readelf -aW lib.so 2>&1 >/dev/null)" ""
    done
}

@test "a missing or failing patchelf is an error that names the package and leaves nothing" {
    mkdir bin
    ln -s /bin/false bin/patchelf
    for path in /absent "$PWD/bin"; do
        run -1 env PATH="$path" "$W/driver" -n "$MANY" "$W/subject.bfd.0x1000.shared" target
        assert_output --partial "package patchelf"
        assert [ ! -e target ]
    done
}

@test "dropping a library whose versions are needed is refused" {
    run -1 "$W/driver" -n libc.so.6 "$W/subject.bfd.0x1000.pie" target
    assert_output --partial "needs version V1 of libthr.so"
    assert [ ! -e target ]
}

@test "files that cannot be edited, and a target that exists, are refused with the cause" {
    head -c 5000 "$W/subject.bfd.0x1000.pie" >truncated
    run -1 "$W/driver" -d truncated target
    assert_output --partial "truncated: truncated"
    run -1 "$W/driver" -d "$W/versions.map" target
    assert_output --partial "not an ELF file"
    run -1 "$W/driver" -d "$W/subject.o" target
    assert_output --partial "not dynamically linked"
    echo precious >target
    run -1 "$W/driver" -d "$W/subject.bfd.0x1000.pie" target
    assert_output --partial "File exists"
    assert_equal "$(cat target)" precious
}

@test "a library whose writable segment holds only the dynamic section survives strip" {
    for linker in "${LINKERS[@]}"; do
        gcc -fuse-ld="$linker" -nostdlib -shared -fPIC -DWHO='"bare"' \
            "$FIXTURES/edit/dependency.c" -o libthr.so
        edit -n "${MANY#libthr.so,}" -r "$W/new" libthr.so
        strips_cleanly libthr.so
        gcc "$W/subject.o" -L. -lthr -Wl,-rpath,"$PWD" -o program
        prints bare program
    done
}

@test "a library whose version definitions lie just behind its program headers is given room" {
    echo 'V1 { global: thr; local: *; };' >one.map
    gcc -fuse-ld=lld -nostdlib -shared -fPIC -x c - -Wl,--version-script=one.map -o libthr.so \
        <<<'char name[] = "small"; const char *thr(void) { return name; }'
    gcc "$W/subject.o" -L. -lthr -Wl,-rpath,"$PWD" -o program
    edit -n "${MANY#libthr.so,}" -r "$W/new" libthr.so
    prints small program
}

@test "large pages and the other byte order do without patchelf, whose 0.18.0 misaligns them" {
    PATH=/absent "$W/driver" -n "$MANY" -r "$W/new" "$W/subject.bfd.0x200000.shared" large.shared
    prints new large.shared
    clang --target=powerpc64-linux-gnu -fuse-ld=lld -nostdlib -shared -fPIC -x c - -o big.so \
        -Wl,-z,max-page-size=4096,--build-id <<<'int data = 1;'
    PATH=/absent "$W/driver" -n liba.so big.so edited.so
    assert_equal "$(readelf -n edited.so 2>&1)" "$(readelf -n big.so)"
}

@test "a running program can be the source, and outlives being replaced" {
    cp /bin/cat running
    coproc ./running 3>&-
    echo before >&"${COPROC[1]}"
    read -r <&"${COPROC[0]}"
    edit -r "$(long 300)" running
    echo after >&"${COPROC[1]}"
    read -r <&"${COPROC[0]}"
    assert_equal "$REPLY" after
}
