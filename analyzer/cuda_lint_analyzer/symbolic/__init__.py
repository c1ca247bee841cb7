"""Runs IR on terms instead of numbers. Host code and kernels share the executor, and each supplies its own `World`."""
