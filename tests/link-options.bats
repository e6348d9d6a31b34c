#!/usr/bin/env bats
# The wrapper reads a line as the linkers do. Each rule is held against a real linker.
# shellcheck disable=SC2016,SC2030,SC2031

load common
load link

# role ARGUMENT...: the role and the flavour that the wrapper gives this line.
role() {
    "$BUNDLED/bin/ld" --soflav-dry-run "$@" | sed -n 's/^\(role\|flavour\): //p' | xargs
}

@test "LD_RUN_PATH reaches the output only with a linker that reads it" {
    export LD_RUN_PATH=/from/environment
    for linker in bfd gold lld mold; do
        "ld.$linker" -shared "$PARTS/foo.o" -o stock.so
        "$BUNDLED/bin/ld.$linker" -shared "$PARTS/foo.o" -lHSrts -o wrapped.so
        stock=$(dynamic RUNPATH stock.so)
        assert_equal "$(dynamic RUNPATH wrapped.so)" "$BUNDLED/.${stock:+:$stock}"
    done
    ln -s "$(command -v mold)" ld
    SOFLAV_LD=$PWD/ld "$BUNDLED/bin/ld" -shared "$PARTS/foo.o" -lHSrts -o wrapped.so
    assert_equal "$(dynamic RUNPATH wrapped.so)" "$BUNDLED/."
}

@test "every spelling of a shared link gives a library that needs its threads" {
    for spelling in -sh --share -Bsh -G '-pie -shared' '-shared --no-dynamic-linker' \
        '-shared --disable-new' '-shared --pu -Bst --po' '-shared -non -ca' '-shared -stati -Bd'; do
        read -ra words <<<"$spelling"
        "$BUNDLED/bin/ld.bfd" "${words[@]}" --outp lib.so "$PARTS/foo.o" -lHSrts --flavour=thr
        runs_on thr "$PARTS/host" ./lib.so
        run -0 dynamic NEEDED lib.so
        assert_output --partial needs-threads
    done
}

@test "an abbreviated partial or static link is left alone" {
    "$BUNDLED/bin/ld.bfd" --relo "$PARTS/foo.o" --flavour=thr -o part.o
    readelf -h part.o | grep -q 'REL '
    for option in -stati -Bst -non --no-dy; do
        assert_equal "$(role "$option" a.o -lHSrts)" "none none"
    done
}

@test "the last word on the kind of output and on the interpreter holds" {
    assert_equal "$(role -shared -pie a.o --flavour=thr)" "executable thr"
    soflav cc "$PARTS"/{main,foo}.o -o app -Wl,--flavour=thr,--no-dynamic-linker \
        -Wl,-I,"$(readelf -lW "$PARTS/host" | sed -n 's/.*interpreter: \(.*\)]/\1/p')"
    runs_on thr ./app
}

@test "where -shared meets -pie or -no-pie, the role is that of what each linker makes" {
    for case in 'bfd -shared -no-pie' 'bfd -shared -no-pi' 'bfd -no-pie -shared' 'bfd -pie -shared' \
        'gold -shared -pie -no-pie' 'lld -shared -no-pie' 'lld -shared -pie -no-pie' \
        'mold -pie -shared' 'mold -shared -no-pie' 'mold -shared -pie --no-pic-executable'; do
        read -ra words <<<"$case"
        line=("$BUNDLED/bin/ld.${words[0]}" "${words[@]:1}" "$PARTS/foo.o" --flavour=thr -o out)
        "${line[@]}" 2>/dev/null
        made='foreign library'
        ! readelf -hd out | grep -qE 'EXEC|Flags:.* PIE' || made=executable
        assert_equal "$case $("${line[@]}" --soflav-dry-run | head -n1)" "$case role: $made"
    done
}

@test "the separate value of one linker's own option is not an input" {
    for option in -C --remap-inputs-file --thinlto-cache-dir --lto-obj-path --son; do
        assert_equal "$(role a.o "$option" "$SONAME")" "none none"
    done
}

@test "a -L under the sysroot chooses the flavour that the linker would find there" {
    for directory in '=/thr' '$SYSROOT/thr'; do
        line=(-shared "-L$directory" "--sysroot=$BUNDLED" "$PARTS/foo.o" "-l:$SONAME" -o lib.so)
        ld.bfd -t "${line[@]}" | grep -qF "$BUNDLED/thr/$SONAME"
        assert_equal "$(role "${line[@]}")" "foreign library thr (needs threads)"
    done
}
