"""Finding symbols by their words and names."""
