"""Compiles the kernels that decoding calls last, so that a second core can do it while the first compiles the rest."""

import numpy as np

from slufst.search.calibration import Calibration
from slufst.search.graph import ARC, tagged_word_symbols
from slufst.search.nbest import parses, structured
from slufst.search.pattern_arcs import ROUTE
from slufst.search.strings import cheapest
from slufst.search.valued_graph import VALUE, number_phrases
from slufst.search.word_table import COLUMNS


def compile_last_kernels() -> None:
    """Run them on a graph of one epsilon arc, with the types that decoding gives them."""
    graph, no_values, curves = np.zeros(1, ARC), bytes(VALUE.itemsize), np.array(Calibration())
    graph["target"] = 1
    number_phrases(graph, np.zeros((2, COLUMNS), np.int64))
    structured(graph, no_values, 1, 1, False, curves)
    parses(graph, no_values, np.zeros(1, ROUTE), 1, 0.0, curves[0])
    cheapest(graph, tagged_word_symbols(graph), 1)
