# shellcheck shell=bash
# Sourced by the scripts that unpack Debian's packages under .tools.
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"
scratch=
trap '[ -z "$scratch" ] || rm -rf "$scratch"' EXIT

# The mirror that this machine takes Debian from. Other distributions have none.
debian_mirror() {
  local release
  # shellcheck source=/dev/null
  release=$(. /etc/os-release && [ "$ID" = debian ] && echo "${VERSION_CODENAME:-sid}") || return
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 'Component: main' |
    awk -v own="^($release|(old)*stable|testing|unstable|sid)\$" '$1 ~ own && !found++ { print $2 } END { exit !found }'
}

# private_apt SUITE get|cache ARGUMENT... runs apt on lists of its own, so that the system's stay as they are.
private_apt() {
  local state="$scratch/$1"
  local options=(-o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)")
  [ "$1" != sid ] || options+=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  "apt-$2" "${options[@]}" "${@:3}"
}

read_lists() {
  local mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  mkdir -p "$tools/packages/$1"
  [ -n "$scratch" ] || scratch=$(mktemp -d "$tools/fetching.XXXXXX")
  mkdir -p "$scratch/$1/lists/partial" "$scratch/$1/cache/archives/partial"
  if [ "$1" = sid ]; then
    mirror=$(debian_mirror) || return
    echo "deb [signed-by=$keyring] $mirror sid main" >"$scratch/sid/sources.list"
  fi
  private_apt "$1" get -qq update
}
