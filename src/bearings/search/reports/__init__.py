"""Finds the functions that a long question, such as a pasted bug report, is about."""
