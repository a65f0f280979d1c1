"""The union of all concepts, and their induction from a corpus."""
