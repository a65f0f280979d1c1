"""The stages from a lattice to a Result, in order."""
