"""Turns the Python values of a call into the arguments of a kernel, and picks the instance of a template."""
