"""From a file to its facts, by a chain of readers that runs from `types.TypeReader` to `items.ItemReader`."""
