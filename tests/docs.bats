#!/usr/bin/env bats
# The manual's commands work as shown. tests/run-page says how a block is marked.
# shellcheck disable=SC2016

load common

# follow PAGE: as a reader would, beside a copy of the examples.
follow() {
    cp -r "$ROOT/examples" .
    LC_ALL=C.UTF-8 "$ROOT/tests/run-page" "$ROOT/$1"
}

# page MARK LINE...: runs a page of one block.
page() {
    printf '%s\n' '```'"$1" "${@:2}" '```' >page.md
    "$ROOT/tests/run-page" page.md
}

prose() {
    awk '/^```/ { code = !code; next } !code' "$1"
}

# anchors PAGE: as GitHub derives them from the headings.
anchors() {
    prose "$1" | sed -n 's/^#\+ //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

# broken_links PAGE...
broken_links() {
    local page link target
    for page; do
        while read -r link; do
            target=$(dirname "$page")/${link%%#*}
            [[ $link != '#'* ]] || target=$page
            if [[ ! -e $target ]] ||
                { [[ $link == *'#'* ]] && ! anchors "$target" | grep -qxFe "${link#*#}"; }; then
                echo "$page: $link"
            fi
        done < <(prose "$page" | sed 's/`[^`]*`//g' | grep -oP '\]\(\K[^):]+(?=\))')
    done
}

@test "the README's examples work as shown" {
    follow README.md
}

@test "shipping a Haskell library to Python works as shown" {
    follow docs/python.md
}

@test "debugging a deployed program works as shown" {
    follow docs/debugging.md
}

@test "giving a library flavours works as shown" {
    follow docs/families.md
}

@test "writing a module works as shown" {
    follow docs/writing-modules.md
}

@test "the example of a finding is what check prints" {
    follow docs/findings.md
}

@test "a page fails on wrong output, a wrong status, an unknown mark or nothing to run" {
    page 'console run' '$ x=3' '$ echo "[1] 2 $x"' '[1] ... 3'
    page 'console fails' '$ true' '$ false'
    run -1 page 'console run' '$ echo one' 'o*'
    assert_line 'page.md:1: this block failed'
    run -1 page 'console run' '$ echo unshown'
    run -1 page 'console run' '$ false' '$ true'
    run -1 page 'console fails' '$ true'
    run -1 page 'sh run' false true
    run -1 page 'sh rnu' true
    run -1 page sh true
}

@test "every link leads to a file, and to a heading in it" {
    printf '# A `b`\n[1](#a-b) [2](#c) [3](gone.md)\n' >page.md
    run broken_links page.md
    assert_output $'page.md: #c\npage.md: gone.md'
    run broken_links "$ROOT"/*.md "$ROOT"/docs/*.md
    assert_output ''
}

@test "the README lists every page" {
    for page in "$ROOT"/docs/*.md; do
        grep -qF "(docs/${page##*/})" "$ROOT/README.md" || fail "not listed: $page"
    done
}

@test "the chart's bars are in proportion to the figures" {
    printf 'case\tbuild\tms\na<b\tstock\t80\na<b\tfused\t20\n' >figures.tsv
    awk -f "$ROOT/bench/chart.awk" figures.tsv >chart.svg
    run python3 -c '
import xml.etree.ElementTree as tree
chart = tree.parse("chart.svg")
stock, fused = (float(bar.get("width")) for bar in chart.findall(".//*[@class=\"bar\"]"))
print(stock / fused, *chart.getroot().itertext())'
    assert_output --regexp '^4\.0 .*a<b.*20\.0 ms, 4\.00x'
}
