# Modules and hosts built by plain compilers against the bundled layout.
# shellcheck shell=bash

unset HSRTS_MODULE_PATH HSRTS_LIBRARIES HSRTS_IGNORE_LIBRARIES
INCLUDES=(-I"$BUNDLED/include" -I"$FIXTURES/module")
RUNTIME=$BUILD/rts/vanilla/libHSrts-1.0.so

# unit FILE TEXT [FLAGS]: compiles TEXT, after plugin.h, with $COMPILER and any $HEADERS first.
unit() {
    printf '#include "plugin.h"\n%b\n' "$2" |
        "${COMPILER:-cc}" ${HEADERS:+-I"$HEADERS"} "${INCLUDES[@]}" -fPIC -o "$1" -xc - -xnone "${@:3}"
}

# module FILE TEXT [FLAGS]: a module named $NAME or after FILE, of version $VERSION or 1.0.
module() {
    local name=${NAME:-$(basename "$1" .so)}
    unit "$1" "HSRTS_MODULE(\"$name\", \"${VERSION:-1.0}\", \"About $name.\");\n$2" -shared "${@:3}"
}

# host_unit FILE TEXT [FLAGS]: compiles TEXT as part of a host.
host_unit() {
    printf '#include <hsrts_host.h>\nint printf(const char *, ...);\n%b\n' "$2" |
        cc "${INCLUDES[@]}" -fPIC -o "$1" -xc - -xnone "${@:3}"
}

# host_link FILE [INPUTS]: the scripted host.
host_link() {
    cc -o "$1" "$BATS_FILE_TMPDIR/host.o" "${@:2}" "$RUNTIME"
}

host_build() {
    cd "$BATS_FILE_TMPDIR" || return
    cc "${INCLUDES[@]}" -c "$FIXTURES/module/host.c"
    host_link host
}

# host COMMANDS: runs $HOST or the scripted host under $FLAVOUR, with ./ as its load path.
host() {
    HSRTS_MODULE_PATH=${HSRTS_MODULE_PATH-$PWD} LD_LIBRARY_PATH=$BUILD/rts/${FLAVOUR:-vanilla} \
        timeout 20 "${HOST:-$BATS_FILE_TMPDIR/host}" "$@"
}

# printed PATTERN...: the output is exactly these lines, each a glob.
# shellcheck disable=SC2053,SC2154
printed() {
    local IFS=$'\n'
    [[ ${#lines[@]} == "$#" && $output == $* ]] ||
        fail "expected:"$'\n'"$*"$'\n'"got:"$'\n'"$output"
}
