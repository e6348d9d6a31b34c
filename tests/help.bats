#!/usr/bin/env bats
# --help, --version, the man pages and shell completion.

load common

MAN=$BUILD/share/man

commands() {
    sed -n 's/^COMMAND(\(.*\))$/\1/p' "$ROOT/cli/commands.def" | tr _ ' '
}

page() {
    groff -man -Tascii -P-cbou -rLL=2000n "$MAN/$1"
}

# example PAGE FIRST LAST: the lines of a page's example, from one pattern to another.
example() {
    page "$1" | sed -n '/^EXAMPLES/,/^SEE ALSO/p' | sed -n "s/^ *//; /$2/,/$3/p"
}

# completes SHELL: each row is what is typed before a Tab, and what the line becomes.
completes() {
    mkdir 'my layout'
    touch main.c my-file
    sed 's/flavour thr_l/flavour odd/' "$BUNDLED/family.ini" >'my layout/family.ini'
    cat >rows <<'END'
soflav ret|soflav retarget
soflav --v|soflav --version
soflav adopt g|soflav adopt ghc
soflav module b|soflav module build
soflav explain --dl|soflav explain --dlopen
soflav module load --c|soflav module load --call
soflav explain --json ma|soflav explain --json main.c
soflav path --json v|soflav path --json vanilla
soflav retarget thr ma|soflav retarget thr main.c
soflav list ma|soflav list ma
soflav cc -W|soflav cc -Wl,--flavour=
soflav cc -Wl,--flavour=thr_d|soflav cc -Wl,--flavour=thr_debug
soflav bundle --flavour thr,d|soflav bundle --flavour thr,debug
soflav adopt libs out thr=ma|soflav adopt libs out thr=main.c
soflav --layout my|soflav --layout my\ layout/
soflav run o|soflav run o
soflav --layout my\ layout run o|soflav --layout my\ layout run odd
soflav --layout=~/'my layout' path o|soflav --layout=~/'my layout' path odd
soflav run thr -- sha256s|soflav run thr -- sha256sum
soflav --layout=. run thr -- soflav ret|soflav --layout=. run thr -- soflav retarget
END
    cut -d '|' -f 1 rows >typed
    timeout 60 zsh -f "$FIXTURES/completion/type.zsh" "$1" "$BUILD/share" <typed >completed
    cut -d '|' -f 2 rows | diff - completed
}

@test "--version prints the Makefile's version" {
    run -0 soflav --version
    assert_output "soflav $(sed -n 's/^VERSION := //p' "$ROOT/Makefile")"
}

@test "every command has --help with an example, and all of it is in soflav(1)" {
    page man1/soflav.1 | tr -s ' \n' ' ' >manual
    [ -s manual ]
    while read -ra name; do
        soflav "${name[@]}" --help >help </dev/null
        grep -q "^usage: soflav ${name[*]}" help
        grep -A1 '^Example:' help | grep -q "soflav .*${name[*]}"
        sed 's/^usage: //; /^Options:$/d; /^$/d' help | tr -s ' ' >expected
        # shellcheck disable=SC2016
        run -0 awk 'NR == FNR { manual = $0; next } !index(manual, $0)' manual expected
        assert_output ''
    done < <(commands)
}

@test "the man pages render without warnings" {
    for file in man1/soflav.1 man1/soflav-wrapper.1 man3/hsrts.3 man5/family.ini.5; do
        run -0 groff -man -ww -z -Tutf8 "$MAN/$file"
        assert_output ''
    done
}

@test "hsrts(3) has the header's prototypes, and its example runs" {
    page man3/hsrts.3 | sed -n '/^SYNOPSIS/,/Link with/p' | sed '1d;$d' >main.c
    example man3/hsrts.3 '^#include <hsrts' '^}' >>main.c
    soflav cc -Werror main.c -lHSrts -Wl,--flavour=thr
    run -0 ./a.out
    assert_output thr
}

@test "the example in family.ini(5) is a manifest" {
    example man5/family.ini.5 '^.family' '= thr' >family.ini
    run -0 soflav --layout . list
    assert_line --regexp '^thr +threaded'
}

@test "bash completes commands, options, the layout's flavours and files" {
    completes bash
}

@test "zsh completes commands, options, the layout's flavours and files" {
    completes zsh
}
