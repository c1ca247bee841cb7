"""CUDA that lives inside another file: Python strings, notebook cells, and C++ strings for NVRTC.

`extraction` turns such a file into `EmbeddedSource`s: CUDA texts in which each character knows its place in the user's
file, with the launches from Python appended as C++ host code. `overlay` shows one to the pipeline as a file of the
project, and `checking` joins the reports. The user's code is never imported or run.
"""
