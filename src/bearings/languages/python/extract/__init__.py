"""Reads a file's tokens into facts. Each function takes the `Reader`, and records the sites in what it reads."""
