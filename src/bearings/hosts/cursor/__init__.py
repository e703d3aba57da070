"""Cursor. Written from its documentation, and not yet run against the real client."""
