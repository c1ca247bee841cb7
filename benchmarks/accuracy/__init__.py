"""Measures what cuda-lint finds, and what it wrongly reports. Public code is only read, never built or run."""
