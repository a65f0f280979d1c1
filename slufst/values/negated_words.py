"""The value of a negated phrase that has no tag: that of "without ham" is "ham"."""

from collections.abc import Sequence

from slufst.languages.normalise import matching_words
from slufst.values.symbols import tag
from slufst.values.transducer import Outputs, Paths, Transducer

_NEGATED = tag("mode=-")
_LONGEST = 12  # words of a negated phrase among which its value is sought


def without_negators(paths: Paths, grammars: Sequence[Transducer], language: str) -> Paths:
    """`paths` less the words that only say that the concept is negated."""
    return {_trimmed(path, grammars, language) if _NEGATED in path else path: cost for path, cost in paths.items()}


def _trimmed(path: Outputs, grammars: Sequence[Transducer], language: str) -> Outputs:
    """The value is the longest run of words that the concept also reads unnegated, or else those after the tag."""
    place = path.index(_NEGATED)
    marks = [index for index, symbol in enumerate(path) if symbol[0] in "{<+" and index != place]
    first = max((index + 1 for index in marks if index < place), default=0)
    stop = min((index for index in marks if index > place), default=len(path))
    after = path[place + 1 : stop]
    words = path[first:place] + after
    sizes = range(len(words) - 1, 0, -1) if len(words) <= _LONGEST else ()
    runs = (words[start : start + size] for size in sizes for start in range(len(words) - size, -1, -1))
    kept = next((run for run in runs if _is_affirmed(run, grammars, language)), after or words)
    return (*path[:first], _NEGATED, *kept, *path[stop:])


def _is_affirmed(words: Outputs, grammars: Sequence[Transducer], language: str) -> bool:
    normalised = matching_words(words, language)
    return any(_NEGATED not in path for grammar in grammars for path in grammar.walker.exact(normalised))
