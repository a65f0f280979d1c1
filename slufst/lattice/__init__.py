"""Word lattices: the type, its operations, and the formats it is read from."""
