"""From spans of tokens to spans of normalised words that do not overlap, since a tagger gives each word one tag.

Concepts may rightly share a token: in "May 3-6" one date ends and another starts inside "3-6". Its words are then
divided among them. Any other overlap loses a concept, or part of one, and is reported.
"""

import itertools
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from slufst._plumbing.source import warn_unread
from slufst.corpus.utterance import Utterance
from slufst.languages.normalise import NUMERAL_BREAK, is_hesitation, normalise
from slufst.result import Concept

MAX_DIVISIONS = 2000  # tried for one token; "$1,200-$1,500" among four concepts has 220
STEM_LETTERS = 4  # so that "dollars" matches the value "dollar", and "fourth" the value 4


class WordSpan(NamedTuple):
    """A concept whose span indexes normalised words, and the tokens that say it, unless it has only part of one."""

    concept: Concept
    tokens: tuple[str, ...]


class Segmentation(NamedTuple):
    """The normalised words less hesitations, the concepts in order, and the names of those that lost words."""

    words: tuple[str, ...]
    spans: list[WordSpan]
    overlapped: list[str]


def segment(tokens: Sequence[str], concepts: Sequence[Concept], language: str) -> Segmentation:
    """Where concepts overlap by more than a token that can be divided, the earlier and longer keeps the words."""
    spoken = [pair for pair in zip(*normalise(tokens, language)) if not is_hesitation(pair[0], language)]
    words, owners = tuple(word for word, _ in spoken), [owner for _, owner in spoken]
    placed = sorted(((c.start, c.end, c) for c in concepts if c.start is not None and c.end is not None), key=_start)
    bounds = [[bisect_left(owners, first), bisect_left(owners, stop)] for first, stop, _ in placed]
    divided = set()
    for token, group in itertools.groupby(range(1, len(placed)), lambda at: _shared_token(placed[at - 1], placed[at])):
        if token is not None:
            sharing = [(later := list(group))[0] - 1, *later]
            low, high = bisect_left(owners, token), bisect_left(owners, token + 1)
            for at, cut in zip(later, _divide(words[low:high], [placed[at][2].value for at in sharing], language)):
                bounds[at - 1][1] = low + cut - (words[low + cut - 1] == NUMERAL_BREAK)
                bounds[at][0] = low + cut
                divided |= {at - 1, at}
    found, position = Segmentation(words, [], []), 0
    for at in sorted(range(len(placed)), key=lambda at: (bounds[at][0], -bounds[at][1])):
        (start, end), (first, stop, concept) = bounds[at], placed[at]
        if start < min(position, end):
            found.overlapped.append(concept.name)
        start = max(start, position)
        start += words[start : start + 1] == (NUMERAL_BREAK,) and (start == 0 or owners[start - 1] != owners[start])
        if start < end:
            written = words[start:end] if at in divided else tuple(tokens[first:stop])
            found.spans.append(WordSpan(concept._replace(start=start, end=end), written))
            position = end
    return found


def warn_of_overlaps(corpus: Sequence[Utterance], language: str) -> None:
    """Say, once, how many lines have a concept that training cannot keep whole."""
    lost = [
        (line.id, names[0])
        for line in corpus
        if _has_overlap(line.concepts) and (names := segment(line.words, line.concepts, language).overlapped)
    ]
    if lost:
        (id, name), others = lost[0], f" (and likewise in {len(lost) - 1:,} more)" * (len(lost) > 1)
        warn_unread(
            f"utterance {id}: the concept {name!r} overlaps another, which keeps the shared words{others}; "
            'separate their spans, or list it among the "children" of the other'
        )


def _start(placed: tuple[int, int, Concept]) -> int:
    return placed[0]


def _has_overlap(concepts: Sequence[Concept]) -> bool:
    spans = sorted((concept.start, concept.end or 0) for concept in concepts if concept.start is not None)
    return any(later[0] < earlier[1] for earlier, later in itertools.pairwise(spans))


def _shared_token(earlier: tuple[int, int, Concept], later: tuple[int, int, Concept]) -> int | None:
    """The token in which one concept ends and the next starts."""
    return later[0] if later[0] == earlier[1] - 1 else None


def _divide(words: Sequence[str], values: Sequence[str], language: str) -> tuple[int, ...]:
    """Where each value but the first starts among a token's words. Nowhere, if a value says the whole token.

    The division gives most words to a value that has them, and prefers to cut between two numerals.
    """
    stems = [{word[:STEM_LETTERS] for word in normalise(value.split(), language)[0]} for value in values]
    said = [word[:STEM_LETTERS] for word in words]
    if NUMERAL_BREAK not in words and any(own.issuperset(said) for own in stems[1:]):
        return ()

    def merit(cuts: tuple[int, ...]) -> tuple[int, int, tuple[int, ...]]:
        parts = itertools.pairwise((0, *cuts, len(words)))
        matches = sum(
            stem in own - {NUMERAL_BREAK} for own, (low, high) in zip(stems, parts) for stem in said[low:high]
        )
        return sum(words[cut - 1] == NUMERAL_BREAK for cut in cuts), matches, cuts

    places = [at for at in range(1, len(words)) if words[at] != NUMERAL_BREAK and words[:at] != (NUMERAL_BREAK,)]
    divisions = itertools.islice(itertools.combinations(places, len(values) - 1), MAX_DIVISIONS)
    return max(divisions, key=merit, default=())
