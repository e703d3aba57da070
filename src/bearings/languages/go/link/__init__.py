"""What the names and expressions of Go mean."""
