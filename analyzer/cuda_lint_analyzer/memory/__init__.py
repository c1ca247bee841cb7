"""Computes the addresses of a trace for chosen sizes, blocks and trips, so that the memory rules need no run."""
