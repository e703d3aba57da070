"""The graph as columns: segments, their layers, and walks over the edges."""
