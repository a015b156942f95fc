# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What every script in ci/ starts with: the checkout as the current folder, and messages.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Paths inside the checkout are hashed as relative ones, so that every clone shares one cache.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

# Tests and benchmarks must compile their shaders, and leave the user's cache alone.
export MESA_SHADER_CACHE_DISABLE=true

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

# configure FOLDER OPTION...: Meson reads default options only the first time, so when one changes
# it must forget its state. Its own --wipe would take the objects, the peers and the conda tools too.
configure() {
   local folder=$1 wanted
   shift
   wanted="$* $(sed -n '/default_options/,/^)/p' meson.build)"
   [[ -f $folder/build.ninja && -f $folder/options && $(<"$folder/options") == "$wanted" ]] && return

   step "Configuring $folder"
   rm -rf "$folder/meson-private" "$folder/build.ninja"
   logged build/logs/configure.log meson setup "$folder" "$@" ||
      die "Meson could not configure the build" "Install what it misses, and run this again."
   echo "$wanted" >"$folder/options"
}
