"""Turns one Go file into facts."""
