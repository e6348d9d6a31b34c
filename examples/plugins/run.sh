#!/bin/bash
# run.sh DIR: builds two plugins, a Haskell library and their host in DIR, and runs the host on two
# flavours. Needs soflav and ghc on PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: run.sh DIR}"
cd "$1"

soflav module build "$here/shapes.c" -o plugins/
soflav module build "$here/pizza.c" -o plugins/
soflav cc "$here/host.c" -lHSrts -o host

soflav adopt ghc ghc-rts >/dev/null
ghc-rts/bin/ghc -v0 -dynamic -shared -fPIC -outputdir objects "$here/Slices.hs" -o libslices.so

./host plugins ./libslices.so
soflav run thr_debug -- ./host plugins ./libslices.so +RTS -N2
