"""Benchmarks. Each figure is a ratio within one run; docs/performance.md has the method."""
