"""From a Rust file to its facts. Each reader builds on the one before: types, patterns, bodies, macros, items."""
