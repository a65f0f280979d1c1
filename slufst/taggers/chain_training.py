"""Fitting a LinearChain: AdaGrad on the log-likelihood, with dropout, averaged over the later epochs."""

from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Floats, Ints
from slufst._plumbing.jit import kernel, lean_kernel
from slufst.progress import track
from slufst.search.word_table import Features
from slufst.taggers.forward_backward import UNLIKELY, backward, exponentiate, forward
from slufst.taggers.linear_chain import LinearChain

COMMON_FEATURE = 40  # a feature seen this often has a weight for every column, not only for those it was seen with
SMALLEST_WEIGHT = 0.04
SMALLEST_GRADIENT = 2e-3
USUAL_SIZE = 4000  # sentences; a smaller corpus gets more epochs, and a larger one fewer


class Schedule(NamedTuple):
    """`dropout` hides each feature at random; `rare_dropout` hides one seen once, and a commoner one less often."""

    epochs: int
    rate: float
    dropout: float
    rare_dropout: float


class _ChainCorpus(NamedTuple):
    features: Ints
    rows: Ints
    bounds: Ints
    labels: Ints
    parts: Ints
    offsets: Ints
    columns: Ints
    keep: Floats


class _AdaGradState(NamedTuple):
    weights: Floats
    squares: Floats
    transitions: Floats
    transition_squares: Floats


def fit_chain(
    features: Features,
    bounds: Ints,
    labels: Ints,
    parts: Ints,
    allowed: Bools,
    schedule: Schedule,
    seed: int,
    name: str,
) -> LinearChain:
    """Fit to the `labels` of the rows of `features`. `allowed` masks the transitions."""
    keys, numbers, counts = np.unique(features.keys, return_inverse=True, return_counts=True)
    offsets, columns = _supported_columns(numbers, features.offsets, parts[labels], counts, int(parts.max()) + 1)
    keep = (1 - schedule.dropout) * (1 - schedule.rare_dropout / counts)
    corpus = _ChainCorpus(numbers.astype(np.int32), features.offsets, bounds, labels, parts, offsets, columns, keep)
    fit = _AdaGradState(
        np.zeros(len(columns), np.float32), np.zeros(len(columns), np.float32),
        allowed.astype(np.float32), np.zeros(allowed.shape, np.float32),
    )  # fmt: skip
    random, sentences = np.random.default_rng(seed), len(bounds) - 1
    epochs = min(max(round(schedule.epochs * (USUAL_SIZE / max(sentences, 1)) ** 0.5), 4), 100)
    average = np.zeros(len(columns))
    for epoch in track(range(epochs), f"Training the {name}"):
        _run_epoch(corpus, fit, random.permutation(sentences), schedule.rate, int(random.integers(1, 1 << 62)))
        average += (epoch + 1) * fit.weights
    average *= (1 - schedule.dropout) / (epochs * (epochs + 1) / 2)
    return _compact(keys, offsets, columns, average, parts, fit.transitions)


def _supported_columns(numbers: Ints, rows: Ints, parts: Ints, counts: Ints, width: int) -> tuple[Ints, Ints]:
    """Which columns each feature has a weight for, in compressed rows."""
    rare = counts[numbers] < COMMON_FEATURE
    seen = numbers[rare, None] * width + np.repeat(parts, np.diff(rows), axis=0)[rare]
    common = np.flatnonzero(counts >= COMMON_FEATURE)[:, None] * width + np.arange(width)
    pairs = np.sort(np.append(seen, common))
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return np.searchsorted(pairs, np.arange(len(counts) + 1) * width).astype(np.int32), (pairs % width).astype(np.int16)


def _compact(
    keys: Ints, offsets: Ints, columns: Ints, weights: Floats, parts: Ints, transitions: Floats
) -> LinearChain:
    """Drop tiny weights, except from rows so full that they are faster as dense vectors."""
    features, width = np.repeat(np.arange(len(keys)), np.diff(offsets)), int(parts.max()) + 1
    large = np.abs(weights) >= SMALLEST_WEIGHT
    full = (np.diff(offsets) == width) & (np.bincount(features[large], minlength=len(keys)) > width / 5)
    kept = large | full[features]
    sizes = np.bincount(features[kept], minlength=len(keys))
    offsets = np.append(0, np.cumsum(sizes[sizes > 0])).astype(np.int32)
    return LinearChain(
        keys[sizes > 0], offsets, columns[kept], (weights * large)[kept].astype(np.float16), parts, transitions
    )


