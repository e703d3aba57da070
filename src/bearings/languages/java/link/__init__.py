"""What names and calls mean in Java."""
