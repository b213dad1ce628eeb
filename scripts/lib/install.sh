# shellcheck shell=bash disable=SC2034,SC2154 # Shares its variables with common.sh and the scripts.
# Installs what is missing, with apt or from conda-forge. Each lab lists its own scheduler's packages.
source "$root/scripts/lib/civetweb.sh"
source "$root/scripts/lib/monitoring.sh"
source "$root/scripts/lib/mustache.sh"

build_packages=(
  g++ cmake ninja-build pkg-config ccache tzdata dpkg-dev file libcrypt-dev libssl-dev
  libabsl-dev libcivetweb-dev libcli11-dev libcurl4-openssl-dev libfmt-dev libisal-dev
  libkainjow-mustache-dev libmunge-dev libpugixml-dev libre2-dev libsimdjson-dev libspdlog-dev
  libsqlite3-dev libutf8proc-dev libyaml-cpp-dev nlohmann-json3-dev prometheus-cpp-dev zlib1g-dev
)
test_packages=(libgmock-dev libgtest-dev librapidcheck-dev mandoc openssl python3-aiosmtpd sqlite3)
installation_test_packages=(ca-certificates curl systemd)
page_test_packages=(apache2-bin chromium)
lint_packages=(clang-format clang-tidy git shellcheck)
fuzz_packages=(clang libclang-rt-dev)

# From conda-forge: what Debian lacks to test the Helm chart and the Compose file,
kubernetes_packages=(docker-compose=5 etcd=3.4 kubernetes-client=1.34 kubernetes-helm=4 kubernetes-server=1.34)
# the compiler and libraries for glibc 2.28 (an older spdlog would bring a second fmt),
portable_packages=(
  gxx_linux-64=14 sysroot_linux-64=2.28 patchelf pkg-config
  cli11=2 fmt=12 libabseil=20260526 nlohmann_json=3 openssl=3 prometheus-cpp=1 pugixml=1 simdjson=4
  'spdlog>=1.15' yaml-cpp=0.8 isa-l libcurl libsqlite libutf8proc libxcrypt munge re2 zlib
  gmock gtest rapidcheck
)
# and the programs that a system without Debian's packages may lack.
program_packages=(ccache cmake=4 ninja nodejs=22 openssl=3 perl sqlite)

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "there is no sudo; as root, run: $*"
  fi
}

install_packages() {
  command -v dpkg-query >/dev/null || die "this needs Debian or Ubuntu, for the packages $*"
  local package missing=()
  for package; do
    # shellcheck disable=SC2016 # The braces are dpkg's.
    [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" 2>/dev/null) == ?i* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  as_root "$root/scripts/lib/apt-install" "${missing[@]}"
}

# clone_commit REPOSITORY COMMIT DIR
clone_commit() {
  git init --quiet "$3" && git -C "$3" fetch --quiet --depth=1 "$1" "$2" && git -C "$3" checkout --quiet "$2"
}

# install_conda NAME PACKAGE...: leaves conda-forge's packages in $tools/NAME. Needs micromamba.
install_conda() {
  local prefix=$tools/$1
  [[ $(cat "$prefix/packages" 2>/dev/null) != "${*:2}" ]] || return 0
  command -v micromamba >/dev/null ||
    die "needs micromamba on PATH (https://mamba.readthedocs.io), to install from conda-forge: ${*:2}"
  say "Installing conda-forge's packages under build/tools/$1/"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:2}"
  echo "${*:2}" >"$prefix/packages"
}

# What the portable packages are built with, and everything on a system without Debian's packages.
install_portable_toolchain() {
  [[ $(uname -m) == x86_64 ]] || die "conda-forge's toolchain is set up for x86-64; see docs/building.md for plain CMake"
  if [[ $toolchain == apt ]]; then
    install_packages cmake ninja-build ccache dpkg-dev libcivetweb-dev perl
  else
    [[ -e $tools/programs/packages ]] || command -v micromamba >/dev/null || die "on this system ($system), do one of these:
  - Put micromamba on PATH (https://mamba.readthedocs.io) and run this again. It needs no root,
    and installs conda-forge's compiler and libraries under build/tools/.
  - Install GCC 12, CMake 3.25 (or later ones), pkg-config, and the development packages of Abseil,
    CivetWeb, CLI11, fmt, ISA-L, libcurl, libxcrypt, MUNGE, Kainjow's Mustache, nlohmann-json, OpenSSL 3,
    prometheus-cpp, pugixml, RE2, simdjson, spdlog, SQLite, utf8proc, yaml-cpp and zlib (see
    docs/building.md). Then:
      cmake -B build -DBATCHSIGHT_TESTS=OFF && cmake --build build"
    install_conda programs "${program_packages[@]}"
  fi
  install_conda portable "${portable_packages[@]}"
  fetch_civetweb
  fetch_mustache
}

# The compiler and the libraries. The simulator is built with the tests, so theirs are included.
install_toolchain() {
  if [[ $toolchain == apt ]]; then
    install_packages "${build_packages[@]}" "${test_packages[@]}"
    fetch_civetweb
  else
    install_portable_toolchain
  fi
}

install_node_modules() {
  # Debian's packages conflict with a Node.js from elsewhere, which brings its own npm.
  command -v npm >/dev/null || install_packages nodejs npm
  [[ ! $root/node_modules/.package-lock.json -nt $root/package-lock.json ]] || return 0
  say "Installing npm packages under node_modules/"
  (cd "$root" && npm ci --ignore-scripts)
}
