"""One sub-package per language: bytes to facts, and its look-up rules."""
