"""Python's tokens, and a position among them."""
