import itertools

import numpy as np
import pytest

from slufst.fst.automaton import Automaton
from slufst.search.pattern_arcs import fold_routes


@pytest.mark.parametrize("tokens", [5, 1023, 1024, 1025, 5000])
def test_each_state_has_its_own_arcs_and_those_past_a_dropped_token_in_order_of_label(tokens):
    evens, odds = range(2, tokens, 2), range(1, tokens, 2)
    source = [0] * len(odds) + [1] * len(evens)
    automaton = Automaton.from_arcs(source, [*odds, *evens], np.add(source, 1), 0.0, [np.inf, np.inf, 0.0])
    first, arcs, _ = fold_routes(automaton, 0, np.full(tokens, 10.0), np.zeros(0, np.int64))
    labels = [arcs["label"][start:stop].tolist() for start, stop in itertools.pairwise(first)]
    assert labels[:3] == [[*range(tokens)], [0, *evens], [0]]
    assert arcs["dropped"][:5].tolist() == [20, 0, 10, 0, 10]
