"""Go source as trees, and the build constraints of a file."""
