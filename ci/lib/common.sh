# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What every script in ci/ starts with: the checkout as the current folder, and messages.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Paths inside the checkout are hashed as relative ones, so that every clone shares one cache.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

# Debian's Python modules are visible only to Debian's python3, which another may shadow.
if [[ -f /etc/debian_version ]]; then
   mkdir -p build/host-bin
   ln -sfn /usr/bin/python3 build/host-bin/python3
   PATH=$PWD/build/host-bin:$PATH
fi

step() {
   printf '==> %s\n' "$*" >&2
}

# die WHAT-FAILED WHAT-TO-DO
die() {
   printf 'error: %s\n       %s\n' "$1" "$2" >&2
   exit 1
}

# logged LOG COMMAND...: runs a talkative command, and shows the end of its output if it fails.
logged() {
   local log=$1
   shift
   mkdir -p "$(dirname "$log")"
   "$@" >"$log" 2>&1 || {
      tail -n 30 "$log" >&2
      return 1
   }
}

# Prints the comment that opens the calling script.
usage() {
   sed -n '3,/^$/s/^# \{0,1\}//p' "ci/$(basename "$0")"
}

# Ninja's default of two jobs more than the cores only costs memory.
compile() {
   ninja -j "$(nproc)" -C "$@"
}
