"""What can be read off a kernel's IR without running it."""
