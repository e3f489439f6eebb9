"""The plain hunts, which are simpler than breeding: `random`, `rewind` and `climb`."""
