"""Language servers, and what an edit broke."""
