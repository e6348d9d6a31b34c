#!/bin/bash
# run.sh SOFLAV DIR: links a library and a program once, in DIR, and runs them on three flavours.
set -euo pipefail

PATH=$(dirname "$(realpath "$1")"):$PATH
unset SOFLAV_LAYOUT LD_LIBRARY_PATH LD_PRELOAD HSRTS
mkdir -p "$2"
cp "$(dirname "$0")"/*.[ch] "$2"
cd "$2"
ulimit -c 0

# Prints a command as it would be typed, then runs it.
show() {
    echo "\$ $1"
    eval "$1"
}

printf '\n# Link one library and one program, once.\n'
show 'soflav cc -shared -fPIC primes.c -lHSrts -o libprimes.so'
show "soflav cc main.c -L. -lprimes -lHSrts -Wl,-rpath,'\$ORIGIN' -o app"

printf '\n# With no choice made, they run on the default flavour.\n'
show './app'

printf '\n# The threaded flavour shares out the same tasks.\n'
show 'soflav run thr -- ./app +RTS -N4'

printf '\n# The debug flavour catches the bug in the library, and stops the program.\n'
status=0
# The shell's own notice of the abort is dropped; the runtime's report is kept.
{ show 'soflav run debug -- ./app 2>&1' || status=$?; } 2>/dev/null
if ((status != 128 + $(kill -l ABRT))); then
    echo "The debug flavour should have aborted, but the status was $status." >&2
    exit 1
fi

printf '\n# Three flavours, no relink. The files are in %s.\n' "$2"
