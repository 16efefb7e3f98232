#!/usr/bin/env bash
# Installs conda-forge's kube-apiserver, etcd, kubectl and kustomize into .tools/, unless they are on PATH.
set -euo pipefail
prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/kubernetes"
PATH="$prefix/bin:$PATH"

for program in kube-apiserver etcd kubectl kustomize; do
  command -v "$program" >/dev/null && continue
  if ! command -v micromamba >/dev/null; then
    echo "$program is not on PATH. Install it, or install micromamba so that this script can." >&2
    exit 1
  fi
  exec micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 kustomize=5.8.1
done
