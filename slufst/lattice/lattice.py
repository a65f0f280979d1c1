"""The one type in which every input reaches the search."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.files import StrPath
from slufst.errors import UsageError
from slufst.fst.openfst_bytes import FlatFst, from_pynini, to_pynini
from slufst.fst.shortest_distance import shortest_path
from slufst.lattice.operations import excess_costs
from slufst.lattice.projection import output_arcs
from slufst.lattice.sorting import sorted_arcs
from slufst.lattice.spoken import spoken_words
from slufst.lattice.symbol_tables import SymbolTable, load_symbols
from slufst.result import Concept

_ARC_FIELDS = ("source", "target", "label", "acoustic", "language")
_SHORT_PATH = 100
OWN_LM = "LM"  # the kind of a lattice that has its recogniser's LM scores


class BestPath(NamedTuple):
    """The cheapest way through a lattice."""

    words: tuple[str, ...]
    cost: float


@dataclass(frozen=True, eq=False, repr=False)
class Lattice:
    """An acyclic word graph on flat arrays, one entry an arc. Costs are negative natural logs.

    States are numbered in topological order. State 0 is the start and the last arc's target the only final state, so
    final weights are epsilon arcs. Arcs are sorted by target, and each lies on a path from start to end. There is at
    least one arc: an empty utterance is a single epsilon. `source`, `target` and `label` are int32, the costs float64.
    All are read-only: change a lattice with `dataclasses.replace`.

    Attributes:
        words: the input's own tokens, each once. `label` indexes them; label 0 is the empty string, epsilon.
        acoustic: already multiplied by the acoustic scale. A score that cannot be split, such as the posterior in a
            confusion network, stands here too.
        language: the recogniser's own LM costs if `has_lm`. Otherwise what link posteriors imply, or zeros.
        has_lm: whether the costs already account for language. If not, a model supplies its word LM.
        times: start and end of each arc's word in seconds, shape (arcs, 2), NaN where unknown.
        cost_scale: what a path's cost is multiplied by to give it in its file's own units, such as HTK's `lmscale`.
        origin: names a source whose scores need weights of their own, such as "CTC"; else it is empty.
        expect, now: the input's own values for those options of `Model.decode`.
        confidences: the recogniser's own probability that each arc's word is right, NaN where unknown. It is set only
            where the costs do not already hold that number.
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
    cost_scale: float = 1.0
    origin: str = ""
    expect: tuple[str, ...] = ()
    now: datetime | None = None
    confidences: Floats | None = None

    def __post_init__(self) -> None:
        self.__dict__.update({name: _read_only(getattr(self, name)) for name in _ARC_FIELDS})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()

    @classmethod
    def from_words(cls, words: Sequence[str], id: str = "", context: tuple[Concept, ...] = ()) -> Lattice:
        """The lattice whose only path is `words`."""
        tokens = ("", *words)
        arcs = (_short_path if len(tokens) <= _SHORT_PATH else _path)(len(tokens) - 1 or 1)
        fields = {**arcs, "words": tokens, "is_one_path": True, "id": id, "context": context}
        if len(tokens) == 1 or len(set(tokens)) < len(tokens):
            labels = {"": 0}
            label = [labels.setdefault(word, len(labels)) for word in tokens[1:]] or [0]
            fields["label"], fields["words"] = _read_only(np.array(label, np.int32)), tuple(labels)
        lattice = object.__new__(cls)  # __init__ would take longer than all the rest, and the arcs are ready
        object.__setattr__(lattice, "__dict__", fields)
        return lattice

    @classmethod
    def from_text(cls, text: str, id: str = "", context: tuple[Concept, ...] = ()) -> Lattice:
        """The lattice whose only path is `text`, split at whitespace, less silence and boundary marks."""
        return cls.from_words(spoken_words(text.split()), id, context)

    @classmethod
    def from_fst(cls, fst: Any, symbols: StrPath | Mapping[int, str] | None = None, id: str = "") -> Lattice:
        """The lattice of a `pynini.Fst`'s output side. `symbols` names its labels if it has no table attached."""
        if not hasattr(fst, "write_to_string"):
            raise UsageError(f"expected a pynini.Fst, not {type(fst).__name__}")
        table = SymbolTable(None) if symbols is None else load_symbols(symbols)
        words, arcs = output_arcs(from_pynini(fst), lambda: table)
        return cls(words, *arcs[:5], times=arcs.times, id=id)

    def to_fst(self) -> Any:
        """A tropical `pynini.Fst` acceptor weighted by `cost`, with the words as its symbols."""
        return to_pynini(self.to_flat_fst())

    def to_flat_fst(self) -> FlatFst:
        """The same acceptor as arrays, which needs no pynini."""
        finals = np.append(np.full(self.num_states - 1, np.inf), 0.0)
        symbols = dict(enumerate(self.words)) | {0: "<eps>"}
        return FlatFst(
            0, finals, self.source, self.label, self.label, self.cost, self.target, symbols, symbols, id=self.id
        )

    def best_path(self) -> BestPath:
        """The words and cost of the cheapest path. On a tie, the earlier arc into a state wins."""
        arcs = self.best_arcs()
        words = tuple([self.words[label] for label in self.label[arcs].tolist() if label])
        return BestPath(words, float(self.acoustic[arcs].sum() + self.language[arcs].sum()))

    def best_arcs(self) -> Ints:
        """The arcs of the cheapest path, in order."""
        return shortest_path(self.source, self.target, self.cost)[0]

    def posteriors(self) -> Floats:
        """For each arc, the probability that the path goes through it."""
        return np.minimum(np.exp(-excess_costs(self, self.cost, summed=True)), 1.0)

    def prune(self, beam: float) -> Lattice:
        """The lattice of the arcs that lie on a path that costs at most `beam` more than the best."""
        if not beam >= 0:
            raise UsageError(f"a beam is a cost of 0 or more, not {beam}")
        within = excess_costs(self, self.cost, summed=False) <= beam + 1e-9
        within[self.best_arcs()] = True  # rounding must not break the best path
        kept = np.flatnonzero(within)
        used, label = np.unique(self.label[kept], return_inverse=True)
        numbers = np.repeat(kept, 2)  # passed as the times, to learn where sorting puts each arc
        columns = self.source[kept], self.target[kept], label, self.acoustic[kept], self.language[kept], numbers
        words, arcs = sorted_arcs([self.words[index] for index in used], columns, 0, [self.num_states - 1])
        order = np.asarray(arcs.times)[:, 0].astype(np.int32)
        times, confidences = (None if column is None else column[order] for column in (self.times, self.confidences))
        return replace(self, words=words, confidences=confidences, **arcs._replace(times=times)._asdict())

    def __repr__(self) -> str:
        return f"<Lattice {self.id!r}: {self.num_states} states, {self.num_arcs} arcs>"

    @property
    def kind(self) -> str:
        """Which of a model's weights and calibrations suit its scores."""
        return self.origin or OWN_LM * self.has_lm

    @functools.cached_property
    def is_one_path(self) -> bool:
        return self.num_arcs + 1 == self.num_states

    @property
    def cost(self) -> Floats:
        """Each arc's cost when no model is at hand."""
        return self.acoustic + self.language

    @property
    def num_states(self) -> int:
        return int(self.target.item(-1)) + 1

    @property
    def num_arcs(self) -> int:
        return len(self.label)


def _read_only(column: Any) -> Any:
    view = column.view()
    view.setflags(write=False)
    return view


def _path(length: int) -> dict[str, Any]:
    """The arcs of a single path that costs nothing and repeats no word."""
    states, free = np.arange(length + 1, dtype=np.int32), np.zeros(length)
    return dict(zip(_ARC_FIELDS, map(_read_only, (states[:-1], states[1:], states[1:], free, free))))


_short_path = functools.cache(_path)
