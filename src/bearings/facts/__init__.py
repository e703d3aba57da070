"""What is known of one file: symbols, table entries, sites and expressions, and how they are packed."""
