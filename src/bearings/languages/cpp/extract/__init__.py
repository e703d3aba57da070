"""From tokens to facts. A function that reads takes a token's index, and gives the index that it reached."""
