"""All that depends on the language. Each has a folder, named by its ISO 639 code."""
