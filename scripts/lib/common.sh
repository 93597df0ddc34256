# shellcheck shell=bash
# Shared by the scripts: where things lie, and how packages are installed.
set -euo pipefail

repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export MINICTK_DEV_CACHE=${MINICTK_DEV_CACHE:-$HOME/.cache/minictk-dev}
dev_cache=$MINICTK_DEV_CACHE
export CCACHE_DIR=${CCACHE_DIR:-$dev_cache/ccache} CCACHE_BASEDIR=$repo CCACHE_NOHASHDIR=1
export PYTHONDONTWRITEBYTECODE=1
mkdir -p "$dev_cache"

say() { printf '==> %s\n' "$*" >&2; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}
have() { [[ -x $(type -P "$1") ]]; }

apt_install() {
  local package missing=() as_root=()
  if ! have apt-get; then
    say "no apt here: make sure that the equivalents of these are installed: $*"
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == *installed ]] &&
      [[ $(dpkg-query -Wf '${db:Status-Status}' "$package") != not-* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || say "some package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_install NAME SPEC...: makes $dev_cache/NAME once. Fails where micromamba is absent.
conda_install() {
  local prefix=$dev_cache/$1
  shift
  [[ $(cat "$prefix/.specs" 2>/dev/null) == "$*" ]] && return
  have micromamba || return 1
  say "installing $* from conda-forge"
  rm -rf "$prefix"
  micromamba create -qy -r "$dev_cache/conda" -p "$prefix" -c conda-forge "$@" >&2 || return 1
  echo "$*" >"$prefix/.specs"
}

install_build_packages() {
  apt_install g++ cmake ninja-build ccache pkg-config ca-certificates python3 xz-utils patch \
    libcurl4-openssl-dev libarchive-dev libssl-dev liblzma-dev libzstd-dev libisal-dev \
    libxxhash-dev nlohmann-json3-dev libcli11-dev libfmt-dev libtomlplusplus-dev catch2
}

install_xz_5_8() { conda_install xz xz=5.8 liblzma-static=5.8 liblzma-devel=5.8; }

install_python_tools() {
  apt_install python3-venv
  cmp -s "$repo/scripts/requirements.txt" "$dev_cache/venv/requirements.txt" && return
  say "installing the Python tools"
  python3 -m venv "$dev_cache/venv"
  "$dev_cache/venv/bin/pip" install -q -r "$repo/scripts/requirements.txt" >&2
  cp "$repo/scripts/requirements.txt" "$dev_cache/venv/"
}

# The address of the Debian mirror that this system uses.
debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p | grep . ||
    die "a release is built on Debian; run apt-get update first"
}

# download_from_debian PATH FILE [SHA256:DIGEST]
download_from_debian() {
  local mirror
  mirror=$(debian_mirror)
  /usr/lib/apt/apt-helper -qq -oAPT::Sandbox::User=root download-file "$mirror$1" "${@:2}" >&2
}

# The release's dependencies are built anew whenever their pins or recipes change.
release_work() {
  echo "$dev_cache/release-$(cat "$repo"/scripts/release.d/{sources.txt,dependencies} | sha256sum | cut -c 1-12)"
}

install_conda_tools() { conda_install tools powershell zig=0.12.0 actionlint act minio-server patchelf; }
