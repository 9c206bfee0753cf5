"""Speed and memory, measured through the command. See docs/benchmarks.md."""
