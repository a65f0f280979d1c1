"""The structured n-best of concepts that are present or absent independently of each other."""

import math
from collections.abc import Sequence

from slufst.result import Concept, Interpretation, Reading

DOUBT = 0.002  # a concept this close to certain is in every reading, or in none
MOST_DOUBTFUL = 8


def best_subsets(
    heard: Reading, concepts: Sequence[tuple[Concept, float]], count: int, values: int
) -> tuple[Interpretation, ...]:
    """Readings of the words of `heard`, made of `concepts`, which come in order and with their probabilities.

    The first reading has the concepts that are more likely present than not; the other label strings follow by
    probability.
    """
    doubts = [min(probability, 1 - probability) for _, probability in concepts]
    likeliest = frozenset(index for index, (_, probability) in enumerate(concepts) if probability > 0.5)
    subsets = [(likeliest, math.prod(1 - doubt for doubt in doubts))]
    for index in sorted(range(len(doubts)), key=lambda index: -doubts[index])[:MOST_DOUBTFUL]:
        if doubts[index] > DOUBT:
            odds = doubts[index] / (1 - doubts[index])
            subsets += [(subset ^ {index}, mass * odds) for subset, mass in subsets if mass * odds > DOUBT**2]
    groups: dict[tuple[str, ...], list[tuple[list[int], float]]] = {}
    for subset, mass in sorted(subsets, key=lambda pair: -pair[1]):
        members = sorted(subset)
        groups.setdefault(tuple(concepts[index][0].name for index in members), []).append((members, mass))
    first, *others = ((labels, min(1.0, sum(mass for _, mass in group)), group) for labels, group in groups.items())
    return tuple(
        Interpretation(
            labels,
            total,
            tuple(
                heard._replace(concepts=tuple(concepts[index][0] for index in members), probability=mass)
                for members, mass in group[:values]
            ),
        )
        for labels, total, group in [first, *sorted(others, key=lambda entry: -entry[1])][:count]
    )
