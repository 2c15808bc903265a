"""What only the benchmarks with pictures of their own need."""
