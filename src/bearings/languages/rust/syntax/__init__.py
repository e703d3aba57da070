"""Parses Rust into trees, also where it is still being typed."""
