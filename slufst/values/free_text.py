"""Free text in a value: the words that a path copied, spelled as the input spells them."""

import re
from collections.abc import Sequence
from itertools import groupby

from slufst.languages.normalise import NUMERAL_BREAK, is_hesitation, normalise
from slufst.values.symbols import CLOSE, COPY, OPEN_TEXT, fragment
from slufst.values.transducer import Paths

_CLOSING = ".,;:!?…。、，！？ "
_INITIALS = re.compile(r"(?:^|[\s0-9])(?:[^\W\d]\.){2,}$")
_INNER_BOUNDARY = re.compile(r"(?<=[-'’])")


def with_copies(paths: Paths, words: Sequence[str], tokens: Sequence[str], language: str) -> Paths:
    """`paths` with each run of copies replaced by its text. The walker has put the word's index after each COPY."""
    written: Paths = {}
    for symbols, cost in paths.items():
        outputs: list[str] = []
        for is_copy, group in groupby(symbols, lambda symbol: symbol.startswith(COPY)):
            run = list(group)
            if is_copy:
                first, last = (int(symbol.removeprefix(COPY)) for symbol in (run[0], run[-1]))
                text = fragment(_as_written(words, range(first, last + 1), tokens, language))
                run = [text] if outputs[-1:] == [OPEN_TEXT] else [OPEN_TEXT, text, CLOSE]
            outputs += run
        written[tuple(outputs)] = min(cost, written.get(tuple(outputs), cost))
    return written


def _as_written(words: Sequence[str], span: range, tokens: Sequence[str], language: str) -> str:
    """A token that the span covers in part is cut at its hyphens and apostrophes, or else given in normal form."""
    halves = [_INNER_BOUNDARY.split(token) for token in tokens]
    spoken, owners = _owned_words(words, tokens, language)
    start = next((at for at in range(len(spoken) - len(words) + 1) if spoken[at : at + len(words)] == [*words]), None)
    if start is None:
        return " ".join(words[span.start : span.stop])
    first, stop = start + span.start, start + span.stop
    if spoken[first] == NUMERAL_BREAK and first + 1 < stop:
        first += 1
    texts = []
    for owner, group in groupby(range(len(spoken)), owners.__getitem__):
        places = [place for place in group if spoken[place] != NUMERAL_BREAK]
        inside = [rank for rank, place in enumerate(places) if first <= place < stop]
        if len(inside) == len(places):
            texts.append(tokens[owner])
        elif len(halves[owner]) == len(places):
            texts.append("".join(halves[owner][rank] for rank in inside).rstrip("-"))
        else:
            texts += [spoken[places[rank]] for rank in inside]
    text = " ".join(filter(None, texts)).rstrip(_CLOSING.replace(".", ""))
    return text if _INITIALS.search(text) else text.rstrip(_CLOSING)


def _owned_words(words: Sequence[str], tokens: Sequence[str], language: str) -> tuple[list[str], list[int]]:
    """The words of `tokens` as the search read them, each with its token. A break may open the phrase."""
    kept = set(words)
    pairs = [
        pair for pair in zip(*normalise(tokens, language)) if pair[0] in kept or not is_hesitation(pair[0], language)
    ]
    pairs[:0] = [(NUMERAL_BREAK, 0)] * (words[0] == NUMERAL_BREAK)
    return [word for word, _ in pairs], [owner for _, owner in pairs]
