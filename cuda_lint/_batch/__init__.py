"""Checks many files: choosing them, the worker processes and the result cache."""
