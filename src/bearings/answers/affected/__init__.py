"""Which tests may run a piece of code, and the commands that run them."""
