#!/usr/bin/env bats
# Bad modules: each is refused with its own error, and the host lives on.

load common
load module

setup_file() {
    host_build
    module good.so 'SAY_INIT("init good") VALUE(good, 7)'
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR/good.so" .
}

SHAPES='#define shapes_interface long (*area)(long);\nHSRTS_INTERFACE(shapes);\n'

@test "a module cut at any multiple of 64 bytes is an error" {
    cp good.so cut.so
    run -0 host 'cuts ./cut.so' 'load good'
    assert_equal "$(grep -cE '^(DAMAGED|NOT_A_MODULE): .*cut\.so' <<<"$output")" \
        $((($(stat -c %s good.so) + 63) / 64))
    assert_line 'init good'
}

@test "a module for another architecture is refused with both names" {
    COMPILER=aarch64-linux-gnu-gcc module arm.so '' -nostdlib
    run -0 host 'require arm'
    printed 'WRONG_MACHINE: *arm.so*'
    assert_output --regexp '[Aa][Aa]rch64'
    assert_output --regexp 'x86.64'
}

@test "an unresolved function is refused at load, by name" {
    module lazy.so 'long absent(void); SAY_CONSTRUCTOR VALUE(later, absent())' -Wl,-z,lazy
    run -0 host 'load lazy'
    printed 'UNRESOLVED: *lazy.so*absent*'
}

@test "a stale interface is refused with both digests before any code runs" {
    module shapes.so "$SHAPES HSRTS_EXPORT(shapes) = {0};"
    module stale.so "${SHAPES/(long)/(int)} HSRTS_IMPORT(shapes); SAY_CONSTRUCTOR"
    ours=$(host 'inspect shapes' | sed -n 's/^4|.*|//p')
    theirs=$(host 'inspect stale' | sed -n 's/^6|.*|//p')
    assert_regex "$ours $theirs" '^[0-9a-f]{16} [0-9a-f]{16}$'
    assert_not_equal "$ours" "$theirs"
    run -0 host 'load shapes' 'load stale'
    printed OK 'WRONG_INTERFACE: *stale.so*shapes*'
    assert_output --partial "$ours"
    assert_output --partial "$theirs"
}

@test "a primitive of another type, or a missing one, is refused before any code runs" {
    module typed.so 'HSRTS_USE(int, from_host, (int)); SAY_CONSTRUCTOR'
    module needy.so 'HSRTS_USE(int, one, (void)); HSRTS_USE(int, two, (void)); SAY_CONSTRUCTOR'
    run -0 host 'load typed' 'load needy'
    assert_line --index 0 --regexp '^WRONG_INTERFACE: .*from_host'
    assert_output --regexp 'UNRESOLVED: .*one.*two'
    refute_output --partial 'constructor ran'
}

@test "not a module, cannot open and not found are distinct, and run nothing" {
    unit library.so SAY_CONSTRUCTOR -shared
    seq 100 >text.so
    ln -s loop.so loop.so
    mkfifo pipe.so
    run -0 host 'load ./library.so' 'load ./text.so' 'load ./loop.so' 'load absent' 'load ./pipe.so'
    printed 'NOT_A_MODULE: *library.so*' 'NOT_A_MODULE: *text.so*' 'CANNOT_OPEN: *loop.so*' \
        'NOT_FOUND: *absent*' 'CANNOT_OPEN: *pipe.so*'
}

@test "a failed init is rolled back whole, and a fixed build then loads" {
    module flaky.so 'HSRTS_FEATURE("declared", "1"); VALUE(flaky, 1)
        static void hook(void *text) { puts(text); }
        HSRTS_INIT {
            hsrts_at_exit(hook, "stale exit hook");
            hsrts_after_load("good", hook, "stale load hook");
            hsrts_provide("dynamic", "1");
            return "no licence";
        }'
    NAME=flaky module fixed.so 'VALUE(flaky, 2)'
    run -0 host 'after flaky' 'after dynamic' 'load flaky' 'provided '{flaky,declared,dynamic} \
        'call flaky' 'load good' 'sh cp fixed.so flaky.so' 'load flaky' 'call flaky'
    printed OK OK 'INIT_FAILED: *no licence*' none none none none 'init good' OK 'after flaky' OK 2
}

