#!/bin/sh
# install.sh URL [FOLDER]: installs the minictk of the release at URL, by default into ~/.local/bin.
# Runs on Linux and in Git Bash.
set -eu

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# download URL FILE, with whatever this machine has.
download() {
  if command -v curl >/dev/null; then
    curl -fsSL --retry 3 --proto-redir =https -o "$2" --url "$1"
  elif [ "${1#file://}" != "$1" ]; then
    cp "${1#file://}" "$2"
  elif command -v wget >/dev/null; then
    wget -q -O "$2" -- "$1"
  elif command -v python3 >/dev/null; then
    python3 -c 'import sys, urllib.request; urllib.request.urlretrieve(*sys.argv[1:])' "$1" "$2"
  else
    fail "install curl, wget or python3 first"
  fi
}

base=${1:-}
folder=${2:-$HOME/.local/bin}
[ -n "$base" ] || fail "name the address that holds the release's SHA256SUMS"
case $(uname -sm) in
  "Linux x86_64" | "Linux aarch64") file=minictk-linux-$(uname -m) name=minictk ;;
  MINGW* | MSYS* | CYGWIN*) file=minictk-windows-x86_64.exe name=minictk.exe ;;
  *) fail "there is no minictk for $(uname -sm)" ;;
esac

mkdir -p "$folder"
scratch=$(mktemp -d "$folder/.minictk.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
for part in SHA256SUMS "$file"; do
  download "${base%/}/$part" "$scratch/$part" || fail "could not download $part; check the address"
done
actual=$(sha256sum <"$scratch/$file" | cut -c 1-64)
tr -d '\r*' <"$scratch/SHA256SUMS" | tr -s ' ' | grep -qxF "$actual $file" ||
  fail "$file does not match its checksum in SHA256SUMS; nothing was installed"
chmod 755 "$scratch/$file"
mv -f "$scratch/$file" "$folder/$name"
printf '%s\n' "$folder/$name"
case :$PATH: in *":$folder:"*) ;; *) printf 'hint: add %s to PATH\n' "$folder" >&2 ;; esac
