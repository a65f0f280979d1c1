"""Grammars and lexicons: one syntax tree, the parsers in front of it, and its compilation."""
