"""Runs host code on terms, to find each launch with its sizes, arguments and buffers, and each use of a buffer."""
