"""What a graph is composed with: an n-gram automaton over phrase classes."""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst.fst.automaton import ARC, STATE, UNKNOWN, Automaton, step
from slufst.ngram.classes import EMISSION, ClassNgram
from slufst.search.pattern_arcs import PatternArcs

# A way into a concept: the n-gram's token for it and the start of one of its phrase classes. `cost` is that class's
# share of the concept, `prior` the token's cost out of context, and `bias` is added to its tag cost. An expected
# concept has a bit of its own in `favour`, and gets its bias only once on a path.
ENTRY = np.dtype(
    [("concept", "i4"), ("token", "i4"), ("start", "i4"), ("cost", "f4"), ("prior", "f4"), ("bias", "f4"),
     ("favour", "i4")]
)  # fmt: skip

NO_TABLE = np.zeros((0, 1), np.float32)
_NO_PHRASES = np.zeros(0, STATE), np.zeros(0, ARC), np.zeros(0, ENTRY), np.zeros(0, np.int64), np.zeros(0, ARC)


class ClassLm(NamedTuple):
    """The n-gram reads one token for a background word and one for a whole concept, whose words its class prices.

    With no entries it is a plain language model. With `patterns`, it prices only what they leave unplaced.
    """

    start: int
    states: Records
    arcs: Records
    emissions: Records
    phrase_states: Records
    phrase_arcs: Records
    entries: Records
    openers: Ints  # by label, the entries that know the word
    novel: Records  # by entry, the arc that any other word takes
    patterns: PatternArcs | None = None

    @classmethod
    def of(cls, ngram: ClassNgram) -> ClassLm:
        return cls.of_automaton(ngram.tokens.automaton, ngram.tokens.start)._replace(emissions=ngram.emissions)

    @classmethod
    def of_automaton(cls, ngram: Automaton, start: int) -> ClassLm:
        return cls._make((start, *ngram, np.zeros(0, EMISSION), *_NO_PHRASES, None))

    def with_entries(self, phrases: Automaton, label_count: int, entries: Records) -> ClassLm:
        novel = np.array([(UNKNOWN, *step(*phrases, start, UNKNOWN)) for start in entries["start"].tolist()], ARC)
        openers = phrases.openers(entries["start"], label_count)
        openers[UNKNOWN] = 0
        return ClassLm(*self[:4], *phrases, entries, openers, novel)


class Beams(NamedTuple):
    """How far behind the best a path may be.

    Attributes:
        search: by the look-ahead, to be followed at all.
        state: among the paths that reach one state of the graph.
        opening: in explaining a word out of context, for it to open a concept.
        kept: by its final cost, to be in the result.
    """

    search: float
    state: float
    opening: float
    kept: float

    def times(self, factor: float) -> Beams:
        return Beams(self.search * factor, self.state * factor, self.opening * factor, self.kept * factor)


class ComposeOptions(NamedTuple):
    """How one composition weighs and prunes, whatever the utterance.

    Attributes:
        column: where the table of words has each word's row in the class LM's emissions.
        weights: joins the scores that arcs already have.
        shares: how much of the class LM's cost is added to each score.
        scale: the weight of the class LM's cost in this pass. It may stand in for class LMs that are yet to come.
        crowd: where more pattern states than this meet in one place, the beam narrows.
    """

    column: int
    weights: tuple[float, ...]
    shares: tuple[float, ...]
    scale: float
    beams: Beams
    crowd: float


class Pass(NamedTuple):
    """One composition's view of one utterance.

    Attributes:
        rows: each word's row in the class LM's emissions.
        labels: each word's label in the class LM's phrase classes.
        token_keys: equal for the words of one token.
        table: tag costs, one row for each arc that has a word, in order; or no rows.
    """

    rows: Ints
    labels: Ints
    token_keys: Ints
    table: Floats
    weights: tuple[float, ...]
    scale: float
    crowd: float
