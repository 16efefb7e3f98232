#!/usr/bin/env bash
# Unpacks Debian's builds of the servers that are not on PATH into .tools/. Needs no root and starts no service.
set -euo pipefail
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
PATH="$tools/bin:$PATH"

have() { command -v "$1" >/dev/null; }
missing=()
have prometheus || missing+=(prometheus)
have promtool || missing+=(promtool)
have prometheus-alertmanager || have alertmanager || missing+=(prometheus-alertmanager)
have victoria-metrics || missing+=(victoria-metrics)
[ ${#missing[@]} -gt 0 ] || exit 0

if ! have apt-get; then
  echo "Put these programs on PATH; they can be fetched only on Debian and Ubuntu: ${missing[*]}" >&2
  exit 1
fi
mkdir -p "$tools/apt/lists/partial" "$tools/apt/cache/archives/partial" "$tools/bin"
cd "$tools/apt"
apt=(-qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
apt-get "${apt[@]}" update
for program in "${missing[@]}"; do
  package=$program
  # Older releases ship promtool inside the prometheus package.
  [ "$program" != promtool ] || apt-cache "${apt[@]}" show promtool >/dev/null 2>&1 || package=prometheus
  echo "Fetching $package"
  apt-get "${apt[@]}" download "$package"
  dpkg-deb --extract "$package"_*.deb "$tools/debian"
  ln -sf "../debian/usr/bin/$program" "$tools/bin/$program"
done
rm -rf "$tools/apt"
