#!/bin/bash
# Start-up of Haskell programs: as stock GHC links them, through the wrapper, bundled and fused, with
# the static build as the floor. The main figures also go to $BUILD/bench/startup.tsv, and are
# drawn in docs/startup.svg.
#   SOFLAV_BENCH_DIR       keeps the builds; a rerun reuses those that soflav has no part in
#   SOFLAV_BENCH_PROGRAMS  which of the programs to measure; all by default
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

SOURCES=$ROOT/bench/startup
FIGURES=$BUILD/bench/startup.tsv
declare -A PACKAGE=([hello]=base [aeson]=aeson [pandoc]=pandoc [cabal]=Cabal [ghc]=ghc)
read -ra PROGRAMS <<<"${SOFLAV_BENCH_PROGRAMS:-hello aeson pandoc cabal ghc}"
mapfile -t FLAVOURS < <(sed -n 's/^FLAVOUR(\([a-z_]*\),.*/\1/p' "$ROOT/flavours/table.def")
LIBDIR=$(ghc --print-libdir)

die() {
    echo "bench/startup.sh: $*" >&2
    exit 1
}

# once FILE COMMAND...: runs COMMAND -o FILE, unless an earlier run has.
once() {
    local file=$1
    shift
    [[ -e $file ]] || "$@" -o "$file"
}

# compile NAME FLAG...: to NAME.o in the working directory.
compile() {
    local name=$1
    shift
    [[ $name.o -nt $SOURCES/$name.hs ]] && return
    ghc -v0 -O -c "$@" "$SOURCES/$name.hs" -o "$name.o" -ohi "$name.hi" -stubdir .
    rm -f "$name" "lib${name,}.so" "../store/stock-$name"
}

# inside BUNDLE NAME: the path of a file in a bundle.
inside() {
    find "$PWD/$1" -mindepth 1 -name "$2" -print -quit | grep . || die "$1 has no $2"
}

# make_bundles NAME: of wrapped/NAME, in plain/ and fused/. Adds a row to the file `bundles`.
make_bundles() {
    local kind seconds kib cells=() options=()
    for kind in plain fused; do
        /usr/bin/time -f '%e %M' -o usage \
            soflav bundle "${options[@]}" -o "$kind/$1" "wrapped/$1" >/dev/null ||
            die "cannot make the $kind bundle of $1"
        read -r seconds kib <usage
        cells+=("$seconds" $((kib / 1024)) "$(du -sm --apparent-size "$kind/$1" | cut -f 1)")
        options=(--fuse)
    done
    row "$1" "${cells[@]}" >>bundles
}

build_program() {
    local name=$1 flags=(-v0 -rtsopts -package "${PACKAGE[$1]}")
    (cd stock && compile "$name" -dynamic "${flags[@]}")
    (cd static && compile "$name" "${flags[@]}")
    once "stock/$name" ghc -dynamic "${flags[@]}" "stock/$name.o"
    once "static/$name" ghc "${flags[@]}" "static/$name.o"
    rts/bin/ghc -dynamic "${flags[@]}" "stock/$name.o" -o "wrapped/$name"
    make_bundles "$name"
}

build_library() {
    local flags=(-v0 -dynamic -shared -package pandoc stock/Markdown.o)
    (cd stock && compile Markdown -dynamic -fPIC)
    once stock/libmarkdown.so ghc "${flags[@]}" -flink-rts
    rts/bin/ghc "${flags[@]}" -o wrapped/libmarkdown.so
    cc -O2 "$SOURCES/host.c" -o host
    make_bundles libmarkdown.so
}

# builds_of NAME: sets BUILDS to its stock, wrapped, bundled and fused files.
builds_of() {
    BUILDS=("$PWD/stock/$1" "$PWD/wrapped/$1")
    BUILDS+=("$(inside "plain/$1" "$1")")
    BUILDS+=("$(inside "fused/$1" "$1")")
}

# race_files ROUNDS WORD...: races the words once for each of BUILDS, which takes the place of {}.
race_files() {
    local rounds=$1 file commands=()
    shift
    for file in "${BUILDS[@]}"; do
        commands+=(--vs "${@/'{}'/"$file"}")
    done
    race "$rounds" "${commands[@]:1}"
}

