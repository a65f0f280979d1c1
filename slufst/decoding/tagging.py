"""A model's taggers, joined into one."""

from typing import NamedTuple

from slufst._plumbing.arrays import Floats
from slufst._plumbing.jit import kernel
from slufst.decoding.parts import MODES, Mode, Parts
from slufst.taggers.crf import HIGHEST_COST, LinearTagger
from slufst.taggers.protocol import Tagger, WordStrings

LISTED_INTENT = 0.001  # the least probability of an intent that a result lists


class InterpolatedTagger(NamedTuple):
    """Interpolates the tag costs of `second` at weight `share`, and its intents, if it has any, at 0.5."""

    first: Tagger
    second: Tagger
    share: float

    def scores(self, strings: WordStrings) -> tuple[Floats, Floats]:
        (costs, intents), (other_costs, other_intents) = self.first.scores(strings), self.second.scores(strings)
        costs += self.share * (other_costs.clip(max=HIGHEST_COST) - costs)
        return costs, (intents + other_intents) / 2 if other_intents.shape == intents.shape else intents


def taggers_by_mode(parts: Parts) -> dict[Mode, Tagger]:
    linear = LinearTagger(parts.intents.chain if parts.intents else None, parts.crf)
    return {
        mode: InterpolatedTagger(linear, parts.neural, parts.neural_shares[mode]) if parts.neural else linear
        for mode in MODES
    }


@kernel
def likely_intents(intents: Floats, shares: Floats) -> list[tuple[float, int]]:
    """The (probability, number) of each intent worth listing. Row `i` of `intents` has the weight `shares[i]`."""
    likely = [(0.0, 0)][:0]
    for intent in range(intents.shape[1]):
        probability = 0.0
        for string in range(len(shares)):
            probability += shares[string] * intents[string, intent]
        if probability > LISTED_INTENT:
            likely.append((min(probability, 1.0), intent))
    return likely
