"""Annotated utterances: their readers, and the spans of their concepts."""
