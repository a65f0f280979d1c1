"""Annotated utterances: their readers, normalisation and alignment."""
