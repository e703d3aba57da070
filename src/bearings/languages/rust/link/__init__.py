"""Rust's look-up rules. Each class extends the last: crates, names, traits, methods, calls, paths, operands, rules."""
