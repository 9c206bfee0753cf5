"""Speed and memory. See docs/benchmarks.md."""
