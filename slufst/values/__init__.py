"""From the words of a concept to its value."""
