"""Runs a command so that it can write only where it is allowed to."""
