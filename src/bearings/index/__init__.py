"""Keeps the graph in step with the disk."""
