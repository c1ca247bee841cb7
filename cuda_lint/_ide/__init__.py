"""Keeps the findings of open buffers up to date, redoing as little as it can. Use it from one thread."""