@kernel
def _run_epoch(corpus: _ChainCorpus, fit: _AdaGradState, order: Ints, rate: float, random: int) -> None:
    longest = 1
    for sentence in order:
        longest = max(longest, corpus.bounds[sentence + 1] - corpus.bounds[sentence])
    labels, sums = len(corpus.parts), np.zeros(corpus.parts.max() + 1, np.float32)
    factors, posteriors = np.empty((longest, labels), np.float32), np.zeros((longest, labels), np.float32)
    alive, scratch = np.empty((longest, labels + 1), np.int16), np.empty((2, labels), np.float32)
    kept, touched = np.empty(len(corpus.features), np.bool_), np.empty(len(sums), np.int32)
    for sentence in order:
        start, length = corpus.bounds[sentence], corpus.bounds[sentence + 1] - corpus.bounds[sentence]
        for row in range(length):
            for index in range(corpus.rows[start + row], corpus.rows[start + row + 1]):
                feature, random = corpus.features[index], random * 0x5851F42D4C957F2D + 1
                kept[index] = (random >> 40 & 0xFFFFFF) < corpus.keep[feature] * 0x1000000
                if kept[index]:
                    _add_weights(
                        sums, corpus.columns, fit.weights, corpus.offsets[feature], corpus.offsets[feature + 1]
                    )
            _collect_factors(factors[row], sums, corpus.parts)
        forward(factors[:length], fit.transitions, posteriors[:length], alive[:length], UNLIKELY)
        filtered = posteriors[:length].copy()
        backward(factors[:length], fit.transitions, posteriors[:length], alive[:length], scratch)
        for row in range(length):
            _update_transitions(fit, corpus.labels[start : start + length], row, filtered, posteriors, alive, rate)
            _update_weights(corpus, fit, start + row, posteriors[row], kept, sums, touched, rate)


@lean_kernel
def _add_weights(sums: Floats, columns: Ints, weights: Floats, first: int, stop: int) -> None:
    own = weights[first:stop]
    if len(own) == len(sums):  # a common feature has every column, in order, and this loop is vectorised
        for column in range(len(sums)):
            sums[column] += own[column]
    else:
        own_columns = columns[first:stop]
        for index in range(len(own)):
            sums[own_columns[index]] += own[index]


@lean_kernel
def _collect_factors(factors: Floats, sums: Floats, parts: Ints) -> None:
    """Turn the sums of columns into each label's factor, the largest being 1, and clear them."""
    top = np.float32(-np.inf)
    for label in range(len(factors)):
        score = np.float32(0)
        for part in range(parts.shape[1]):
            score += sums[parts[label, part]]
        factors[label], top = score, max(top, score)
    exponentiate(factors, top)
    for column in range(len(sums)):
        sums[column] = 0


@lean_kernel
def _update_transitions(
    fit: _AdaGradState, truth: Ints, row: int, filtered: Floats, posteriors: Floats, alive: Ints, rate: float
) -> None:
    labels = filtered.shape[1]
    true_previous, unexplained = truth[row - 1] if row else labels, 1.0
    for label in alive[row, : alive[row, labels]]:
        if posteriors[row, label] < SMALLEST_GRADIENT:
            continue
        total = 1e-36
        for index in range(alive[row - 1, labels] if row else 0):
            total += filtered[row - 1, alive[row - 1, index]] * fit.transitions[alive[row - 1, index], label]
        for index in range(alive[row - 1, labels] if row else 1):
            previous = alive[row - 1, index] if row else labels
            share = filtered[row - 1, previous] * fit.transitions[previous, label] / total if row else 1.0
            if previous == true_previous and label == truth[row]:
                unexplained -= share * posteriors[row, label]
            else:
                _step_transition(fit, previous, label, -share * posteriors[row, label], rate)
    _step_transition(fit, true_previous, truth[row], unexplained, rate)


@lean_kernel
def _step_transition(fit: _AdaGradState, previous: int, label: int, gradient: float, rate: float) -> None:
    if abs(gradient) > SMALLEST_GRADIENT:
        fit.transition_squares[previous, label] += gradient * gradient
        fit.transitions[previous, label] *= np.exp(
            rate * gradient / np.sqrt(fit.transition_squares[previous, label] + 0.1)
        )


@lean_kernel
def _update_weights(
    corpus: _ChainCorpus,
    fit: _AdaGradState,
    row: int,
    posterior: Floats,
    kept: Bools,
    gradient: Floats,
    touched: Ints,
    rate: float,
) -> None:
    """One step on the weights of one row. `posterior` and `gradient` are left zero."""
    posterior[corpus.labels[row]] -= 1
    for label in range(len(posterior)):
        if abs(posterior[label]) > SMALLEST_GRADIENT:
            for column in corpus.parts[label]:
                gradient[column] -= posterior[label]
        posterior[label] = 0
    count = 0
    for column in range(len(gradient)):
        if gradient[column]:
            touched[count], count = column, count + 1
    for index in range(corpus.rows[row], corpus.rows[row + 1] if count else 0):
        if kept[index]:
            first, stop = corpus.offsets[corpus.features[index]], corpus.offsets[corpus.features[index] + 1]
            full = stop - first == len(gradient)
            for rank in range(count if full else stop - first):
                place = first + (touched[rank] if full else rank)
                slope = gradient[corpus.columns[place]]
                if slope:
                    fit.squares[place] += slope * slope
                    fit.weights[place] += rate * slope / np.sqrt(fit.squares[place] + np.float32(0.1))
    for column in touched[:count]:
        gradient[column] = 0
