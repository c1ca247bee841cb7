"""Builds programs from nvcc's command lines, with the host's compiler."""
