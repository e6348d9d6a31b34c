#!/bin/bash
# run.sh [DIR]: builds two Haskell libraries with stock GHC and through a layout, in DIR, and loads
# each pair into Python. Needs soflav, ghc, cabal and python3 on PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
if (($#)); then
    mkdir -p "$1"
    work=$(cd "$1" && pwd)
else
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
fi
ulimit -c 0

# build NAME COMPILER: leaves libplain.so and libthreaded.so in $work/NAME.
build() {
    (cd "$here" && cabal build -v0 --offline --builddir="$work/dist-$1" -w "$2" all)
    mkdir -p "$work/$1"
    find "$work/dist-$1" -name 'lib*.so' -exec cp -t "$work/$1" {} +
}

load() {
    python3 "$here/host.py" "$work/$1/libthreaded.so" "$work/$1/libplain.so"
}

echo "== stock GHC"
build stock ghc
load stock || echo "failed with status $?"

echo "== through a layout"
soflav adopt ghc "$work/rts" >/dev/null
build adopted "$work/rts/bin/ghc"
load adopted
