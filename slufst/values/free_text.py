"""Free text in a value: the words that a path copied, spelled as the input spells them."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby, pairwise

from slufst.languages.normalise import NUMERAL_BREAK, is_hesitation, pieces
from slufst.languages.word_classes import word_classes
from slufst.values.symbols import CLOSE, COPY, OPEN_TEXT, fragment
from slufst.values.transducer import Paths

_CLOSING = ".,;:!?…。、，！？ "
_INITIALS = re.compile(r"(?:^|[\s0-9])(?:[^\W\d]\.){2,}$")
_JOINERS = "-'’："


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
    """The span is sought by its letters, since it may cover part of a token: "Pizzatimer", or a sentence of Chinese."""
    words = _elided_again(words, tokens, language)
    kept = frozenset(words)

    def letters(text: str) -> str:
        own = (word for word in pieces(text, language) if word in kept or not is_hesitation(word, language))
        return _letters(own)

    spelled = [*map(letters, tokens)]
    if (start := "".join(spelled).find(_letters(words))) < 0:
        return " ".join(words[span.start : span.stop])
    first, stop = (start + len(_letters(words[:place])) for place in (span.start, span.stop))
    texts = []
    for token, own, end in zip(tokens, spelled, accumulate(map(len, spelled))):
        begin = end - len(own)
        if first <= begin and end <= stop:
            texts += [token] if own else []
        elif first < end and begin < stop:
            texts.append(_cut(token, max(0, first - begin), stop - begin, letters))
    return without_closing(" ".join(texts))


def _elided_again(words: Sequence[str], tokens: Sequence[str], language: str) -> Sequence[str]:
    """The search may have read "l'eau" as "le eau", to match a grammar. Free text keeps what was said."""
    if not (elisions := word_classes(language).elisions):
        return words
    said = {pair for token in tokens for pair in pairwise(pieces(token, language))}
    return [
        elisions[word] if (elisions.get(word), following) in said else word
        for word, following in pairwise([*words, ""])
    ]


def without_closing(text: str) -> str:
    """`text` less the punctuation that ends its sentence."""
    text = text.rstrip(_CLOSING.replace(".", ""))
    return text if _INITIALS.search(text) else text.rstrip(_CLOSING)


def _letters(words: Iterable[str]) -> str:
    return "".join(word for word in words if word != NUMERAL_BREAK)


def _cut(token: str, first: int, stop: int, letters: Callable[[str], str]) -> str:
    """The part of `token` that has its `letters` from `first` to `stop`; or those letters, if a numeral is split."""
    own = letters(token)
    begin = next((at for at in range(len(token)) if letters(token[at:]) == own[first:]), 0)
    end = next((at for at in range(len(token), begin, -1) if letters(token[begin:at]) == own[first:stop]), None)
    return own[first:stop] if end is None else token[begin:end].lstrip(_CLOSING + _JOINERS).rstrip("-")
