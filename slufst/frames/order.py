"""Evidence of order: how each value sounds, learned from unaligned labels, and which slot a phrase fills.

Each value has a chain of states that emit symbols. Slots share the chain of a value that they have in common, and
are told apart by their order and by the filler that leads in to each, such as "from" and "to".
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst.frames.evidence import Observations
from slufst.frames.phrase_graph import CommandGraph, Layout, labelled_graph, open_graph, total_by
from slufst.frames.schema import INTENT, NULL, Frame, Schema
from slufst.progress import track
from slufst.storage.checks import check_indices

MAX_CHAIN_LENGTH = 12
MAX_PHRASES = 7  # in one utterance; the graph of all their orders doubles with each

_PASSES = 12
_PRIOR_STEPS = 0.1
_BACKGROUND_SHARE = 0.02
_SHARED_FILLER = 0.3
_PRIOR_BIGRAMS = 0.1
_LEAST_PROBABILITY = 1e-12


class PhraseAlignment(NamedTuple):
    """`heard` holds the log probability of each value of each variable in turn; a slot's are relative to its being
    filled.

    `match` is 1 if each aligned state explains its steps as well as it did in training, and 0 if no better than the
    background model. `mean_match` is the same ratio with every step counted in full. `repeats` is how many phrases
    fill a slot that another has filled.
    """

    heard: Floats
    match: float
    mean_match: float
    repeats: float


@dataclass(frozen=True, eq=False)
class PhraseHmm:
    """The phrase HMM.

    Attributes:
        phrases: for each variable the phrase of each value, or -1.
        ratios: (streams, symbols, states): P(symbol | state) / P(symbol).
        gains: the mean log likelihood ratio of each state's steps in training.
        order: P(next variable | last variable), with the edge of the utterance as the last row and column.
    """

    phrases: tuple[Ints, ...]
    chain_length: int
    ratios: Floats
    gains: Floats
    order: Floats

    @functools.cached_property
    def _graph(self) -> CommandGraph:
        return open_graph(Layout(len(self.phrases), self.chain_length), self.phrases)

    def align(self, evidence: Observations, ratios: Floats | None = None) -> PhraseAlignment:
        """Align `evidence` with every possible command at once. `ratios` stand in for the model's own."""
        graph = self._graph
        emissions = _emissions(evidence, self.ratios if ratios is None else ratios)[:, graph.states]
        found = graph.posteriors(emissions, self.order)
        assert found is not None, "filler alone explains any evidence"
        ends = np.cumsum([len(own) for own in self.phrases])
        outputs = np.split(total_by(graph.output, found.arc_counts, ends[-1]), ends[:-1])
        total_said = [float(counts.sum()) for counts in outputs]
        for own, counts, count in zip(self.phrases, outputs, total_said):
            counts[own < 0] = 1 - count
        outputs = [counts.clip(_LEAST_PROBABILITY, 1) for counts in outputs]
        heard = np.log(np.concatenate([outputs[INTENT], *(slot / slot[1:].sum() for slot in outputs[1:])]))
        repeats = sum(max(count - 1, 0) for count in total_said)
        gains, usual = (found.occupancy * np.log(emissions)).sum(1), found.occupancy @ self.gains[graph.states]
        mean_match = float(gains.sum() / max(usual.sum(), 1e-6))
        return PhraseAlignment(heard, _match(found.occupancy, gains, usual), mean_match, repeats)

    def check(self) -> None:
        layout = Layout(len(self.phrases), self.chain_length)
        if not 1 <= self.chain_length <= MAX_CHAIN_LENGTH or self.order.shape != (layout.edge + 1,) * 2:
            raise ValueError("the phrases do not match their order")
        if self.gains.shape != self.ratios.shape[2:]:
            raise ValueError("the phrases do not match their gains")
        count = (self.ratios.shape[2] - layout.first_state(0)) // self.chain_length
        check_indices(np.concatenate(self.phrases), count, "phrase", start=-1)
        if not all(((array > 0) & (array < np.inf)).all() for array in (self.ratios, self.order)):
            raise ValueError("the phrases hold no probabilities")


def learn_phrases(
    schema: Schema, frames: Sequence[Frame], evidence: Sequence[Sequence[Observations]]
) -> tuple[PhraseHmm, list[PhraseAlignment]]:
    """Baum-Welch from a flat start. Each utterance comes with copies of equal length, of which the first is aligned.

    Also returns the leave-one-out alignment of each copy, from which the weight of this evidence is learned.
    """
    learner = _BaumWelch(schema, frames, evidence)
    for _ in track(range(_PASSES), "Aligning commands"):
        learner.improve()
    model = PhraseHmm(learner.phrases, learner.layout.chain_length, learner.ratios, learner.gains(), learner.order)
    alignments = []
    for index, copies in enumerate(track(evidence, "Checking the alignment")):
        ratios = learner.ratios_without(index)
        alignments += [model.align(copy, ratios) for copy in copies]
    return model, alignments


