"""The untyped front end, for the languages that have not moved to the kit."""
