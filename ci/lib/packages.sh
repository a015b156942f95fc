# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Installs what is missing from Debian's archive and from conda-forge.

MESON_NEEDED=1.1.0
WAYLAND_PROTOCOLS_NEEDED=1.38

is_debian() {
   [[ -f /etc/debian_version ]] && command -v apt-get >/dev/null
}

as_root() {
   if ((EUID == 0)); then
      "$@"
   elif command -v sudo >/dev/null; then
      sudo "$@"
   else
      die "packages are missing, and there is no sudo to install them with" "As root, run: $*"
   fi
}

apt_install() {
   step "Installing $*"
   # A third party's source that is down should not stop the install, so only that is checked.
   as_root apt-get update -qq || true
   as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" ||
      die "apt-get could not install the packages above" "Fix what it reports, and run this again."
}

# need_packages STEP...: installs the packages that ci/packages lists for those steps.
need_packages() {
   local wanted missing release=''
   is_debian && release=$(cut -d . -f 1 /etc/debian_version)
   wanted=$(awk -v steps=" $* ${*/%/-$release} " 'index(steps, " " $1 " ") { print $2 }' ci/packages |
      sort -u)
   if ! is_debian; then
      step "Not Debian: install your system's equivalents of meson ${wanted//$'\n'/ }"
      return
   fi

   mapfile -t missing < <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' |
      sed -n 's/^installed //p' | sort -u | comm -13 - <(echo "$wanted"))
   ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

debian_mirror() {
   # shellcheck disable=SC2016 # apt expands this itself
   apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

# private_apt TYPE SUITE ARGUMENTS...: runs apt-get in build/apt on one suite of this machine's
# Debian mirror, with lists of its own so that the machine's configuration stays as it is.
private_apt() {
   local type=$1 suite=$2 state=$PWD/build/apt
   shift 2
   [[ -n $(debian_mirror) ]] || as_root apt-get update -qq || true
   mkdir -p "$state/lists/partial"
   echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror)" \
      "$suite main" >"$state/sources.list"

   local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$state/sources.list" -o Dir::Etc::sourceparts=-
      -o "Dir::State::Lists=$state/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=
      -o "APT::Sandbox::User=$(id -un)")
   (cd "$state" && "${apt[@]}" update && "${apt[@]}" "$@")
}

has_meson() {
   command -v meson >/dev/null && printf '%s\n' "$MESON_NEEDED" "$(meson --version)" | sort -CV
}

# install_recent PACKAGE: for a package of which Debian 12's own version is too old for Mesa.
install_recent() {
   if is_debian && [[ $(</etc/debian_version) == 12* ]]; then
      step "Getting $1 from bookworm-backports, since Debian 12's is too old for Mesa"
      rm -f build/apt/"$1"_*.deb
      private_apt deb bookworm-backports download "$1/bookworm-backports" &&
         apt_install "$PWD/build/apt/$1"_*.deb
   elif is_debian; then
      apt_install "$1"
   fi
}

need_meson() {
   has_meson && return
   install_recent meson
   hash -r
   has_meson || die "Mesa needs Meson $MESON_NEEDED or later" "Install one first on your PATH."
}

has_wayland_protocols() {
   pkg-config --atleast-version "$WAYLAND_PROTOCOLS_NEEDED" wayland-protocols
}

need_wayland_protocols() {
   has_wayland_protocols && return
   install_recent wayland-protocols
   has_wayland_protocols || die "Mesa needs wayland-protocols $WAYLAND_PROTOCOLS_NEEDED or later" \
      "Install them where pkg-config looks."
}

# need_conda FOLDER PACKAGE...: tests that use these fail without them in CI, and are listed as
# skipped elsewhere.
need_conda() {
   local folder=$1 stamp=$1/valk-packages
   shift
   [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
   if ! command -v micromamba >/dev/null; then
      step "No micromamba: install it to run the tests that need $*"
      return
   fi

   step "Installing $* from conda-forge into $folder"
   rm -rf "$folder"
   logged build/logs/conda.log micromamba create -y -p "$PWD/$folder" -c conda-forge "$@" ||
      die "micromamba failed" "See build/logs/conda.log, and run this again."
   echo "$*" >"$stamp"
}

need_conda_tools() {
   need_conda build/conda spirv-tools=2026.4 glslang mesa-lavapipe=26
}

need_conda_clients() {
   need_conda build/clients 'llama.cpp=*=cpu*' gguf numpy wgpu-py vulkan-tools \
      vulkan-validation-layers
}
