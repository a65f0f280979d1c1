"""N-gram models as automata with failure arcs."""
