"""Bring one Grafana up to date with a set of dashboard models. `sync.push` is the way in."""
