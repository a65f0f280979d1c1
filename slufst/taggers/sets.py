"""Which concepts a turn holds, for corpora whose labels are sets.

Such labels often belong to the turn as a whole, or follow from what the system asked. So each candidate concept gets
a logistic regression on the expected n-grams of the input, on the context, and on what the search made of it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.hashing import mix, text_key
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.progress import track
from slufst.result import Concept
from slufst.search.word_table import WORD
from slufst.storage.checks import check_finite
from slufst.taggers.features import Text

type Label = tuple[str, str, str]  # name, value, mode

BUCKETS = 1 << 20
COMMON_LABELS = 40  # these are candidates for every input; the others, only if the search or the context has them
EPOCHS, RATE, DROPOUT = 8, 0.08, 0.2
FEWEST_UPDATES = 20_000
_LEAST_NGRAM_MASS = 0.003
_POSTERIOR_POWER = 0.25
_EXTRA_KEY_FACTOR = 31


class Evidence(NamedTuple):
    """One input's features, and for each of its candidate `labels` three keys and the signals that point to it."""

    keys: Ints
    values: Floats
    labels: list[Label]
    label_keys: Ints
    signals: Floats


@dataclass(frozen=True, eq=False)
class SetClassifier:
    """`known` are the labels seen in training, commonest first."""

    known: tuple[tuple[str, str, str], ...]
    weights: Floats

    @classmethod
    def untrained(cls, concepts: Sequence[Concept]) -> SetClassifier:
        counts = Counter(label_of(concept) for concept in concepts)
        return cls(tuple(label for label, _ in counts.most_common()), np.zeros(BUCKETS, np.float16))

    @cached_property
    def _weights(self) -> Floats:
        return self.weights.astype(np.float32)

    @cached_property
    def _by_value(self) -> dict[str, list[Label]]:
        labels: dict[str, list[Label]] = defaultdict(list)
        for label in self.known:
            labels[label[1]].append(label)
        return labels | {"": []}

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[str, float]]]:
        """The values that hold each word, and the share of the value that it is."""
        values: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for value in self._by_value:
            for word in (words := value.casefold().split()):
                values[word].append((value, 1 / len(words)))
        return {word: own for word, own in values.items() if len(own) <= COMMON_LABELS}

    def evidence(
        self, text: Text, shares: Floats, found: Mapping[Label, float], context: Sequence[Concept],
        heard: Mapping[str, float],
    ) -> Evidence:  # fmt: skip
        """Gather what is known of one input.

        Args:
            text: its likeliest word strings, whose probabilities are `shares`.
            found: the search's posterior for each label.
            heard: the recogniser's own posterior for each token.
        """
        by_value, by_name, spelled = (defaultdict[str, float](float) for _ in range(3))
        for (name, value, _), posterior in found.items():
            by_name[name] += posterior
            by_value[value] += posterior * bool(value)
        for token, posterior in heard.items():
            for value, share in self._by_word.get(token.casefold(), ()):
                spelled[value] += share * min(posterior, 1.0) ** _POSTERIOR_POWER
        said = dict.fromkeys(concept.value for concept in context if concept.value)
        related = (label for value in (*by_value, *said, *spelled) for label in self._by_value.get(value, ()))
        labels = list(dict.fromkeys([*found, *related, *self.known[:COMMON_LABELS]]))
        masses = [
            (found.get(label, 0.0), by_value[label[1]], by_name[label[0]], label[1] in said, spelled[label[1]])
            for label in labels
        ]
        keys, values = _expected_ngrams(text, shares)
        extra = {text_key(token.casefold()): posterior for token, posterior in heard.items()}
        extra |= {_keys(label)[1]: by_name[label[0]] for label in found}
        extra = {key * _EXTRA_KEY_FACTOR: min(mass, 1.0) ** _POSTERIOR_POWER for key, mass in extra.items()}
        keys, values = np.append(keys, np.array(list(extra), np.int64)), np.append(values, list(extra.values()))
        label_keys = np.array([_keys(label) for label in labels], np.int64).reshape(-1, 3)
        return Evidence(keys, values, labels, label_keys, _signals(np.array(masses, np.float64).reshape(-1, 5)))

    def probabilities(self, evidence: Evidence) -> list[float]:
        """One for each of `evidence.labels`."""
        return list(_probabilities(self._weights, evidence.keys, evidence.values, *evidence[3:]).tolist())

    def fitted(self, examples: Sequence[tuple[Evidence, set[Label]]], seed: int) -> SetClassifier:
        """AdaGrad with dropout, averaged over the epochs."""
        weights, squares, average = np.zeros(BUCKETS, np.float32), np.zeros(BUCKETS, np.float32), np.zeros(BUCKETS)
        truths = [np.array([label in truth for label in each.labels], np.float64) for each, truth in examples]
        random, epochs = np.random.default_rng(seed), max(EPOCHS, min(200, FEWEST_UPDATES // max(len(examples), 1)))
        for epoch in track(range(epochs), "Training on sets of concepts"):
            for index in random.permutation(len(examples)).tolist():
                keys, values, _, label_keys, signals = examples[index][0]
                values = values * (random.random(len(values)) > DROPOUT) / (1 - DROPOUT)
                _update(weights, squares, keys, values, label_keys, signals, truths[index], RATE)
            average += (epoch + 1) * weights
        return SetClassifier(self.known, (average / (epochs * (epochs + 1) / 2)).astype(np.float16))

    def check(self) -> None:
        check_finite(self.weights, "a weight")
        if self.weights.shape != (BUCKETS,):
            raise ValueError("the set classifier has the wrong size")


def label_of(concept: Concept) -> Label:
    return concept.name, concept.value, concept.mode


@lru_cache(maxsize=1 << 14)
def _keys(label: Label) -> tuple[int, int, int]:
    """The keys of the label itself, of its name, and of its value."""
    return text_key("\t".join(label)), text_key(f"{label[0]}\t{label[2]}"), text_key(f"\t{label[1] or label[0]}")


@kernel
def _signals(masses: Floats) -> Floats:
    """From the posterior of each label, of its value and of its name, and whether the system said that value."""
    signals = np.empty((len(masses), 11))
    for label in range(len(masses)):
        own, said, spelled = min(masses[label, 0], 1.0), masses[label, 3], masses[label, 4]
        value, rivals = min(masses[label, 1], 1.0), min(max(masses[label, 2] - masses[label, 0], 0.0), 1.0)
        odds = math.log((own + 1e-4) / (1.0001 - own)) / 5
        for index, signal in enumerate(
            (1.0, own, own**0.3, odds, value, value**0.3, rivals, said, said * own**0.3, spelled, spelled**4)
        ):
            signals[label, index] = 2 * signal
    return signals


@kernel
def _expected_ngrams(text: Text, shares: Floats) -> tuple[Ints, Floats]:
    """Keys and values: the square root of each n-gram's probability, and each word paired with each context key."""
    size, context = 16, text.contexts[0]
    while size < 6 * (len(text.words) + len(shares)):
        size *= 2
    slots, masses, kinds = np.zeros(size, np.int64), np.zeros(size), np.zeros(size, np.int32)
    for sentence in range(len(shares)):
        before = earlier = 0
        for position in range(text.offsets[sentence], text.offsets[sentence + 1] + 1):
            word = text.hashes[text.words[position], WORD] if position < text.offsets[sentence + 1] else 0
            for kind, key in enumerate((mix(0, word), mix(mix(1, before), word), mix(mix(earlier, before), word))):
                slot = key & size - 1
                while slots[slot] and slots[slot] != key:
                    slot = slot + 1 & size - 1
                slots[slot], kinds[slot], masses[slot] = key, kind, masses[slot] + shares[sentence]
            before, earlier = word, before
    keys, values, count = np.empty(size * (1 + len(context)), np.int64), np.empty(size * (1 + len(context))), 0
    for slot in range(size):
        if masses[slot] > _LEAST_NGRAM_MASS:
            keys[count], values[count], count = slots[slot], math.sqrt(min(masses[slot], 1.0)), count + 1
            for key in context[: len(context) * (kinds[slot] == 0)]:
                keys[count], values[count], count = mix(slots[slot], key), 0.5 * min(masses[slot], 1.0), count + 1
    return keys[:count].copy(), values[:count].copy()


@lean_kernel
def _bucket(feature: int, label: int) -> int:
    return (feature + label) & BUCKETS - 1


@lean_kernel
def _signal_bucket(signal: int, label_keys: Ints, part: int) -> int:
    """The last part is shared by all labels, so that a value never seen in training is judged too."""
    return _bucket(signal + 1, label_keys[part] if part < 2 else 0)


@kernel
def _probabilities(weights: Floats, keys: Ints, values: Floats, label_keys: Ints, signals: Floats) -> Floats:
    probabilities = np.empty(len(signals))
    for label in range(len(signals)):
        score = 0.0
        for part in range(3):
            for feature in range(len(keys)):
                score += values[feature] * weights[_bucket(keys[feature], label_keys[label, part])]
            for signal in range(signals.shape[1]):
                score += signals[label, signal] * weights[_signal_bucket(signal, label_keys[label], part)]
        probabilities[label] = 1 / (1 + math.exp(-score))
    return probabilities


@kernel
def _update(
    weights: Floats, squares: Floats, keys: Ints, values: Floats, label_keys: Ints, signals: Floats, truth: Floats,
    rate: float,
) -> None:  # fmt: skip
    for label, probability in enumerate(_probabilities(weights, keys, values, label_keys, signals)):
        error = truth[label] - probability
        for part in range(3 if abs(error) > 1e-3 else 0):
            for feature in range(len(keys)):
                _adagrad_step(
                    weights, squares, _bucket(keys[feature], label_keys[label, part]), error * values[feature], rate
                )
            for signal in range(signals.shape[1]):
                place = _signal_bucket(signal, label_keys[label], part)
                _adagrad_step(weights, squares, place, error * signals[label, signal], rate)


@lean_kernel
def _adagrad_step(weights: Floats, squares: Floats, place: int, slope: float, rate: float) -> None:
    squares[place] += slope * slope
    weights[place] += rate * slope / math.sqrt(squares[place] + 1.0)
