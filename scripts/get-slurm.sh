#!/usr/bin/env bash
# Unpacks Debian sid's Slurm, and the MariaDB that its accounting needs, under .tools/slurm. Nothing is installed:
# the tests lay that folder over /usr in a mount namespace of their own.
set -euo pipefail
# shellcheck source=scripts/debian.sh
. "$(dirname "$0")/debian.sh"

[ ! -d "$tools/slurm" ] || exit 0
if ! command -v apt-get >/dev/null || ! read_lists sid || ! read_lists distribution; then
  echo "Slurm comes from Debian sid, which cannot be had here. Run this on Debian 12." >&2
  exit 1
fi

packages=(slurmctld slurmd slurm-client slurmdbd slurm-wlm-basic-plugins slurm-wlm-mysql-plugin mariadb-server-core)
# Only libraries are followed. The other dependencies would replace the machine's own tools.
while :; do
  mapfile -t needed < <({
    printf '%s\n' "${packages[@]}"
    private_apt sid cache depends --important -o APT::Cache::ShowOnlyFirstOr=true "${packages[@]}" |
      awk '/Depends: (lib|zlib)/ && $2 != "libmariadb3" { print $2 }'
  } | sort -u)
  [ ${#needed[@]} != ${#packages[@]} ] || break
  packages=("${needed[@]}")
done

echo "Fetching Slurm (sid)"
cd "$scratch"
private_apt sid get -qq download "${packages[@]}"
private_apt distribution get -qq download libmariadb3 # with sid's, slurmdbd dies at its first query
for package in *.deb; do dpkg-deb --extract "$package" root; done
mv -T root "$tools/slurm"
