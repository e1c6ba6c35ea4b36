"""The soccer case study. `python -m benchmarks.soccer` lists its parts."""
