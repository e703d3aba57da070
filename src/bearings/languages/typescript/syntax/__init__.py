"""Syntax trees of TypeScript and JavaScript, and what is read straight off them."""
