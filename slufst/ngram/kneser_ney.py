"""Estimation of n-gram models."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from slufst.errors import UsageError
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import RESERVED_WORDS, UNKNOWN
from slufst.ngram.backoff import BEGIN, END, Ngram, backoff_acceptor

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


def estimate(sentences: Iterable[Sequence[str]], order: int = 3) -> Acceptor:
    """An interpolated, modified Kneser-Ney model of `sentences`, each a list of words. It gives `<unk>` some mass."""
    if order < 1:
        raise UsageError(f"the order of an n-gram model is 1 or more, not {order}")
    return backoff_acceptor(*kneser_ney_table(sentences, order))


def kneser_ney_table(
    sentences: Iterable[Sequence[str]], order: int, ending: float | None = None
) -> tuple[dict[Ngram, float], dict[Ngram, float]]:
    """The cost of every n-gram seen, and the back-off cost of every history.

    If given, `ending` replaces the unigram probability of the sentence's end.
    """
    probabilities: dict[Ngram, float] = {}
    backoffs: dict[Ngram, float] = {}
    for counts in _adjusted_counts(sentences, order):
        discounts = _discounts(counts)
        totals: dict[Ngram, int] = defaultdict(int)
        discounted: dict[Ngram, float] = defaultdict(float)
        for ngram, count in counts.items():
            totals[ngram[:-1]] += count
            discounted[ngram[:-1]] += discounts[min(count, 3) - 1]
        if ending is not None and (BEGIN,) in discounted:  # such a sentence is never empty, so its words take that mass
            discounted[BEGIN,] /= 1 - ending
        for ngram, count in counts.items():
            shorter = probabilities.get(ngram[1:], 0.0)
            kept = count - discounts[min(count, 3) - 1]
            probabilities[ngram] = (kept + discounted[ngram[:-1]] * shorter) / totals[ngram[:-1]]
        backoffs |= {history: discounted[history] / total for history, total in totals.items()}
        if () in backoffs or not probabilities:
            _spread_leftover(probabilities, backoffs.pop((), 1.0))
            if ending is not None:
                scale = (1 - ending) / (1 - probabilities[END,])
                probabilities = {ngram: scale * own for ngram, own in probabilities.items()} | {(END,): ending}
    return (
        {ngram: -math.log(probability) for ngram, probability in probabilities.items()},
        {history: -math.log(weight) for history, weight in backoffs.items()},
    )


def _spread_leftover(unigrams: dict[Ngram, float], leftover: float) -> None:
    """Half of the discounted mass goes to `<unk>`, which stands for all unseen words, and half evenly to every word."""
    unknown = (RESERVED_WORDS[UNKNOWN],)
    unigrams.setdefault(unknown, 0.0)
    for ngram in unigrams:
        unigrams[ngram] += leftover / 2 / len(unigrams)
    unigrams[unknown] += leftover / 2


def _adjusted_counts(sentences: Iterable[Sequence[str]], order: int) -> list[Counter[Ngram]]:
    """Counts by order, shortest first. Below the top order, an n-gram counts once for each word seen before it."""
    counts: list[Counter[Ngram]] = [Counter() for _ in range(order)]
    for sentence in sentences:
        if isinstance(sentence, str):
            raise UsageError(f"a sentence is a list of words, not the text {sentence[:40]!r}; split it")
        words = (BEGIN, *sentence, END)
        counts[-1].update(zip(*(words[shift + (order == 1) :] for shift in range(order))))
        for length in range(2, min(order, len(words) + 1)):
            counts[length - 1][words[:length]] += 1
    for length in range(order - 1, 0, -1):
        counts[length - 1].update(ngram[1:] for ngram in counts[length])
    return counts


def _discounts(counts: Counter[Ngram]) -> tuple[float, ...]:
    """Chen and Goodman's discounts for counts of one, two and more, where the data is enough to estimate them."""
    seen = Counter(counts.values())
    if min(seen[count] for count in (1, 2, 3, 4)) < 5:
        return FALLBACK_DISCOUNTS
    ratio = seen[1] / (seen[1] + 2 * seen[2])
    discounts = tuple(count - (count + 1) * ratio * seen[count + 1] / seen[count] for count in (1, 2, 3))
    return discounts if min(discounts) > 0.1 else FALLBACK_DISCOUNTS
