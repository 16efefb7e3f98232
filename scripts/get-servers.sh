#!/usr/bin/env bash
# Gets Debian's builds of the named programs, unless they are on PATH.
# They are unpacked into .tools/, which needs no root and starts no service. Only Alertmanager has to be installed,
# because it reads its templates from /usr/share.
set -euo pipefail
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
PATH="$tools/bin:$PATH"

have() { command -v "$1" >/dev/null; }

install_package() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" apt-get -qq install --yes --no-install-recommends "$1" >/dev/null
}

unpack_program() {
  local package=$1 state="$tools/apt"
  local apt=(-qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$state/lists/partial" "$state/cache/archives/partial" "$tools/bin"
  apt-get "${apt[@]}" update
  # Older releases ship promtool inside the prometheus package.
  [ "$1" != promtool ] || apt-cache "${apt[@]}" show promtool >/dev/null 2>&1 || package=prometheus
  (cd "$state" && apt-get "${apt[@]}" download "$package")
  dpkg-deb --extract "$state/$package"_*.deb "$tools/debian"
  ln -sf "../debian/usr/bin/$1" "$tools/bin/$1"
}

for program in "$@"; do
  if have "$program" || have "${program#prometheus-}"; then
    continue
  elif ! have apt-get; then
    echo "Put $program on PATH: it can be fetched only on Debian and Ubuntu." >&2
    exit 1
  fi
  echo "Fetching $program"
  if [ "$program" = prometheus-alertmanager ]; then install_package "$program"; else unpack_program "$program"; fi
done
rm -rf "$tools/apt"
