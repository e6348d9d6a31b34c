#!/bin/bash
# Every command beside its peer: on small input, on large input, and on a tenth of that.
# COMMAND_GROUPS picks from the functions at the end.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

cc -O2 -D_GNU_SOURCE "$ROOT/bench/commands/cost.c" -o cost
stubs=("-I$ROOT/rts/include" "-I$BUILD/include")
runtime=$BUNDLED/libHSrts-1.0.so

# Runs before each timed command. `out` is where commands write.
reset() {
    rm -rf out out.*
    [[ ! -d original ]] || cp -a original out
}

# cost COMMAND...: the least milliseconds of $ROUNDS runs, and that run's peak MiB.
cost() {
    local round
    for ((round = 0; round < ROUNDS; round++)); do
        reset
        "$SCRATCH/cost" "$@"
    done | sort -g | awk 'NR == 1 { printf "%s %.1f", $1, $2 / 1024 }'
}

# compare TITLE PEER_TITLE COMMAND... [--vs PEER...]: notes one size's figures for `report`.
compare() {
    local title=$1 peer=$2 ours=() figures theirs='- -'
    shift 2
    while (($#)) && [[ $1 != --vs ]]; do
        ours+=("$1")
        shift
    done
    figures=$(cost "${ours[@]}")
    (($# == 0)) || theirs=$(cost "${@:2}")
    echo "$title|$peer|${figures/ /|}|${theirs/ /|}" >>"$SCRATCH/figures"
}

# report UNIT CASE SMALL LARGE: runs CASE in a fresh directory for each size, and prints a table.
report() {
    local size
    : >figures
    for size in "$3" $(($4 / 10)) "$4"; do
        ROUNDS=$((size == $3 ? 9 : size == $4 ? ${LARGE_ROUNDS:-3} : 3))
        mkdir work
        (cd work && "$2" "$size")
        rm -rf work
    done
    table "$3, $(($4 / 10)) and $4 $1" Command ms Growth 'Peak MiB' Peer 'Its ms' 'Its MiB'
    awk -F'|' '
        !seen[$1]++ { order[++count] = $1 }
        { for (i = 3; i <= 6; i++) cell[$1, i] = cell[$1, i] (seen[$1] > 1 ? " / " : "") $i
          growth[$1] = last[$1] ? $3 / last[$1] : 0; last[$1] = $3; peer[$1] = $2 }
        END { for (n = 1; n <= count; n++) {
            t = order[n]; none = peer[t] == "-"
            printf "| %s | %s | %.1fx | %s | %s | %s | %s |\n", t, cell[t, 3], growth[t], cell[t, 4],
                peer[t], none ? "-" : cell[t, 5], none ? "-" : cell[t, 6] } }' figures
}

# functions COUNT: assembly for that many exported functions.
functions() {
    seq "$1" | sed 's/.*/.globl f&; .type f&, @function; f&: ret/'
    echo '.section .note.GNU-stack, ""'
}

# A program that calls COUNT libraries, each of which needs the runtime.
with_libraries() {
    local i
    mkdir lib
    echo 'const char *hsrts_flavour(void); const char *f(void) { return hsrts_flavour(); }' |
        cc -fPIC -c -xc - -o one.o
    echo '{ local: f; };' >exports
    for ((i = 1; i <= $1; i++)); do
        ld.gold -shared --hash-style=gnu one.o --defsym "f$i=f" --version-script exports \
            -soname "libp$i.so" "$runtime" -rpath "$BUNDLED" -o "lib/libp$i.so"
    done
    {
        seq "$1" | sed 's/.*/void f&(void);/'
        echo 'int main(void) {' && seq "$1" | sed 's/.*/f&();/' && echo '}'
    } | cc -c -xc - -o main.o
    seq "$1" | sed 's/^/-lp/' >libraries
    local line=(-fuse-ld=gold main.o -Llib @libraries "-Wl,-rpath,$PWD/lib")
    soflav cc "${line[@]}" -Wl,--flavour=thr -o app

    compare cc 'cc, flags by hand' soflav cc "${line[@]}" -Wl,--flavour=thr -o out \
        --vs cc "${line[@]}" "$runtime" "-Wl,-rpath,$BUNDLED/thr" -o out
    compare run env soflav run debug -- ./app --vs env "LD_LIBRARY_PATH=$BUNDLED/debug" ./app
    compare explain ldd soflav explain app --vs ldd app
    compare check 'ldd -r' soflav check app --vs ldd -r app
    compare 'abi FILE' 'ldd -r' soflav abi app --vs ldd -r app
    compare bundle 'cp -r' soflav bundle -o out app --vs cp -r lib out
    compare 'bundle --fuse' 'cp -r' soflav bundle --fuse -o out app --vs cp -r lib out
    mkdir original && cp app original
    local patch=(patchelf --set-rpath "$BUNDLED/debug:$PWD/lib" out/app)
    compare retarget patchelf soflav retarget debug out/app --vs "${patch[@]}"
    compare 'retarget --order' patchelf soflav retarget --order debug out/app --vs "${patch[@]}"
}

# A tree of COUNT files, of which a tenth are programs on the runtime.
with_files() {
    local i programs=()
    echo 'int main(void) { return 0; }' | soflav cc -xc - -Wl,--flavour=thr -s -o app
    seq -f tree/%g $(($1 / 10)) | xargs mkdir -p
    mkdir original
    for ((i = 1; i <= $1 / 10; i++)); do
        tee "tree/$i/"{1..9}.txt <<<text >/dev/null
        install app "tree/$i/app"
        ln "tree/$i/app" "original/$i"
        programs+=("out/$i")
    done
    compare check 'find, ldd -r' soflav check tree --vs find tree -name app -exec ldd -r {} +
    compare 'retarget, the programs' patchelf soflav retarget debug "${programs[@]}" \
        --vs patchelf --set-rpath "$BUNDLED/debug" "${programs[@]}"
}

# A family of two builds with COUNT functions.
with_symbols() {
    functions "$1" >big.s
    mkdir a b
    cc -shared big.s -Wl,-soname,libbig.so.1 -o a/libbig.so.1
    cc -shared big.s -Wl,-soname,libbig.so.1,-z,now -o b/libbig.so.1
    local builds=(vanilla=a/libbig.so.1 thr=b/libbig.so.1)
    soflav adopt libs big "${builds[@]}" >/dev/null
    compare 'adopt libs' - soflav adopt libs out "${builds[@]}"
    compare abi 'nm -D' soflav --layout big abi --vs nm -D {a,b}/libbig.so.1
    cc -shared big.s -Wl,--hash-style=sysv -o libold.so
    {
        echo '.data' && seq "$1" | sed 's/^/.dc.a f/'
        echo '.section .note.GNU-stack, ""'
    } >user.s
    cc -shared user.s -L. -lold "-Wl,-rpath,$PWD" -o libuser.so
    compare 'check, DT_HASH only' 'ldd -r' soflav check libuser.so --vs ldd -r libuser.so
}

# A module with COUNT primitives.
with_primitives() {
    {
        echo '#include <hsrts_module.h>'
        echo 'HSRTS_MODULE("big", "1.0", "");'
        seq "$1" | sed 's/.*/HSRTS_PRIMITIVE(long, p&, (long a), "") { return a + &; }/'
    } >big.c
    cc -fPIC -c "${stubs[@]}" big.c
    soflav module build big.o -o big.so >/dev/null
    compare 'module build' 'cc -shared' soflav module build big.o -o out.so \
        --vs cc -shared big.o -o out.so
    compare 'module info' 'readelf -p' soflav module info ./big.so --vs readelf -p hsrts big.so
    compare 'module load' - soflav module load ./big.so
}

with_modules() {
    cc -O2 -D_GNU_SOURCE "$ROOT/bench/modules/stamp.c" -o stamp
    cc -fPIC -shared -s "${stubs[@]}" "$ROOT/bench/modules/plugin_hsrts.c" -o template.so
    mkdir -p m/{00..19}
    ./stamp template.so m "$1"
    compare 'module load' - soflav module load m/*/*.so
}

with_arguments() {
    echo 'int main(void) { return 0; }' | cc -xc - -o nothing
    soflav cc -xc - -Wl,--flavour=thr -o app <<<'int main(void) { return 0; }'
    seq $(($1 / 2)) | sed 's,.*,-L/usr/lib/package&\n-lpackage&,' >arguments
    export SOFLAV_LD=$PWD/nothing
    compare 'ld --flavour' - "$BUNDLED/bin/ld" @arguments --flavour=thr -o app
    compare 'ld, no runtime' - "$BUNDLED/bin/ld" @arguments -o app
}

fixed() {
    ROUNDS=9
    : >figures
    compare list 'cat family.ini' soflav list --vs cat "$BUNDLED/family.ini"
    compare path 'pkg-config --variable' soflav path thr \
        --vs pkg-config --variable=libdir "$(find "$BUNDLED" -name '*-thr.pc' -print -quit)"
    compare 'module new' cp soflav module new out --vs cp "$ROOT/bench/modules/plugin_hsrts.c" out
    ROUNDS=3
    compare 'adopt ghc' - soflav adopt ghc out
    table 'Commands whose input does not grow' Command Peer ms 'Peak MiB' 'Its ms' 'Its MiB'
    sed 's/|/ | /g; s/.*/| & |/' figures
}

libraries() { report libraries with_libraries 2 2000; }
files() { report files with_files 10 50000; }
symbols() { report 'exported functions' with_symbols 10 100000; }
primitives() { report primitives with_primitives 1 10000; }
modules() { report modules with_modules 1 10000; }
arguments() { report 'linker arguments' with_arguments 10 100000; }

for group in ${COMMAND_GROUPS:-fixed arguments libraries files symbols primitives modules}; do
    "$group"
done
