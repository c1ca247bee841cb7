"""Puts the simulator's faults into the source's own names."""