class _BaumWelch:
    def __init__(self, schema: Schema, frames: Sequence[Frame], evidence: Sequence[Sequence[Observations]]) -> None:
        self.phrases = _number_phrases(schema)
        said = [
            {var: int(self.phrases[var][v]) for var, v in enumerate(frame) if self.phrases[var][v] >= 0}
            for frame in frames
        ]
        self.clean = [copies[0] for copies in evidence]
        self.pooled = [np.mean([copy.counts for copy in copies], axis=0) for copies in evidence]
        self.layout = Layout(len(self.phrases), _chain_length(self.clean, said))
        # An intent that has slots may or may not have words of its own.
        self.graphs = {
            index: labelled_graph(self.layout, own, INTENT if len(own) > 1 else None)
            for index, own in enumerate(said)
            if len(own) <= MAX_PHRASES
        }
        totals: Floats = np.sum([counts.sum(1) for counts in self.pooled], axis=0) + np.float32(1e-3)
        self.prior = (totals / totals.sum(1, keepdims=True))[:, :, None]
        states = self.layout.first_state(1 + max(int(own.max()) for own in self.phrases))
        self.counts = np.zeros((*totals.shape, states), np.float32)
        self.ratios = self._ratios(self.counts)
        self.order = _order(np.zeros((self.layout.edge + 1,) * 2))
        self.occupancy: dict[int, Floats] = {}

    def improve(self) -> None:
        """One pass of expectation and maximisation. An utterance too short for its phrases is left out."""
        self.counts, self.occupancy, bigrams = np.zeros_like(self.counts), {}, np.zeros(self.order.size)
        for index, graph in self.graphs.items():
            found = graph.posteriors(_emissions(self.clean[index], self.ratios[:, :, graph.states]), self.order)
            if found is not None:
                self.occupancy[index] = found.occupancy.astype(np.float32)
                self.counts[:, :, graph.states] += self._own_counts(index)
                bigrams += total_by(graph.bigram, found.arc_counts, len(bigrams))
        fillers = self.counts[:, :, : self.layout.edge + 1]
        fillers += _SHARED_FILLER * fillers.mean(2, keepdims=True)
        self.ratios, self.order = self._ratios(self.counts), _order(bigrams.reshape(self.order.shape))

    def gains(self) -> Floats:
        totals, steps = np.zeros((2, self.ratios.shape[2]))
        for index, occupancy in self.occupancy.items():
            states = self.graphs[index].states
            totals[states] += (occupancy * np.log(_emissions(self.clean[index], self.ratios[:, :, states]))).sum(0)
            steps[states] += occupancy.sum(0)
        return np.asarray(totals / (steps + _PRIOR_STEPS)).clip(0)

    def ratios_without(self, index: int) -> Floats:
        ratios = self.ratios.copy()
        if index in self.occupancy:
            states = self.graphs[index].states
            ratios[:, :, states] = self._ratios((self.counts[:, :, states] - self._own_counts(index)).clip(0))
        return ratios

    def _own_counts(self, index: int) -> Floats:
        return np.asarray(self.pooled[index].mT @ self.occupancy[index])

    def _ratios(self, counts: Floats) -> Floats:
        ratios = (counts / self.prior + _PRIOR_STEPS) / (counts.sum(1, keepdims=True) + _PRIOR_STEPS)
        return np.asarray((1 - _BACKGROUND_SHARE) * ratios + _BACKGROUND_SHARE)


def _number_phrases(schema: Schema) -> tuple[Ints, ...]:
    """A phrase for each distinct value, for each slot that is a mere flag, and for each intent if there is a choice."""
    numbers: dict[tuple[str, str], int] = {}
    several = len(schema.intents) > 1
    phrases = [
        [numbers.setdefault(("intent", name), len(numbers)) if name and several else -1 for name in schema.intents]
    ]
    for slot, values in schema.slots.items():
        keys = (("value", value) if value else ("flag", slot) for value in values)
        phrases.append([numbers.setdefault(key, len(numbers)) for key in keys])
        phrases[-1].insert(NULL, -1)
    return tuple(np.array(own) for own in phrases)


def _chain_length(evidence: Sequence[Observations], said: Sequence[dict[int, int]]) -> int:
    """Half the steps that a quickly said phrase takes: one state for a word, about ten for a word of speech."""
    steps = [item.steps / max(1, len(own.keys() - {INTENT})) for item, own in zip(evidence, said)]
    return int(np.clip(np.percentile(steps, 10) // 2, 1, MAX_CHAIN_LENGTH))


def _order(bigrams: Floats) -> Floats:
    return np.asarray((bigrams + _PRIOR_BIGRAMS) / (bigrams + _PRIOR_BIGRAMS).sum(1, keepdims=True))


def _emissions(evidence: Observations, ratios: Floats) -> Floats:
    """Likelihood ratios, (steps, states). The mass of unknown symbols at a step has the ratio 1."""
    mass = evidence.counts.sum(2, keepdims=True)
    mixed = (evidence.counts @ ratios + (1 - mass).clip(0)) / mass.clip(1)
    return np.asarray(np.exp(np.log(mixed).mean(0) * evidence.sharpness))


def _match(occupancy: Floats, gains: Floats, usual: Floats) -> float:
    """Each state counts once, capped at its usual gain, so that a hum cannot score by staying in one state."""
    shares = occupancy @ (1 / occupancy.sum(0).clip(1))
    return float(np.minimum(gains, usual) @ shares / max(usual @ shares, 1e-6))
