"""Turns a Java file into facts."""
