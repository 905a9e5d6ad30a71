#!/bin/bash
# names.sh ARCHIVE...: fails if one gives the linker a name that a game might use too.
set -eu -o pipefail

# C reserves names with __, and has none with a dot.
for archive in "$@"; do
    names=$("${NM:-nm}" -g --defined-only -A "$archive" | awk '{print $NF}')
    grep -qx rs_clock_create <<<"$names"
    if grep -Ev '^(rs_|__|\.)' <<<"$names"; then
        echo "$archive gives the linker the names above, which lack rs_." >&2
        exit 1
    fi
done
