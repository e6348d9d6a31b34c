#!/usr/bin/env bats
# What a host can do with good modules.

load common
load module

setup_file() {
    host_build
    VERSION=1.10 module base.so 'SAY_INIT("init base") VALUE(base, 7)'
    module top.so 'HSRTS_REQUIRE("base", "1.2"); HSRTS_USE(long, base, (void));
        SAY_INIT("init top") VALUE(top, base() + 1)'
    module hot.so 'HSRTS_RELOADABLE; static long calls; VALUE(hot, ++calls)'
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.so .
}

@test "one clang module with no link to the runtime runs under every flavour of a gcc host" {
    COMPILER=clang module any.so 'HSRTS_USE(long, from_host, (void));
        HSRTS_INIT { puts(hsrts_flavour()); return NULL; } VALUE(any, from_host())' -O2
    refute_regex "$(readelf -d any.so; nm -Du any.so)" 'HSrts|hsrts_'
    for flavour in "${FLAVOURS[@]}"; do
        FLAVOUR=$flavour run -0 host 'load any' 'call any'
        printed "$flavour" OK 1000
    done
}

@test "every linker keeps a descriptor, optimised, collected and stripped" {
    unit kept.o 'HSRTS_MODULE("kept", "1", ""); VALUE(kept, hsrts_workers())' -c -O2
    for linker in "${LINKERS[@]}"; do
        cc -shared -s -fuse-ld="$linker" -Wl,--gc-sections kept.o -o kept.so
        run -0 host 'load kept' 'call kept'
        printed OK 1
    done
}

@test "units start in link order, and the same objects link into a host" {
    unit a.o 'HSRTS_MODULE("parts", "1", ""); SAY_INIT("a") VALUE(parts, hsrts_workers())' -c
    unit b.o 'HSRTS_UNIT("parts"); SAY_INIT("b")' -c
    cc -shared b.o a.o -o parts.so
    run -0 host 'static parts' 'require parts' 'static parts' 'call parts'
    printed -1 b a OK 0 1
    rm parts.so
    host_link linked a.o b.o
    HOST=./linked run -0 host 'require parts' 'static parts' 'call parts' 'unload parts'
    printed a b OK 1 1 'IN_USE: *'
}

@test "when a unit fails, only the units before it are finalised" {
    unit a.o 'HSRTS_MODULE("parts", "1", ""); SAY_INIT("a") SAY_FINI("undo a")' -c
    unit b.o 'HSRTS_UNIT("parts"); HSRTS_INIT { return "b failed"; } SAY_FINI("undo b")' -c
    cc -shared a.o b.o -o parts.so
    run -0 host 'load parts'
    printed a 'undo a' 'INIT_FAILED: *b failed*'
}

@test "C names stay private unless they are shared" {
    module one.so 'long name(void) { return 1; } VALUE(one, name())'
    module two.so 'long name(void) { return 2; } VALUE(two, name())'
    module user.so 'long name(void); VALUE(user, name())'
    run -0 host 'load one' 'load two' 'call one' 'call two' 'load user'
    printed OK OK 1 2 'UNRESOLVED: *name*'
    run -0 host 'share two' 'load user' 'call user'
    printed OK OK 2
}

@test "require loads dependencies first and compares versions by number" {
    run -0 host 'require top' 'call top' 'provided base' 'require base '{1.9,=1.10,1.11,2,0.1,=1.9}
    printed 'init base' 'init top' OK 8 1.10 OK OK 'WRONG_VERSION: *1.1[01]*1.1[01]*' \
        'WRONG_VERSION: *' 'WRONG_VERSION: *' 'WRONG_VERSION: *'
    run -0 host 'require base 2' 'provided base'
    printed 'WRONG_VERSION: *' none
}

@test "a malformed version is invalid, from a call or a descriptor, and loads nothing" {
    module vague.so 'HSRTS_REQUIRE("base", "1.x");'
    run -0 host 'require base '{x,'>=1',1.,1..2,1.2b,=} 'load vague' 'provided base'
    printed 'INVALID: *'{x,'>=1',1.,1..2,1.2b,=,1.x}'*not a version*' none
    VERSION=beta module named.so ''
    run -0 host 'require named '{0,=beta}
    printed 'WRONG_VERSION: *' OK
}

@test "a flag that hsrts_load does not know is invalid" {
    host_unit flags 'int main(void) { return hsrts_load("./base", 2); }' "$RUNTIME"
    HOST=./flags run -2 host
    assert_output ''
}

@test "the list has a module after what it requires, and after the others once it is reloaded" {
    run -0 host 'load hot' 'load top' 'reload hot' list
    assert_equal "$(sed -n 's/^1|\([a-z]*\)|.*/\1/p' <<<"$output" | xargs)" 'base top hot'
}

