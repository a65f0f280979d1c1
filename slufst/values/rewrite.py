"""A built-in applied wherever it matches in a phrase: the rule that induction finds behind a corpus's values."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from slufst.languages.normalise import NUMERAL_BREAK, is_hesitation, normalise
from slufst.values.canonical import parse
from slufst.values.render import MAX_READINGS, Candidate, render
from slufst.values.symbols import tag
from slufst.values.table import ValueTable
from slufst.values.transducer import Paths, Transducer

STYLES = ("keep", "drop", "spell", "glue")
_LONGEST_MATCH = 200  # in words; it keeps the work on a long phrase linear
_CLOSED_SPACES = {"spell": re.compile(r"(?<=\b[^\W\d]) | (?=[^\W\d](?![\w'’]))"), "glue": re.compile(" ")}


@dataclass(frozen=True)
class Rewrite:
    """Each longest match of `builtin`, from the left, gives its canonical string.

    `style` says what becomes of the other words: "keep" (`645 am`), "drop" (`2` for "two nights"), "spell", which
    joins single letters to their neighbours (`dc10` for "d c ten"), or "glue", which leaves no space at all.
    """

    builtin: str
    style: str

    def paths(self, transducer: Transducer, tokens: Sequence[str], language: str) -> Paths:
        """The outputs for `tokens`, of which there are none if the built-in, `transducer`, matches nowhere."""
        spoken = [
            (piece, owner) for piece, owner in zip(*normalise(tokens, language)) if not is_hesitation(piece, language)
        ]
        pieces = [piece for piece, _ in spoken]
        paths: Paths = {(): 0.0}
        position, matched = 0, False
        while position < len(pieces):
            length, more = transducer.walker.longest(pieces[position : position + _LONGEST_MATCH])
            matched |= length > 0
            if not length:
                kept = self.style != "drop" and pieces[position] != NUMERAL_BREAK
                length, text = _unmatched(spoken, position, tokens)
                more = {(tag(text),) * kept: 0.0}
            pairs = itertools.product(paths.items(), sorted(more.items(), key=lambda path: path[1]))
            paths = {a + b: x + y for (a, x), (b, y) in itertools.islice(pairs, MAX_READINGS)}
            position += length
        return paths if matched else {}

    def render(self, paths: Paths, now: datetime) -> list[Candidate]:
        candidates = render(paths, now)
        if spaces := _CLOSED_SPACES.get(self.style):
            candidates = [candidate._replace(text=spaces.sub("", candidate.text)) for candidate in candidates]
        return self.typed(candidates)

    def typed(self, candidates: list[Candidate]) -> list[Candidate]:
        """A value is typed if the whole of it is canonical."""
        return [candidate._replace(parsed=parse(self.builtin, candidate.text)) for candidate in candidates]


@dataclass(frozen=True, eq=False)
class Learned:
    """What a corpus shows of one concept. In a `verbatim` corpus "6" and "six" are each their own value."""

    table: ValueTable
    rewrite: Rewrite | None
    language: str
    verbatim: bool


def _unmatched(spoken: Sequence[tuple[str, int]], position: int, tokens: Sequence[str]) -> tuple[int, str]:
    """How many words to pass over, and their text: a whole token as it came, unless it holds figures."""
    piece, owner = spoken[position]
    own = [index for index, (_, other) in enumerate(spoken) if other == owner]
    if own[0] < position or any(character.isdigit() for character in tokens[owner]) or "-" in tokens[owner]:
        return 1, piece
    return len(own), tokens[owner].strip(",;:!?")
