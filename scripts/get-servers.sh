#!/usr/bin/env bash
# Usage: get-servers.sh [--distribution] PROGRAM...
#
# Puts current builds of the programs, from Debian sid, in .tools/bin. Where those cannot be had, it settles for the
# ones on PATH, and then for the distribution's own. With --distribution, it puts the distribution's own in
# .tools/bin-distribution. Packages are only unpacked, which needs no root and starts no service.
set -euo pipefail
# shellcheck source=scripts/debian.sh
. "$(dirname "$0")/debian.sh"
bin="$tools/bin"

have() { command -v "$1" >/dev/null; }
upstream_name() { local name=${1#prometheus-}; echo "${name/node-exporter/node_exporter}"; }
on_path() { PATH="$bin:$PATH" have "$1" || PATH="$bin:$PATH" have "$(upstream_name "$1")"; }
linked_from() { [ -x "$bin/$2" ] && [[ "$(readlink "$bin/$2")" == ../packages/"$1"/* ]]; }

download_page() {
  case $1 in
    victoria-metrics | vmalert) echo https://github.com/VictoriaMetrics/VictoriaMetrics/releases ;;
    *) echo https://prometheus.io/download/ ;;
  esac
}

package_of() {
  case $2 in
    amtool) echo prometheus-alertmanager ;;
    vmalert) echo victoria-metrics ;;
    # Older releases ship promtool inside the prometheus package.
    promtool) if private_apt "$1" cache show promtool >/dev/null 2>&1; then echo promtool; else echo prometheus; fi ;;
    *) echo "$2" ;;
  esac
}

# Debian's Alertmanager reads its templates from a fixed folder under /usr/share, and has no flag to move it.
# Our copy gets a path of the same length, which leads to a folder that a wrapper holds open.
relocate_alertmanager() {
  local program="$1/usr/bin/prometheus-alertmanager"
  LC_ALL=C sed 's|/usr/share/prometheus/alertmanager|////////////////////proc/self/fd/9|g' "$program" >"$program.real"
  cat >"$program" <<'WRAPPER'
#!/bin/sh
program=$(command -p readlink -f "$0")
exec "$program.real" "$@" 9<"${program%/bin/*}/share/prometheus/alertmanager"
WRAPPER
  chmod +x "$program.real"
}

# Folders and links appear by renaming, so an interrupted run leaves nothing half made.
fetch() {
  local suite=$1 program=$2 package unpacked
  package=$(package_of "$suite" "$program")
  unpacked="packages/$suite/$package"
  if [ ! -d "$tools/$unpacked" ]; then
    echo "Fetching $package ($suite)"
    (cd "$scratch/$suite" && private_apt "$suite" get -qq download "$package") || return
    dpkg-deb --extract "$scratch/$suite/$package"_*.deb "$scratch/$suite/$package" || return
    [ "$package" != prometheus-alertmanager ] || relocate_alertmanager "$scratch/$suite/$package" || return
    mv -T "$scratch/$suite/$package" "$tools/$unpacked" || return
  fi
  # Sid may come to need a newer C library than this machine has.
  "$tools/$unpacked/usr/bin/$program" --version >/dev/null 2>&1 || return
  ln -s "../$unpacked/usr/bin/$program" "$scratch/link" && mv -T "$scratch/link" "$bin/$program"
}

# Fetches the programs from a suite, and leaves those that it could not get in `missing`.
fetch_all() {
  local suite=$1 program wanted=()
  missing=()
  for program in "${@:2}"; do linked_from "$suite" "$program" || wanted+=("$program"); done
  [ ${#wanted[@]} != 0 ] || return 0
  if have apt-get && read_lists "$suite"; then
    mkdir -p "$bin"
    for program in "${wanted[@]}"; do fetch "$suite" "$program" || missing+=("$program"); done
  else
    missing=("${wanted[@]}")
  fi
}

if [ "${1:-}" = --distribution ]; then
  bin="$tools/bin-distribution"
  fetch_all distribution "${@:2}"
else
  fetch_all sid "$@"
  [ ${#missing[@]} != 0 ] || exit 0
  ! have apt-get || echo "Debian sid's builds cannot be had here, so older ones may stand in: ${missing[*]}" >&2
  absent=()
  for program in "${missing[@]}"; do on_path "$program" || absent+=("$program"); done
  [ ${#absent[@]} != 0 ] || exit 0
  fetch_all distribution "${absent[@]}"
fi

[ ${#missing[@]} != 0 ] || exit 0
{
  if have apt-get; then reason="apt could not fetch them"; else reason="there is no apt to fetch them with"; fi
  echo "These programs are missing, and $reason. Download them, and put them in $bin:"
  for program in "${missing[@]}"; do printf '  %-18s%s\n' "$(upstream_name "$program")" "$(download_page "$program")"; done
} >&2
exit 1
