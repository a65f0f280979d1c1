"""Value transducers from a corpus: its own pairs, and the built-in that explains them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from slufst.values.builtins import builtin_transducer, has_builtin
from slufst.values.canonical import FORMS, parse
from slufst.values.rewrite import STYLES, Learned, Rewrite
from slufst.values.table import ValueTable
from slufst.values.values import Values

MAX_TRIALS = 300  # distinct phrases of a concept on which each built-in is tried
_MOMENTS = (datetime(2001, 2, 3, 4, 5), datetime(2010, 9, 8, 17, 16))  # any two, far apart

type Example = tuple[str, Sequence[str], Sequence[str], str, str]


class _Pair(NamedTuple):
    phrase: str
    tokens: tuple[str, ...]
    value: str
    mode: str

    @property
    def copied(self) -> bool:
        return self.value == " ".join(self.tokens)


type _Pairs = Counter[_Pair]


def learn_values(examples: Iterable[Example], language: str, classes: Iterable[Sequence[str]] = ()) -> Values:
    """Learn from (concept, normalised words, tokens, value, mode).

    `classes` are groups of concepts that share their phrases. Within one, a concept also learns from the others,
    except those that mostly give other values to the phrases that both have.
    """
    pairs: dict[str, _Pairs] = defaultdict(Counter)
    for concept, words, tokens, value, mode in examples:
        pairs[concept][_Pair(" ".join(words), tuple(tokens), value, mode)] += 1
    peers = _peers(pairs, classes)
    spellings = {(pair.phrase, pair.value) for own in pairs.values() for pair in own if pair.copied}
    verbatim = len(spellings) > len(dict(spellings))
    chooser = _RewriteChooser(pairs, language)
    rewrites = {concept: chooser.best(concept, peers[concept]) for concept in pairs}
    learned = {}
    for concept, own in pairs.items():
        rewrite = rewrites[concept]
        alike = [peer for peer in peers[concept] if bool(rewrites[peer]) == bool(rewrite)]
        known = {pair.phrase for pair in own}
        shared = sum((pairs[peer] for peer in alike), Counter[_Pair]())
        counts = own + Counter({pair: count for pair, count in shared.items() if pair.phrase not in known})
        rows: Counter[tuple[str, str, bool]] = Counter()
        for pair, count in counts.items():
            if not (rewrite and chooser.is_relative(rewrite, pair)):
                rows[pair.phrase, pair.value, pair.mode == "-"] += count
        phrases, texts, negated = zip(*rows) if rows else ((), (), ())
        copies = 2 * sum(pair.copied for pair in own) > len(own)
        table = ValueTable.of(phrases, texts, list(rows.values()), negated)
        learned[concept] = Learned(table, rewrite, language, verbatim and copies)
    names = sorted({rewrite.builtin for rewrite in rewrites.values() if rewrite})
    return Values(learned=learned, builtins={name: builtin_transducer(name, language) for name in names})


def _peers(pairs: Mapping[str, _Pairs], classes: Iterable[Sequence[str]]) -> dict[str, list[str]]:
    usual = {name: {pair.phrase: pair.value for pair, _ in reversed(own.most_common())} for name, own in pairs.items()}

    def agree(first: dict[str, str], second: dict[str, str]) -> bool:
        return sum(1 if first[phrase] == second[phrase] else -1 for phrase in first.keys() & second.keys()) >= 0

    peers: dict[str, list[str]] = defaultdict(list)
    for members in classes:
        present = [name for name in members if name in pairs]
        for name in present:
            peers[name] += [other for other in present if other != name and agree(usual[name], usual[other])]
    return peers


class _RewriteChooser:
    """Finds the rewrite that explains the most values that copying the words does not."""

    def __init__(self, pairs: Mapping[str, _Pairs], language: str) -> None:
        self._pairs, self._language = pairs, language
        self._scores: dict[tuple[str, Rewrite], tuple[int, int]] = {}

    def best(self, concept: str, peers: Sequence[str]) -> Rewrite | None:
        """The concept's own pairs decide, and its peers' break ties. Of equals, the simplest built-in wins."""
        values = {pair.value for name in (concept, *peers) for pair in self._pairs[name] if not pair.copied}
        names = [name for name, (form, _) in FORMS.items() if any(map(form.search, values))]
        names = [name for name in names if has_builtin(name, self._language)]
        best, best_gains = None, (0, 0)
        for rewrite in (Rewrite(name, style) for style in STYLES for name in names):
            scores = [self._score(name, rewrite) for name in (concept, *peers)]
            gains = scores[0][0], sum(gain for gain, _ in scores)
            if gains > best_gains and sum(balance for _, balance in scores) >= 0:
                best, best_gains = rewrite, gains
        return best

    def is_relative(self, rewrite: Rewrite, pair: _Pair) -> bool:
        """Whether the value held only on the day it was said, so that it must not be learned by heart."""
        if rewrite.builtin not in ("date", "time") or parse(rewrite.builtin, pair.value) is None:
            return False
        first, second = (self._texts(rewrite, pair, now) for now in _MOMENTS)
        return first != second

    def _score(self, concept: str, rewrite: Rewrite) -> tuple[int, int]:
        """Where the rewrite applies: how many more values it gets than copying, and how many more right than wrong."""
        if (concept, rewrite) not in self._scores:
            gain = balance = 0
            for pair, _ in self._pairs[concept].most_common(MAX_TRIALS):
                if texts := self._texts(rewrite, pair, _MOMENTS[0]):
                    right = pair.value in texts or self.is_relative(rewrite, pair)
                    gain += right - pair.copied
                    balance += 1 if right else -1
            self._scores[concept, rewrite] = gain, balance
        return self._scores[concept, rewrite]

    def _texts(self, rewrite: Rewrite, pair: _Pair, now: datetime) -> list[str]:
        paths = rewrite.paths(builtin_transducer(rewrite.builtin, self._language), pair.tokens, self._language)
        return [candidate.text for candidate in rewrite.render(paths, now)]
