# shellcheck shell=bash disable=SC2154 # Shares its variables with common.sh and scripts/package.
# The tarball: the program and every library but glibc, which must be the host's for NSS to work.

# bundle_license TOOLCHAIN LIBRARY DESTINATION: copies the licence of the package that holds LIBRARY.
bundle_license() {
  local record source
  record=$(grep -lF "\"lib/$(basename "$(realpath "$2")")\"" "$1"/conda-meta/*.json | head -n 1)
  source=$(sed -En 's/^ *"extracted_package_dir": "(.*)",?$/\1/p' "$record")
  mkdir -p "$3/${source##*/}"
  sed -En 's/^ *"license": "(.*)",?$/\1/p' "$record" >"$3/${source##*/}/SPDX"
  [[ ! -d $source/info/licenses ]] || cp -rL "$source/info/licenses/." "$3/${source##*/}"
}

# bundle_libraries TOOLCHAIN PREFIX
# shellcheck disable=SC2016 # $ORIGIN is the dynamic linker's.
bundle_libraries() {
  local name path nowhere libraries=$2/lib/batchsight
  # OpenSSL and Kerberos would load settings and plug-ins from where they were installed here, a path
  # that any user of another host might own. It is overwritten with one of the same length.
  printf -v nowhere '%-*s' "$(printf %s "$1" | wc -c)" /nonexistent
  mkdir -p "$libraries"
  while read -r name _ path _; do
    [[ $path == "$1"/* ]] || continue
    FROM=$1 TO=${nowhere// //} perl -0777 -pe 's/\Q$ENV{FROM}\E/$ENV{TO}/g' <"$path" >"$libraries/$name"
    "$1/bin/x86_64-conda-linux-gnu-strip" --strip-unneeded "$libraries/$name"
    bundle_license "$1" "$path" "$2/share/doc/batchsight/licenses"
  done < <(LD_LIBRARY_PATH=$1/lib ldd "$2/bin/batchsight")
  # RPATH, unlike RUNPATH, goes before the LD_LIBRARY_PATH that environment modules set.
  "$1/bin/patchelf" --force-rpath --set-rpath '$ORIGIN' "$libraries"/*
  "$1/bin/patchelf" --force-rpath --set-rpath '$ORIGIN/../lib/batchsight' "$2/bin/batchsight"
}

# Leaves the archive's path in $tarball.
package_tarball() {
  [[ $(uname -m) == x86_64 ]] || die "the tarball is built on x86-64"
  install_packages cmake ninja-build ccache dpkg-dev libcivetweb-dev perl
  fetch_civetweb
  install_conda portable "${portable_packages[@]}"
  local toolchain name dir=$build_dir/portable
  toolchain=$(realpath "$tools/portable")
  configure "$dir" --toolchain "$root/cmake/portable.cmake" "-DBATCHSIGHT_CONDA=$toolchain" \
    -DBATCHSIGHT_TESTS=OFF -DBATCHSIGHT_WERROR=OFF
  build "$dir" batchsight

  name=batchsight-$("$dir/batchsight" --version | cut -d ' ' -f 2)-linux-x86_64
  tarball=$packages/$name.tar.gz
  rm -rf "$dir/stage"
  cmake --install "$dir" --strip --prefix "$dir/stage/$name" >/dev/null
  bundle_libraries "$toolchain" "$dir/stage/$name"
  tar --create --gzip --file "$tarball" --sort=name --owner=root:0 --group=root:0 --mode=u+w,go=rX \
    --directory "$dir/stage" "$name"
  say "Wrote $tarball"
}
