#!/bin/bash
# commands.sh SOFLAV: every command's --help, as scdoc.
set -euo pipefail

"$1" --help | sed -n 's/^  \([a-z][a-z ]*[a-z]\)\( [^a-z].*\)\{0,1\} *$/\1/p' | while read -ra name; do
    "$1" "${name[@]}" --help </dev/null | awk -v name="${name[*]}" '
        function text(s) { gsub(/[\\*_]/, "\\\\&", s); sub(/^[-.#|:;[]/, "\\\\&", s); return s }
        NR == 1 {
            print "## " name "\n\n*soflav " name "*" text(substr($0, length("usage: soflav " name) + 1))
            next
        }
        /^Options:$/ { next }
        /^Example:$/ { print "Example:\n\n```"; example = 1; next }
        example { gsub(/\\/, "&&"); print substr($0, 3); next }
        { sub(/^ +/, "") }
        /^[-+]/ && match($0, /  +/) {
            option = substr($0, 1, RSTART - 1)
            print "*" text(option) "*\n\t" text(substr($0, RSTART + RLENGTH)) "\n"
            next
        }
        { print text($0) }
        END { if (example) print "```\n" }'
done
