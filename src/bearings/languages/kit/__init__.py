"""What every language needs, and no language in particular."""
