"""The one type in which every input reaches the search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slufst.arrays import Floats, Ints
from slufst.corpus.utterance import Concept


@dataclass(frozen=True, eq=False)
class Lattice:
    """An acyclic word graph on flat arrays, one entry an arc. Costs are negative natural logs.

    States are numbered in topological order. State 0 is the start and the last arc's target the only final state, so
    final weights are epsilon arcs. Arcs are sorted by target, and each lies on a path from start to end. There is at
    least one arc: an empty utterance is a single epsilon. `source`, `target` and `label` are int32, the costs float64.

    Attributes:
        words: the input's own tokens, each once. `label` indexes them; label 0 is the empty string, epsilon.
        acoustic: already multiplied by the acoustic scale. A score that cannot be split, such as the posterior in a
            confusion network, stands here too.
        language: the recogniser's own LM costs if `has_lm`. Otherwise what link posteriors imply, or zeros.
        has_lm: whether the costs already account for language. If not, a model supplies its word LM.
        times: start and end of each arc's word in seconds, shape (arcs, 2), NaN where unknown.
    """

    words: tuple[str, ...]
    source: Ints
    target: Ints
    label: Ints
    acoustic: Floats
    language: Floats
    has_lm: bool = True
    times: Floats | None = None
    id: str = ""
    context: tuple[Concept, ...] = ()

    @classmethod
    def from_words(cls, words: Sequence[str], id: str = "", context: tuple[Concept, ...] = ()) -> "Lattice":
        """The lattice whose only path is `words`."""
        labels = {"": 0}
        label = np.array([labels.setdefault(word, len(labels)) for word in words] or [0], np.int32)
        states = np.arange(len(label) + 1, dtype=np.int32)
        free = np.zeros(len(label))
        return cls(tuple(labels), states[:-1], states[1:], label, free, free, id=id, context=context)

    @property
    def num_states(self) -> int:
        return int(self.target[-1]) + 1

    @property
    def num_arcs(self) -> int:
        return len(self.label)
