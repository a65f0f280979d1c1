"""Which of a recogniser's tokens are words. Noises and unknown words count, since something was said."""

import functools
import re
from collections.abc import Sequence

EMPTY = {"", "!NULL", "<eps>", "<epsilon>", "*DELETE*", "*EPS*"}
BOUNDARIES = {"<s>", "</s>", "<S>", "</S>", "!SENT_START", "!SENT_END", "SENT-START", "SENT-END", "!ENTER", "!EXIT"}
SILENCES = {"<sil>", "<SIL>", "!SIL", "!sil", "-pau-", "<silence>"}
MARKS = frozenset(EMPTY | BOUNDARIES | SILENCES)

_VARIANT = re.compile(r"(?<=[^\d\s])\(\d\d?\)$")


@functools.lru_cache(maxsize=1 << 14)
def spoken(token: str) -> str:
    """The word that a lattice token stands for: none for a mark, and `to` for the pronunciation variant `to(2)`."""
    if token.endswith(")"):
        token = _VARIANT.sub("", token)
    return "" if token in MARKS else token


def spoken_words(tokens: Sequence[str]) -> Sequence[str]:
    """The words of a line of text. Only marks show it to be raw recogniser output, in which `(2)` is a variant."""
    if MARKS.isdisjoint(tokens):
        return tokens
    return [word for word in map(spoken, tokens) if word]