# report CASE KIND...: a row from MS, each time with its gain over the first.
report() {
    local name=$1 kinds=("${@:2}") cells=() i
    for i in "${!MS[@]}"; do
        cells+=("${MS[i]}")
        ((i == 0)) || cells[i]+=" ($(ratio "${MS[0]}" "${MS[i]}"))"
        printf '%s\t%s\t%s\n' "$name" "${kinds[i]}" "${MS[i]}" >>"$SCRATCH/figures"
    done
    row "$name" "${cells[@]}"
}

# work NAME COMMAND...: gives a program real work, and prints its output.
work() {
    local name=$1
    shift
    case $name in
    hello) "$@" ;;
    aeson) "$@" <input.json ;;
    cabal) "$@" <"$SOURCES/input.cabal" ;;
    ghc) "$@" "$LIBDIR" <"$SOURCES/Markdown.hs" ;;
    pandoc) "$@" <input.md ;;
    libmarkdown.so) "${@:1:$#-1}" ./host "${!#}" markdown_filter <input.md ;;
    esac 2>errors || die "$* failed: $(<errors)"
}

# A copy of the packages that pandoc needs, each in a directory of its own and with a search path
# that names those of its dependencies, as in cabal's store.
build_store() {
    local library name need id path
    local -A directory
    [[ -e store/package.db/package.cache ]] && return
    mkdir -p store/package.db
    ldd stock/pandoc | awk '/libHS/ { print $3 }' >libraries
    while read -r library; do
        name=${library##*/} id=${name#libHS} id=${id%-ghc*}
        directory[$name]=${library%/*}
        [[ $library == "$LIBDIR"/* ]] || directory[$name]=$PWD/store/$id
    done <libraries
    while read -r library; do
        [[ $library != "$LIBDIR"/* ]] || continue
        path=$(patchelf --print-needed "$library" | while read -r need; do
            echo "${directory[$need]:-}"
        done | sed '/^$/d' | paste -sd :)
        name=${library##*/} id=${directory[$name]##*/}
        mkdir -p "store/$id"
        patchelf --set-rpath "$path" --output "store/$id/$name" "$library"
        ghc-pkg describe --expand-pkgroot --unit-id "$id" |
            awk '/^[^ ]/ { drop = /^(dynamic-library-dirs|pkgroot):/ } !drop' >"store/package.db/$id.conf"
        echo "dynamic-library-dirs: \"$PWD/store/$id\"" >>"store/package.db/$id.conf"
    done <libraries
    ghc-pkg recache --package-db store/package.db
}

measure_store() {
    local flags=(-v0 -dynamic -rtsopts -package-db store/package.db -package pandoc stock/pandoc.o)
    build_store
    once store/stock-pandoc ghc "${flags[@]}"
    rts/bin/ghc "${flags[@]}" -o wrapped/store-pandoc
    BUILDS=(store/stock-pandoc wrapped/store-pandoc)
    local file opens=()
    for file in "${BUILDS[@]}"; do
        soflav explain --startup --json "$file" >explanation
        jq -r '.objects[].path' explanation | xargs -d '\n' realpath | grep -F "$PWD/store/" \
            >/dev/null || die "$file does not load from the store"
        opens+=("$(jq .startup.failed_opens explanation)")
    done
    table 'One directory per package' Program 'ghc -dynamic' Wrapper
    race_files 50 {} +RTS --info
    report 'pandoc, store' stock wrapped
    row 'failed opens' "${opens[@]}"
}

measure_programs() {
    local name
    table 'PROGRAM +RTS --info (ms)' Program 'ghc -dynamic' Wrapper Bundle Fused Static
    for name in "${PROGRAMS[@]}"; do
        builds_of "$name"
        BUILDS+=("static/$name")
        race_files "$([[ $name == pandoc ]] && echo 50 || echo 200)" {} +RTS --info
        report "$name" stock wrapped bundled fused static
    done
}

measure_dlopen() {
    table 'dlopen of a foreign library on pandoc (ms)' Case 'ghc -dynamic' Wrapper Bundle Fused
    builds_of libmarkdown.so
    race_files 50 ./host {}
    report dlopen stock wrapped bundled fused
}

measure_memory() {
    local name file cells
    table 'Peak resident memory on real work (MiB)' Program 'ghc -dynamic' Wrapper Bundle Fused Static
    for name in "${PROGRAMS[@]}"; do
        builds_of "$name"
        cells=()
        for file in "${BUILDS[@]}" "static/$name"; do
            work "$name" /usr/bin/time -f %M -o usage "$file" >/dev/null
            cells+=("$(awk '{ printf "%.1f", $1 / 1024 }' usage)")
        done
        row "$name" "${cells[@]}"
    done
}

measure_links() {
    local name line
    table 'The link (ms)' Program 'ghc -dynamic' 'Wrapper, unordered' Wrapper 'Ordering costs'
    for name in "${PROGRAMS[@]}"; do
        line=(-v0 -fforce-recomp -dynamic -package "${PACKAGE[$name]}" "stock/$name.o" -o linked)
        race 11 ghc "${line[@]}" --vs env SOFLAV_NO_ORDER=1 rts/bin/ghc "${line[@]}" \
            --vs rts/bin/ghc "${line[@]}"
        row "$name" "${MS[@]}" "$(ratio "${MS[2]}" "${MS[1]}")"
    done
}

# check_fused NAME: under each flavour, the fused build prints what the stock one does.
check_fused() {
    local name=$1 flavour launch
    builds_of "$name"
    work "$name" env "${BUILDS[0]}" >expected
    [[ -s expected ]] || die "the stock $name printed nothing"
    for flavour in "${FLAVOURS[@]}"; do
        launch=(env "LD_LIBRARY_PATH=$(soflav --layout "$PWD/fused/$name/lib/rts" path "$flavour")")
        [[ $("${launch[@]}" soflav explain --json "${BUILDS[3]}" | jq -r .flavour) == "$flavour" ]] ||
            die "the fused $name does not take the $flavour flavour"
        work "$name" "${launch[@]}" "${BUILDS[3]}" >actual
        cmp expected actual || die "the fused $name prints something else under $flavour"
    done
    row "$name" "$(wc -c <expected)" "${FLAVOURS[*]}"
}

soflav bundle --help 2>&1 | grep -e --fuse >/dev/null || die "this soflav has no 'bundle --fuse'"
[[ ${SOFLAV_BENCH_DIR:-/} == /* ]] || die 'SOFLAV_BENCH_DIR must be an absolute path'
mkdir -p "${SOFLAV_BENCH_DIR:-$SCRATCH}/startup" "$BUILD/bench"
cd -P "${SOFLAV_BENCH_DIR:-$SCRATCH}/startup"
rm -rf rts wrapped plain fused bundles
mkdir -p stock static wrapped plain fused
unset SOFLAV_NO_ORDER
soflav adopt ghc rts >/dev/null
cat "$ROOT"/docs/{commands,explain}.md >input.md
jq -n '[range(5000) | {id: ., name: "item \(.) é", parts: [. / 8, null, true]}]' >input.json

FILES=("${PROGRAMS[@]}")
for name in "${PROGRAMS[@]}"; do
    build_program "$name"
done
measure_programs
if [[ " ${PROGRAMS[*]} " == *' pandoc '* ]]; then
    FILES+=(libmarkdown.so)
    build_library
    measure_dlopen
    measure_store
fi
measure_memory
measure_links
table 'Making a bundle' File 'Plain: s' 'peak MiB' 'size MiB' 'Fused: s' 'peak MiB' 'size MiB'
cat bundles
table 'Fused output is the same as stock' File Bytes Flavours
for name in "${FILES[@]}"; do
    check_fused "$name"
done
printf 'case\tbuild\tms\n' | cat - "$SCRATCH/figures" >"$FIGURES"
# A run of only some programs must not replace the README's chart.
if [[ -z ${SOFLAV_BENCH_PROGRAMS:-} ]]; then
    awk -v only='hello aeson pandoc dlopen' -f "$ROOT/bench/chart.awk" "$FIGURES" >"$SCRATCH/chart"
    cp "$SCRATCH/chart" "$ROOT/docs/startup.svg"
fi
