"""The phrases that say each concept: from grammars, lexicons or a corpus."""
