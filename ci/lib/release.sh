# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Configures build/ARCH, a release build for /usr on Debian's amd64 or arm64.

SYSROOT=$PWD/build/sysroot-arm64

is_cross() {
   [[ $1 != "$(dpkg --print-architecture)" ]]
}

triplet() {
   case $1 in
   amd64) echo x86_64-linux-gnu ;;
   arm64) echo aarch64-linux-gnu ;;
   *) die "there is no architecture '$1'" "Give amd64 or arm64." ;;
   esac
}

# Unpacks the arm64 libraries beside the build, so that the machine needs no second architecture.
need_sysroot() {
   local wanted suite deb link protocols state=$PWD/build/apt
   mapfile -t wanted < <(awk '$1 == "build" && /-dev$/ { print $2 }' ci/packages)
   wanted+=(libc6-dev libstdc++6)
   [[ -f $SYSROOT/packages && $(<"$SYSROOT/packages") == "${wanted[*]}" ]] && return

   step "Unpacking Debian's arm64 libraries into $SYSROOT"
   suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
   rm -rf "$SYSROOT" "$state/arm64"
   mkdir -p "$SYSROOT/shlibs" "$SYSROOT/usr/share/pkgconfig" "$state/arm64/partial"
   APT_CONFIG=$PWD/ci/debian/apt-arm64.conf private_apt deb "$suite" install -y --download-only \
      -o "Dir::Cache::archives=$state/arm64" "${wanted[@]}" ||
      die "apt-get could not download the arm64 libraries" "Fix what it reports, and run this again."

   for deb in "$state"/arm64/*.deb; do
      dpkg-deb --extract "$deb" "$SYSROOT"
      dpkg-deb --info "$deb" shlibs >>"$SYSROOT/shlibs/all" 2>/dev/null || true
   done
   while IFS= read -r link; do
      ln -sfnr "$SYSROOT$(readlink "$link")" "$link"
   done < <(find "$SYSROOT" -type l -lname '/*')

   # Debian 13 has only /usr/lib, and every Debian's arm64 programs name their loader in /lib.
   [[ -e $SYSROOT/lib ]] || ln -s usr/lib "$SYSROOT/lib"

   # These are only XML. Meson lets Mesa take no file from inside Valk's tree, so use the machine's.
   protocols=$(realpath -s --relative-to "$SYSROOT" "$(pkg-config --variable=pkgdatadir wayland-protocols)")
   sed "s|^pkgdatadir=.*|pkgdatadir=\${pc_sysrootdir}/$protocols|" \
      "$(pkg-config --variable=pcfiledir wayland-protocols)/wayland-protocols.pc" \
      >"$SYSROOT/usr/share/pkgconfig/wayland-protocols.pc"
   printf "[constants]\nsysroot = '%s'\n" "$SYSROOT" >"$SYSROOT/sysroot.ini"
   echo "${wanted[*]}" >"$SYSROOT/packages"
}

# configure_release ARCH
configure_release() {
   is_debian || die "this is not Debian" "Build with Meson, as docs/installing.md shows."
   local libdir
   libdir=lib/$(triplet "$1") || exit
   local options=(--prefix=/usr "--libdir=$libdir" -Dbuildtype=custom -Doptimization=2
      -Ddebug=false -Db_ndebug=true -Dtests=true)

   need_packages build package
   need_meson
   need_wayland_protocols
   need_mesa_source
   if is_cross "$1"; then
      [[ $1 == arm64 ]] || die "there is no cross file for $1" "Run this on an $1 machine."
      need_packages cross
      need_sysroot
      options+=(--cross-file "$SYSROOT/sysroot.ini" --cross-file ci/aarch64-linux-gnu.ini)
   fi
   configure "build/$1" "${options[@]}"
}
