"""The Python side of a run: sets the machine up, drives it, and turns what it saw into plain records."""
