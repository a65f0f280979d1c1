"""What every tagger does: it takes word strings, and gives the cost of each tag at each word.

Tags are integers: 0 is O, and concept `c` has B at `1 + 2c` and I at `2 + 2c`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel
from slufst.concepts.union import Matcher, find_matches
from slufst.search.graph import word_strings
from slufst.search.word_table import LABEL
from slufst.taggers.features import Text
from slufst.taggers.sentences import Sentences


class WordStrings(NamedTuple):
    """The word strings of a `graph` that is a single path or a `union`.

    Its arcs index the word table `words`, whose rows `spellings` spells. `contexts` is as in Text.
    """

    graph: Records
    words: Ints
    spellings: Callable[[], Sequence[str]]
    contexts: Ints
    matcher: Matcher

    def text(self) -> Text:
        """As hashes, for linear models."""
        return text_of(self.graph, self.words, self.contexts, self.matcher)

    def sentences(self) -> Sentences:
        """As spelled words, for neural models."""
        return Sentences(self.spellings(), *self.text()[1:4])


class Tagger(Protocol):
    def scores(self, strings: WordStrings) -> tuple[Floats, Floats]:
        """The negative log posteriors of the tags, (words, tags), and the probabilities of the intents, (strings,
        intents). A tagger with no opinion on the tags gives no rows."""


@kernel
def text_of(graph: Records, words: Ints, contexts: Ints, matcher: Matcher) -> Text:
    indices, offsets = word_strings(graph)
    return Text(words, indices, offsets, find_matches(matcher, words[:, LABEL], indices, offsets), contexts)
