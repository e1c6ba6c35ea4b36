"""Measurements, each run as `python -m benchmarks.NAME` from the top of a clone."""
