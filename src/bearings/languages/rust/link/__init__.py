"""Rust's look-up rules. Each class builds on the one before: crates, names, traits, methods, calls, rules."""
