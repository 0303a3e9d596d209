"""Benchmarks, run from the checkout as `python3 -m benchmarks.GROUP.NAME`."""
