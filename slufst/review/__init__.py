"""The last stage of decoding: negation, correction, and confidence that counts what was not understood."""
