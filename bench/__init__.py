"""Benchmarks on real rows. Speeds are ratios within one run."""
