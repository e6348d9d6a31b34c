# soflav repl: phrases, commands, failures and cleaning up.
load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir scratch
    export TMPDIR=$PWD/scratch CC=tcc
}

# phrases LINE...: runs a session. Its output ends only once its directory is gone.
phrases() {
    printf '%s\n' "$@" >input
    run soflav repl <input
}

assert_lines() {
    assert_output "$(printf '%s\n' "$@")"
}

assert_nothing_left() {
    assert_equal "$(ls -A scratch)" ""
}

@test "later phrases see earlier ones, with gcc, clang and tcc" {
    for CC in gcc clang tcc; do
        phrases 'double x = 1.5;' 'static int sq(int a)' '{' '  return a * a; // }' '}' \
            'const int a[] = {sq(2), sq(3)}, k = sq(4);' '#define N 2' \
            'N * x + a[1] + k + sizeof a' 'for (int i = 0; i < N; i++)' '  printf("%d\n", i);'
        assert_success
        assert_lines 36 0 1
    done
}

@test "a value is printed by its type, once, and not after a semicolon" {
    phrases '-1UL' '0.1' '1.1f' '(bool)2' '"a\n"' '(char)65' '(short)-2' '(int *)0' '(int *)16' \
        'struct { char a, b; } s = {1, 2}; s' 'free(NULL)' '5;' 'int n; ++n' 'n'
    assert_success
    assert_lines 18446744073709551615 0.1 1.1 true '"a\n"' "'A'" -2 NULL 0x10 '{2 bytes: 01 02}' 1 1
}

@test "a redefinition shadows, and earlier phrases keep what they saw" {
    phrases 'int x = 1; int get(void) { return x; }' 'struct p { int x, y; } v = {3, 4};' \
        'char *x = "new";' 'struct p { char c; };' 'x' 'get()' 'v.x + v.y' 'sizeof(struct p)' \
        'typedef long T; T *q;' 'typedef char T;' 'sizeof *q + sizeof(T)' \
        'enum { A, B }; enum { B, A }; A' '#define N 1' '#define N 2' N
    assert_success
    assert_lines '"new"' 1 7 1 9 1 2
}

@test "headers give types, macros and the maths library" {
    phrases '#include <math.h>' 'FILE *f = stdout; double r = 2;' 'f == stdout' 'M_PI * r > 6.28' \
        'sqrt(r * 8)'
    assert_success
    assert_lines 1 1 4
}

@test "a pointer to a compound literal lasts, or is refused" {
    CC=gcc phrases 'int *p = (int[]){1, 2};' 'int *p = (int[]){rand(), 3};' 'p[1]'
    assert_failure 1
    assert_line -n 0 --partial 'not constant'
    assert_equal "${lines[-1]}" 2
}

@test "an array whose initialiser is not constant has C's length, or is refused" {
    for CC in gcc clang tcc; do
        phrases 'int x = 1;' 'int whole[][2] = {{x, 2}, {3, 4}};' 'int flat[][2] = {x, 2, 3, 4};' \
            'sizeof whole / sizeof *whole'
        assert_failure 1
        assert_line 2
        assert_output --partial 'does not compile'
    done
}

@test "functions on one line may call each other" {
    phrases 'int o(int); int e(int n) { return !n || o(n - 1); } int o(int n) { return n && e(n - 1); }' \
        'e(10)'
    assert_output 1
}

@test "a phrase that does not compile is reported once and loses nothing" {
    for CC in gcc clang tcc; do
        phrases 'int x = 7;' 'char x = (' 'nope);' 'x'
        assert_failure 1
        assert_equal "${#lines[@]}" 3
        assert_line -n 0 --regexp "^line 2: error: .*'nope'"
        assert_line -n 2 7
    done
}

@test "a phrase that does not load names the symbol and loses nothing" {
    phrases 'int f(void) { return 1; }' 'int absent(void);' 'int f(void) { return absent(); }' 'f()'
    assert_failure 1
    assert_line -n 0 --regexp 'does not load: .*absent'
    assert_line -n 1 1
}

