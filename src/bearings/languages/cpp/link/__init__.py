"""From sites to edges."""
