"""Measurements of quality and speed. `make bench` runs them; docs/benchmarks.md has the method."""
