"""Facts, the linker, the arrays and their search. Knows no language."""
