"""Automata on flat arrays, and their exchange with OpenFst."""
