"""The workloads of `simulator.py`, and the tools that run them."""
