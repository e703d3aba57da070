"""Runs language servers, and tells what is broken now and what an edit broke. It knows the graph only as a `Guide`."""
