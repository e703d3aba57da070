"""What git ignores and tracks. Its files are read directly: running git would obey the repository's settings."""
