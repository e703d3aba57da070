"""Roots, their store, the fence, settings and state paths."""
