"""Concepts that belong together: trees of concepts, and learning from a corpus how a flat list is grouped."""
