import itertools
import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst import Concept, Reading
from slufst.decoding.subsets import best_subsets

TOLERANCE = 1e-3  # very unlikely subsets are left out


@given(st.lists(st.tuples(st.sampled_from("ab"), st.floats(0.01, 0.99)), max_size=6))
def test_the_lists_equal_an_enumeration_of_all_subsets(drawn):
    concepts = [(Concept(name, str(rank)), share) for rank, (name, share) in enumerate(drawn)]
    subsets, labels = {}, Counter()
    for chosen in itertools.product((False, True), repeat=len(concepts)):
        members = tuple(concept for (concept, _), present in zip(concepts, chosen) if present)
        subsets[members] = math.prod(share if present else 1 - share for (_, share), present in zip(concepts, chosen))
        labels[tuple(concept.name for concept in members)] += subsets[members]

    first, *others = best_subsets(Reading((), (), 1.0), concepts, 4, 2)
    assert first.readings[0].probability == pytest.approx(max(subsets.values()))
    rivals = sorted((share for key, share in labels.items() if key != first.labels), reverse=True)
    assert [entry.probability for entry in others] == pytest.approx(rivals[: len(others)], abs=TOLERANCE)
    for entry in (first, *others):
        assert entry.probability == pytest.approx(labels[entry.labels], abs=TOLERANCE)
        assert all(reading.probability == pytest.approx(subsets[reading.concepts]) for reading in entry.readings)
