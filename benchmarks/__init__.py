"""Timings beside other engines. Run each module as `python -m benchmarks.NAME`."""
