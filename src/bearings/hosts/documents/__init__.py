"""Editors for the hosts' settings formats. They change text by key, so that comments and layout stay as they were."""
