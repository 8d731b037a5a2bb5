#!/usr/bin/env bash
# Copies the static library, with `waypost_` put before the name of every symbol that it defines. The copy links
# into a game that has a Lua or a Rust library of its own. Cargo has no step in which to do this.
#   build/prefix-symbols.sh target/release/libwaypost.a libwaypost.a
# For another system than Linux, set NM and OBJCOPY to llvm-nm and llvm-objcopy.
set -euo pipefail
names=$(mktemp)
trap 'rm -f "$names"' EXIT

# Rust's own libraries carry bitcode, which is of no use here, and which nm would try to read.
"${OBJCOPY:-objcopy}" --remove-section=.llvmbc --remove-section=.llvmcmd "$1" "$2"

# On macOS every name starts with an underscore. On Windows the archive also has the stubs of the system's own
# functions, each with a twin named `__imp_…`, and constants that the linker merges by name.
"${NM:-nm}" --extern-only --defined-only --format=just-symbols "$2" 2>/dev/null | tr -d '\r' | sort -u | awk '
  /^$|:$/ { next }
  /^__imp_/ { imported[substr($0, 7)]; next }
  /^_waypost_open$/ { underscore = "_" }
  !/^_?waypost_|IMPORT_DESCRIPTOR|NULL_THUNK_DATA|^_head_|_iname$|^__(real|xmm|ymm)@|^\?|^\./ { names[$0] }
  END { for (name in names) if (!(name in imported)) print name, underscore "waypost_private_" name }
' >"$names"
"${OBJCOPY:-objcopy}" --redefine-syms="$names" "$2"
