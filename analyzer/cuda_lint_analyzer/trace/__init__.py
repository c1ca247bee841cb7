"""Runs a kernel once for one symbolic thread. The trace of its accesses and barriers serves proofs and memory rules."""
