"""The commands, and nothing but their wiring."""
