"""CTC posteriors: their token tables and files, and the speller that turns them into a word lattice."""
