"""The compiled fast paths. They do not check input, and are tested against `engine.reference`."""
