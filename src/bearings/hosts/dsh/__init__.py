"""DeepSeek Harness (dsh), which has plugins where the others have hooks."""
