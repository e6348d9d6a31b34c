#!/usr/bin/env bats
# family.ini as people save it, and as they get it wrong.

load common

# edited SED_SCRIPT: lists a layout whose manifest is the bundled one with that edit.
edited() {
    [[ -d layout ]] || cp -a "$BUNDLED" layout
    sed -E "$1" "$BUNDLED/family.ini" >layout/family.ini
    soflav --layout layout path thr
}

@test "line ends, a byte order mark, indents, comments and letter case change nothing" {
    for script in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/^/  /' 's/$/ ; note\n/' 's/ = /=/' \
        's/^(\[family|\[flavour|[a-z_]+ )/\U\1/' "1i # $(printf 'long %.0s' {1..500})"; do
        run -0 edited "$script"
        assert_output "$PWD/layout/thr"
    done
}

@test "a faulty manifest is refused with the cause" {
    while IFS='|' read -r script message; do
        run -1 edited "$script"
        assert_output --partial "family.ini: $message"
    done <<'END'
s/^format = 1/novel = yes\nformat = 2/|format 2 is not one that this soflav reads
/^soname/d|[family] has no 'soname'
s,^soname = ,&../,|'soname' must be a plain file name
s/^default = .*/default = fast/|the default, 'fast', is not one of the flavours
s/^witness.*/& # note/|'witness' has quotes, a no-break space or a comment
s/^witness.*/&\nclients = "libHS*"/|'clients' has quotes
s/^traits = l/&\nstock_name =\xc2\xa0libl.so/|'stock_name' has quotes, a no-break space
s/^version/verison/|[family] has no key called 'verison'
s/flavour debug/flavour tls/|'tls' cannot name a flavour: the loader searches
s/flavour l\]/flavour THR]/|there are two flavours called 'THR'
2i nonsense|line 2 is not
END
}

@test "a rebuilt GHC is noticed whatever the letter case of its section and keys" {
    "$FIXTURES/ghc/mock.sh" "$PWD/ghc" 8.6.5 libHSrts rts vanilla
    soflav adopt ghc rts --ghc ghc/bin/ghc
    sed -Ei 's/^(\[ghc|[a-z_.0-9]+ )/\U\1/' rts/family.ini
    rts/bin/ghc --version
    echo >>ghc/bin/ghc
    run -1 rts/bin/ghc --version
    assert_output --partial 'has changed; adopt it again'
}