@test "a pipe may have CRLF and blank lines, but may not end inside a phrase" {
    run soflav repl < <(printf 'int x = (1 +\r\n\r\n2);\r\n\r\n/* a\r\nb */\r\nx')
    assert_success
    assert_output 3
    phrases 'int f(void) {'
    assert_failure 1
    assert_output --partial 'ends inside a phrase'
}

@test "require and load make primitives callable, with their types and doc strings" {
    cat >calc.c <<'END'
#include <hsrts_module.h>
HSRTS_MODULE("calc", "1.2", "Sums.");
HSRTS_PRIMITIVE(double, half, (double a), "Halves a number.") { return a / 2; }
END
    gcc -shared -fPIC -I"$BUNDLED/include" calc.c -o calc.so
    run soflav repl --path "$PWD" <<<$'require calc 1.1\nhalf(3)\nhelp half\nlist\nquit\n1'
    assert_success
    assert_lines 1.5 'primitive half double (double a)' 'Halves a number.' 'module calc 1.2' \
        'primitive half double (double a)'
    phrases 'require calc' 'load ./calc.so' '#define H half(1)' 'H' 'int list = 3;' 'list' ':help calc'
    assert_failure 1
    assert_line -n 0 --partial calc
    assert_equal "${lines[*]:1}" '0.5 3 module calc 1.2 Sums.'
}

@test "it runs on every flavour" {
    for flavour in "${FLAVOURS[@]}"; do
        run soflav run "$flavour" -- soflav repl <<<'hsrts_flavour()'
        assert_success
        assert_output "\"$flavour\""
    done
    run soflav run thr_debug -- soflav repl --cc gcc +RTS -N2 <<<'hsrts_workers()'
    assert_output 2
}

@test "no file is left after an end, an exit, a crash or a kill" {
    ulimit -c 0
    for ending in 0:1 3:'exit(3);' 4:'_Exit(4);' 139:'*(volatile int *)0 = 1;' 137:'raise(SIGKILL);'; do
        phrases '#include <signal.h>' "${ending#*:}"
        assert_equal "$status" "${ending%%:*}"
        assert_nothing_left
    done
}

@test "no file is left when it is killed while the compiler runs" {
    cat >killer <<'END'
#!/bin/sh
kill -KILL "$PPID"
touch "$TMPDIR/late"
END
    chmod +x killer
    CC=./killer phrases 1
    assert_failure 137
    assert_nothing_left
}

@test "--cc wins over CC, and a missing compiler is named" {
    CC=absent-cc phrases 1
    assert_failure 1
    assert_output --partial "'absent-cc'; name one with --cc"
    CC=absent-cc run soflav repl --cc 'tcc -DN=4' <<<N
    assert_output 4
}

@test "on a terminal, lines can be edited and recalled, and Ctrl-C drops a phrase" {
    run timeout 20 python3 - <<'END'
import os, pty, time
pid, terminal = pty.fork()
if pid == 0:
    os.execvpe("soflav", ["soflav", "repl"], dict(os.environ, TERM="vt100"))
def expect(text):
    seen = b""
    while text not in seen:
        seen += os.read(terminal, 1)
    time.sleep(0.1)
expect(b"> ")
for keys, answer in [(b"* 7\x016 \n", b"42\r\n> "), (b"\x10 + 1\n", b"43\r\n> "),
                     (b"(\n", b"... "), (b"\x03", b"> "), (b"4 * 11\n", b"44\r\n> ")]:
    os.write(terminal, keys)
    expect(answer)
os.write(terminal, b"quit\n")
print(os.waitpid(pid, 0)[1])
END
    assert_output 0
}

@test "output that cannot be written is a failure" {
    run -1 sh -c 'echo 1 | soflav repl >/dev/full'
    assert_output --partial 'cannot write to standard output'
}
