"""Python's rules for what names, members and calls mean. Each function takes the resolver first."""
