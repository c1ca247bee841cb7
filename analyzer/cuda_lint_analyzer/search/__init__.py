"""Chooses the concrete launches and blocks on which a kernel is run."""
