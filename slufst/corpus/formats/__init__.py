"""The formats in which annotated utterances are read."""
