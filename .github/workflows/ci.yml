name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # Debian 12 has Python 3.11 and Prometheus 2.42, the oldest that dashgen supports, and can fetch Prometheus 3.
    container:
      image: debian:12
      # The real Slurm runs in namespaces of its own, which Docker's default profiles forbid.
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    steps:
      - name: Install the build tools
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git iproute2 make openssl python3-venv
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