@test "a failed module that the loader keeps mapped does not stand in for its fixed build" {
    module flaky.so 'HSRTS_INIT { return "broken"; }' -Wl,-z,nodelete
    NAME=flaky module fixed.so 'VALUE(flaky, 2)'
    run -0 host 'load flaky' 'sh mv fixed.so flaky.so' 'load flaky' 'call flaky'
    printed 'INIT_FAILED: *broken*' OK 2
}

@test "a refused file can be replaced by a good one" {
    head -c 3000 good.so >bad.so
    run -0 host 'load bad' 'sh cp good.so bad.so' 'load bad' 'call good'
    printed 'DAMAGED: *' 'init good' OK 7
}

@test "init runs once by path, name, symbolic link and hard link" {
    ln -s good.so soft.so
    ln good.so hard.so
    run -0 host 'load ./good.so' 'load ./good' 'load good.so' 'load soft' 'load hard' 'require good'
    printed 'init good' OK OK OK OK OK OK
}

@test "another file cannot take a loaded module's name" {
    NAME=good module rival.so SAY_CONSTRUCTOR
    run -0 host 'load good' 'load rival'
    printed 'init good' OK 'IN_USE: *rival.so*'
}

@test "a module that needs a feature is refused by a flavour without it" {
    module parallel.so 'HSRTS_NEEDS(HSRTS_THREADS); SAY_CONSTRUCTOR'
    run -0 host 'load parallel'
    printed 'UNSUPPORTED: *parallel.so*thr*'
    FLAVOUR=thr run -0 host 'load parallel'
    printed 'constructor ran' OK
}

@test "a module for a newer runtime runs only if it keeps to the slots that are here" {
    mkdir newer
    cp -L "$BUNDLED"/include/hsrts*.h newer
    printf '%s\n' 'long hsrts_future(void);' \
        '#define hsrts_future HSRTS_STUB(900, hsrts_future, "long (void)")' >>newer/hsrts_stubs.h
    HEADERS=newer module modest.so 'VALUE(modest, hsrts_workers())'
    HEADERS=newer module eager.so 'VALUE(eager, hsrts_future()) SAY_CONSTRUCTOR'
    run -0 host 'load modest' 'call modest' 'load eager'
    printed OK 1 'WRONG_INTERFACE: *eager.so*hsrts_future*'
}

@test "a module built against a shorter table runs, unless a slot has changed" {
    mkdir older
    cp -L "$BUNDLED"/include/hsrts*.h older
    grep -E 'STUB\(([0-9]|1[0-2]),' "$BUNDLED/include/hsrts_stubs.h" >older/hsrts_stubs.h
    HEADERS=older module old.so 'VALUE(old, hsrts_workers())'
    sed -i 's/STUB(12,/STUB(11,/' older/hsrts_stubs.h
    HEADERS=older module moved.so 'VALUE(moved, hsrts_workers())'
    run -0 host 'load old' 'call old' 'load moved'
    printed OK 1 'WRONG_INTERFACE: *moved.so*hsrts_workers*'
}

@test "a static runtime loads a module, but none that would start a second runtime" {
    archive=$BUNDLED/libHSrts-vanilla-static.a
    cc -o embedded "$BATS_FILE_TMPDIR/host.o" "$archive"
    cc -static -o static "$BATS_FILE_TMPDIR/host.o" "$archive" 2>/dev/null
    module quiet.so 'VALUE(quiet, hsrts_workers())'
    module linked.so SAY_CONSTRUCTOR -Wl,--no-as-needed "$RUNTIME"
    host_unit libhelper.so '__attribute__((constructor)) static void start(void)
        { hsrts_init(0, 0); printf("helper ran"); }' -shared "$RUNTIME" -Wl,-rpath,"${RUNTIME%/*}"
    module indirect.so '' -Wl,--no-as-needed "$PWD/libhelper.so"
    for program in embedded static; do
        HOST=./$program run -0 host 'load quiet' 'call quiet' 'load linked' 'load indirect'
        printed OK 1 '*: *linked.so*libHSrts*' '*: *indirect.so*libHSrts*'
        refute_output --partial 'helper ran'
    done
}

