# Sourced by every benchmark: where the build is, a scratch directory, and how to time and report.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
BUILD=${SOFLAV_BUILD:-$ROOT/build}
BUNDLED=$BUILD/lib/soflav/rts
PATH=$BUILD/bin:$PATH
unset LD_PRELOAD LD_LIBRARY_PATH LD_RUN_PATH SOFLAV_LAYOUT HSRTS GHCRTS MAKEFLAGS

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"
cc -O2 -D_GNU_SOURCE "$ROOT/bench/race.c" -o race

# race [--cpu] ROUNDS COMMAND... [--vs COMMAND...]...: sets MS to each command's median milliseconds.
race() {
    local medians
    medians=$("$SCRATCH/race" "$@")
    read -ra MS <<<"$medians"
}

# ratio A B
ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2fx", a / b }'
}

# table TITLE COLUMN... starts a Markdown table, and row CELL... adds to it.
table() {
    printf '\n## %s\n\n' "$1"
    shift
    row "$@"
    row "${@/*/---}"
}

row() {
    printf '| %s ' "$@"
    echo '|'
}
