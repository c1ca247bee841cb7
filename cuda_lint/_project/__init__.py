"""A project's files: listing them, reading them, and finding which ones include or launch what."""
