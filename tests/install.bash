# Helpers for testing an installed soflav as a user who is not root, in the directory $AREA.
# shellcheck shell=bash disable=SC2154

# Bats' own scratch directory is closed to other users.
area_make() {
    AREA=$(realpath "$(mktemp -d)")
    export AREA
    area_give
}

area_give() {
    ((EUID != 0)) || chown -R nobody: "$AREA"
}

# as_user COMMAND...: runs it with no soflav on PATH, and nothing else from this environment.
as_user() {
    local drop=()
    ((EUID != 0)) || drop=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    "${drop[@]}" env -i HOME="$AREA" PATH=/usr/bin:/bin "$@"
}

# with_prefix PREFIX: runs standard input as a script, in a new directory with the demo's sources.
with_prefix() {
    local directory
    directory=$(as_user mktemp -d "$AREA/use.XXXXXX")
    install -m 644 "$ROOT"/examples/demo/*.[ch] "$directory"
    as_user env -C "$directory" PATH="$1/bin:/usr/bin:/bin" PREFIX="$1" bash -ec "$(cat)"
}

assert_c_example() {
    run -0 with_prefix "$1" <<'END'
soflav cc -shared -fPIC primes.c -lHSrts -o libprimes.so
soflav cc main.c -L. -lprimes -lHSrts -Wl,-rpath,'$ORIGIN' -Wl,--flavour=thr -o app
./app +RTS --info
soflav run debug -- ./app +RTS --info
ldd app
END
    assert_output --regexp '"[a-z_]*thr".*"[a-z_]*debug"'
    assert_output --partial "=> $1/"
}

assert_readme() {
    install -m 755 "$ROOT/tests/run-page" "$ROOT/README.md" "$AREA"
    run -0 with_prefix "$1" <<<'mkdir empty; cd empty; ~/run-page ~/README.md'
}

# refute_mention TREE TEXT...: no file's bytes and no link's target hold any of the texts.
refute_mention() {
    local text
    for text in "${@:2}"; do
        run -1 grep -rlF "$text" "$1"
        run -0 find "$1" -lname "*$text*"
        assert_output ''
    done
}
