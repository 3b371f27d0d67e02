"""Measurements that take too long for tests, or depend on the machine. See docs/benchmarks.md."""