@test "a word that changes a parameter's type is not taken for its name" {
    module wide.so '#include <complex.h>
        HSRTS_PRIMITIVE(long, f, (unsigned __int128 n), "") { return 1; }
        HSRTS_PRIMITIVE(long, g, (double complex z), "") { return 1; }'
    module one.so 'HSRTS_USE(long, f, (unsigned));'
    module two.so 'HSRTS_USE(long, g, (double));'
    run -0 host 'load wide' 'load one' 'load two'
    printed OK 'WRONG_INTERFACE: *' 'WRONG_INTERFACE: *'
}

@test "require refuses a file that does not provide the feature" {
    cp base.so other.so
    run -0 host 'require other' 'provided base'
    printed 'NOT_FOUND: *other*' none
}

@test "a cycle is an error that names its members" {
    module hen.so 'HSRTS_REQUIRE("egg", ""); SAY_CONSTRUCTOR'
    module egg.so 'HSRTS_REQUIRE("hen", ""); SAY_CONSTRUCTOR'
    run -0 host 'require hen' 'provided egg'
    printed 'CYCLE: *hen*egg*hen*' none
}

@test "a pin accepts one build, stripped or not" {
    digest=$(host 'inspect base' | sed -n 's/^1|.*|//p')
    module pinned.so "HSRTS_PIN(\"base\", \"$digest\"); SAY_CONSTRUCTOR"
    strip base.so
    run -0 host 'load pinned'
    printed 'init base' 'constructor ran' OK
    VERSION=1.10 module base.so 'SAY_INIT("init base") VALUE(base, 8)'
    run -0 host 'load base' 'load pinned'
    printed 'init base' OK "WRONG_IMPLEMENTATION: *base*$digest*"
}

@test "after-load hooks run when a feature is provided, or at once" {
    run -0 host 'after base' 'after my-own' 'load base' 'after base' 'provide my_own 3.1' \
        'require my-own 3' 'provide base 9'
    printed OK OK 'init base' 'after base' OK 'after base' OK 'after my-own' OK OK 'IN_USE: *'
}

@test "a hook that unloads an earlier hook's module does not cost a later hook its turn" {
    module early.so 'HSRTS_RELOADABLE; static void hook(void *text) { puts(text); }
        HSRTS_INIT { hsrts_after_load("go", hook, "early"); return NULL; }'
    module killer.so 'static void hook(void *name) { hsrts_unload(name); }
        HSRTS_INIT { hsrts_after_load("go", hook, "early"); return NULL; }'
    run -0 host 'load early' 'load killer' 'after go' 'provide go' 'provided early'
    printed OK OK OK early 'after go' OK none
}

@test "modules that share a primitive's name keep their order and their addresses as others go" {
    local name
    for name in a b c d; do
        module $name.so "HSRTS_RELOADABLE; VALUE(same, '$name')" -Wl,-Ttext-segment=0x10000000
    done
    run -0 host 'load '{a,b,c,d} 'owner '{a,b,c,d}:same 'unload '{a,c} 'owner same' 'load a' \
        'call '{a,c,d}:same 'unload '{b,d} 'owner same'
    printed OK OK OK OK a b c d OK OK b OK 97 none 100 OK OK a
}

@test "a hyphen and an underscore are the same in a name" {
    module my-mod.so 'VALUE(my_value, 5)'
    run -0 host 'require my_mod' 'provided my-mod' 'call my-value' 'call my-mod:my_value'
    printed OK 1.0 5 5
}

@test "the path is searched in order, and sees files that appear later" {
    mkdir 'first dir' second
    module 'first dir/base.so' 'VALUE(base, 1)'
    mv base.so second
    HSRTS_MODULE_PATH="$PWD/none:$PWD/first dir" run -0 host "path $PWD/second" 'require base' \
        'call base' 'require hot' 'sh mv hot.so second' 'require hot'
    printed OK OK 1 'NOT_FOUND: *first dir*second*' OK
}

@test "the current directory is searched only when asked for" {
    for path in '' : "$PWD/none::"; do
        HSRTS_MODULE_PATH=$path run -0 host 'load hot.so' 'require hot' 'path' 'path .' 'require hot'
        printed 'NOT_FOUND: *' 'NOT_FOUND: *' 'INVALID: *' OK OK
    done
}

@test "docs travel in the module, and inspecting runs nothing" {
    run -0 host 'inspect base' 'doc base:base' 'load hot' 'doc hot:hot' 'doc from_host'
    assert_line --index 0 --regexp '^1\|base\|base\|1.10\|About base.\|[0-9a-f]{16}$'
    assert_line --partial '3|base|base|long (void)|Doc of base.|'
    assert_output --partial $'OK\nnone\nOK\nDoc of hot.\nLives in the host.'
    refute_line 'init base'
    module plain.so ''
    run -0 host 'load plain' 'doc plain'
    printed OK 'About plain.'
}

