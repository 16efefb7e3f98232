"""A simulated fleet under a real Prometheus, for rehearsals, tests and benchmarks."""
