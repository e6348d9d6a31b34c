#!/usr/bin/env bats
# The fuzz targets on their seeds, damaged the same way on every run. `make fuzz` is the long run.

load common

setup_file() {
    "$ROOT/tests/fuzz/seeds" "$BUILD" "$BATS_FILE_TMPDIR"
}

# survives NAME COUNT: the target's properties hold for COUNT damaged copies of each seed.
survives() {
    local seeds=("$BATS_FILE_TMPDIR/seeds/$1"/*)
    mkdir -p "$BATS_FILE_TMPDIR/$1"
    cd "$BATS_FILE_TMPDIR/$1" || return
    run -0 "$BUILD/tests/replay-$1" "$2" "${seeds[@]}"
    assert_output "$((${#seeds[@]} * ($2 + 1))) inputs"
}

@test "damaged arguments, flags, names, manifests, GHC's answers and phrases are read or refused" {
    for name in link flags names manifest ghc phrase; do survives "$name" 500; done
}

@test "damaged caches, dynamic sections and modules are read or refused" {
    for name in cache dynamic module; do survives "$name" 200; done
}

@test "a damaged file is edited as asked, or refused with nothing left" {
    survives edit 20
}

@test "a damaged library is fused, kept out or refused" {
    survives fuse 10
    assert [ -e starter.so ] # the fuser got as far as laying one out
}

# poke FILE OFFSET WIDTH VALUE: stores a little-endian number.
poke() {
    local rank bytes=
    for ((rank = 0; rank < $3; rank++)); do printf -v bytes '%s\\x%02x' "$bytes" $(($4 >> 8 * rank & 255)); done
    printf %b "$bytes" | dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none
}

# section FILE NAME: sets `address` and `offset`.
section() {
    read -r _ address offset _ < <(readelf -SW "$1" | sed -n "s/.* $2 //p")
    address=$((16#$address)) offset=$((16#$offset))
}

# section_header FILE NAME: its offset in a 64-bit file.
section_header() {
    local table index
    table=$(readelf -h "$1" | sed -n 's/.*Start of section headers: *\([0-9]*\).*/\1/p')
    index=$(readelf -SW "$1" | sed -n "s/.*\[ *\([0-9]*\)\] $2 .*/\1/p")
    echo $((table + index * 64))
}

# replay NAME FILE: one input, as it is.
replay() {
    ln -s "$BATS_FILE_TMPDIR/world" .
    mkdir scratch
    run -0 env -C scratch "$BUILD/tests/replay-$1" 0 "../$2"
}

@test "the largest addend wraps round, as in the loader" {
    cp "$BATS_FILE_TMPDIR/seeds/fuse/bfd" largest
    section largest .rela.plt
    index=$(readelf -rW largest | sed -n '/.rela.plt/,$p' | grep ^0 | grep -n IRELATIV | cut -d: -f1)
    poke largest $((offset + index * 24 - 8)) 8 0x7fffffffffffffff
    replay fuse largest
    assert [ -e scratch/starter.so ]
}

@test "a dynamic section that its section header cuts short is not moved" {
    cc -shared -fPIC -nostdlib -xc - -o short <<<'int f(void) { return 1; }' \
        -Wl,-z,noseparate-code,-z,norelro,--spare-dynamic-tags=60000
    poke short $(($(section_header short .dynamic) + 32)) 8 80
    replay edit short
}

@test "unwind records that overlap are not copied again and again" {
    # The table has 200 rows, and each names the same record of 400 kB.
    cc -shared -nostdlib -xassembler - -o repeated "-B$BUNDLED/bin" -lHSrts \
        -Wl,-soname,repeated,-z,noexecstack,--no-eh-frame-hdr,--build-id <<'END'
    .section .rodata
    .balign 4
table: .byte 1, 0x1b, 0x03, 0x3b
    .long 0, 200
    .rept 200
    .long 0, record - table
    .endr
common: .long 16, 0
    .byte 1, 'z', 'R', 0, 1, 1, 1, 1, 0x1b, 0, 0, 0
record: .long 400000, record + 4 - common
    .skip 400000
END
    section repeated .rodata
    index=$(readelf -lW repeated | grep -E '^  [A-Z_]+ +0x' | grep -n NOTE | cut -d: -f1)
    header=$((64 + (index - 1) * 56))
    poke repeated $header 4 0x6474e550 # PT_GNU_EH_FRAME
    poke repeated $((header + 16)) 8 "$address"
    poke repeated $((header + 32)) 8 1612
    cc -xc - -xnone -Wl,--no-as-needed repeated "-Wl,-rpath,$PWD" "-B$BUNDLED/bin" -lHSrts -o app \
        <<<'int main(void) { return 0; }'
    run -0 soflav bundle --fuse -o fused app
    assert_output --regexp 'repeated.*unwind tables'
}

@test "a module whose sections overlap is damaged" {
    cp "$BATS_FILE_TMPDIR/seeds/module/shapes" shapes.so
    run -0 soflav module info ./shapes.so
    header=$(section_header shapes.so .text)
    poke shapes.so $((header + 24)) 8 0
    poke shapes.so $((header + 32)) 8 "$(stat -c %s shapes.so)"
    run -1 soflav module info ./shapes.so
    assert_output --partial 'truncated or damaged'
}
