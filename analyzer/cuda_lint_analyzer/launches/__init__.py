"""Infers launches by running the host code."""
