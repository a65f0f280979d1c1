"""Models that choose among the ways to tag a word string."""
