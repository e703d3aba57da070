"""From bytes to tokens whose brackets match."""