@test "a static host does not read a dynamic section once for each header that names it" {
    cc -o embedded "$BATS_FILE_TMPDIR/host.o" "$BUNDLED/libHSrts-vanilla-static.a"
    # 1,000 more section headers, each of which calls 64 kB of the file dynamic.
    python3 -S - <<'END'
import struct
data = bytearray(open("good.so", "rb").read())
(table,), (count,) = struct.unpack_from("Q", data, 40), struct.unpack_from("H", data, 60)
assert table + count * 64 == len(data)
data += struct.pack("IIQQQQIIQQ", 0, 6, 0, 0, len(data), 64000, 0, 0, 8, 16) * 1000
struct.pack_into("H", data, 60, count + 1000)
open("good.so", "wb").write(data)
END
    HOST=./embedded run -0 host 'load good' "sh grep VmPeak /proc/\$PPID/status"
    assert_line OK
    assert_line --regexp '^VmPeak:[[:space:]]*[0-9]{1,5} kB'
}

@test "a static libc refuses the modules that would crash it" {
    cc -static -o static "$BATS_FILE_TMPDIR/host.o" "$BUNDLED/libHSrts-vanilla-static.a" 2>/dev/null
    module local.so 'static __thread int count; VALUE(next, ++count)'
    module starter.so '#include <pthread.h>\nvoid *start = pthread_create;'
    HOST=./static run -0 host 'load local' 'load starter'
    printed 'UNSUPPORTED: *local.so*thread-local*' 'UNSUPPORTED: *starter.so*threads*'
    module stack.so '' -Wl,-z,execstack
    HOST=./static run -0 host 'load stack'
    printed 'UNSUPPORTED: *stack.so*executable stack*'
    run -0 host 'load local' 'load starter'
    printed OK OK
}

@test "a failed module stays mapped while one that it loaded is bound to it" {
    module outer.so 'VALUE(outer, 4) HSRTS_INIT { hsrts_load("inner", 0); return "late"; }'
    module inner.so 'HSRTS_USE(long, outer, (void)); VALUE(inner, outer())'
    run -0 host 'load outer' 'call outer' 'call inner'
    printed 'INIT_FAILED: *late*' none 4
}

@test "a path that the loader would expand is refused" {
    mkdir "\$LIB"
    cp good.so "\$LIB"
    run -0 host "load ./\$LIB/good.so"
    printed 'CANNOT_OPEN: *expand*'
}

@test "a module that is linked into the host is rolled back too" {
    unit flaky.o 'HSRTS_MODULE("flaky", "1", ""); static void hook(void *text) { puts(text); }
        HSRTS_INIT { hsrts_at_exit(hook, "stale"); hsrts_provide("extra", "1"); return "no"; }' -c
    host_link linked flaky.o
    HOST=./linked run -0 host 'require flaky' 'provided flaky' 'provided extra'
    printed 'INIT_FAILED: *' none none
}

@test "a descriptor with a bad length, kind or format is refused" {
    start=$((16#$(objdump -h good.so | awk '$2 == "hsrts" { print $6 }')))
    for fault in 11:DAMAGED 5:WRONG_INTERFACE 3:WRONG_INTERFACE 0:DAMAGED; do
        cp good.so bad.so
        printf '\177' | dd of=bad.so bs=1 seek=$((start + ${fault%:*})) conv=notrunc status=none
        run -0 host 'load bad'
        printed "${fault#*:}: *bad.so*"
    done
}
