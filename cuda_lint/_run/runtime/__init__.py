"""The CUDA runtime: answers a running program's calls, and checks them."""