@test "a table may grow at its end, and its users hold it loaded" {
    short='#define shapes_interface long (*area)(long);'
    long="$short long (*sides)(void);"
    module shapes.so "$long\nHSRTS_INTERFACE(shapes); HSRTS_RELOADABLE;
        static long area(long x) { return x * x; } HSRTS_EXPORT(shapes) = {area, 0};"
    user='\nHSRTS_INTERFACE(shapes); HSRTS_REQUIRE("shapes", ""); HSRTS_IMPORT(shapes);'
    module older.so "${short/(long)/( long )}$user VALUE(older, shapes->area(3))"
    module newer.so "$long long (*more)(void);$user"
    run -0 host 'load older' 'call older' 'load newer' 'unload shapes'
    printed OK 9 'WRONG_INTERFACE: *shapes*' 'IN_USE: *older*'
}

@test "unloading is real, or refused with the reason" {
    module tidy.so 'HSRTS_RELOADABLE; SAY_FINI("fini")
        __attribute__((destructor)) static void gone(void) { puts("unmapped"); }'
    run -0 host 'load hot' 'call hot' 'unload hot' 'call hot' 'load hot' 'call hot' \
        'load tidy' 'unload tidy' 'load base' 'unload base' 'unload absent'
    printed OK 1 OK none OK 1 OK fini unmapped OK 'init base' OK 'IN_USE: *RELOADABLE*' 'NOT_FOUND: *'
}

@test "a host outlives cp over a reloadable module, and keeps it when a reload fails" {
    NAME=hot module next.so 'HSRTS_RELOADABLE; VALUE(hot, 50)'
    NAME=hot module failing.so 'HSRTS_RELOADABLE; HSRTS_INIT { return "not today"; }'
    run -0 host 'load hot' 'sh cp /dev/null hot.so' 'call hot' 'reload hot' 'call hot' \
        'sh cp failing.so hot.so' 'reload hot' 'call hot' 'sh cp next.so hot.so' 'reload hot' 'call hot'
    printed OK 1 '*: *hot.so*' 2 'INIT_FAILED: *not today*' 3 OK 50
}

@test "an unloaded module leaves no hook behind" {
    module hooked.so 'HSRTS_RELOADABLE; static void hook(void *text) { puts(text); }
        static long arm_with(hsrts_hook *f) { return hsrts_at_exit(f, "exit") + hsrts_after_load("hot", f, "load"); }
        VALUE(arm, arm_with(hook) + arm_with((hsrts_hook *)puts))'
    run -0 host 'load hooked' 'call arm' 'unload hooked' 'load hot'
    printed OK 0 OK OK
}

@test "blocks reached from a root are not leaks" {
    module cache.so 'static void **kept; HSRTS_ROOT(kept);
        HSRTS_INIT { kept = hsrts_malloc(16); *kept = hsrts_malloc(32); return NULL; }
        VALUE(leak, !hsrts_malloc(77))'
    FLAVOUR=debug run -0 host 'load cache'
    printed OK
    FLAVOUR=debug run host 'load cache' 'call leak'
    assert_output --partial '77 bytes leaked in 1 block'
}

@test "an address is traced to its module" {
    run -0 host 'load top' 'load hot' 'owner '{base,top,hot,from_host}
    printed 'init base' 'init top' OK OK base top hot none
}

@test "loads show in the eventlog" {
    FLAVOUR=debug run -0 host 'require top' +RTS -l -olloads
    run -0 ghc-events show loads
    assert_output --regexp 'load.*base.*load.*top'
}

@test "threads that require at once run each init once" {
    cc "${INCLUDES[@]}" -pthread "$FIXTURES/module/threads.c" "$RUNTIME" -o threads
    for flavour in thr thr_debug; do
        FLAVOUR=$flavour HOST=./threads run -0 host
        printed 'init base' 'init top'
    done
}

@test "a reload finds the same file after the host changes directory" {
    mkdir elsewhere
    module elsewhere/hot.so 'HSRTS_RELOADABLE; VALUE(hot, 99)'
    run -0 host 'load ./hot.so' 'cd elsewhere' 'reload hot' 'call hot'
    printed OK OK 1
}

@test "a task's heap misuse is reported while an entry point waits for it" {
    ulimit -c 0
    module careless.so 'int usleep(unsigned);
        static void *body(void *block) { hsrts_free(block); hsrts_free(block); return NULL; }
        HSRTS_INIT { hsrts_task task; hsrts_spawn(&task, body, hsrts_malloc(1)); usleep(100000); return hsrts_join(&task); }'
    FLAVOUR=thr_debug run -134 host 'load careless' +RTS -N2
    assert_output --partial careless
}
