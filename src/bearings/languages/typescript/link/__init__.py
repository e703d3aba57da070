"""Evaluates what was extracted. Each module adds one layer to the rules: modules, names, types, calls."""
