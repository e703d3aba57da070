"""Java source as trees."""
