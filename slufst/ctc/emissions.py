"""A CTC model's output for one utterance: checked, and brought to log probabilities."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import vector_kernel
from slufst.ctc.token_table import Tokens, TokenTable, read_tokens
from slufst.errors import InputError, UsageError

CTC = "CTC"  # the `Lattice.origin` of what is spelled from posteriors
MAX_FRAMES = 60_000  # twenty minutes at 20 ms
_SUM_TOLERANCE = 0.2  # stored arrays are often rounded or cut to their best tokens
_SAMPLED_FRAMES = 2


class Posteriors:
    """The scores that a CTC model gives each token in each frame. `Model.decode` takes them as it does a lattice.

    Args:
        array: frames x tokens, from NumPy or torch: log probabilities, probabilities or logits.
        tokens: a table from `read_tokens`, or anything that it reads. The blank may be left out if it is first or last.
        frame_seconds: the time from one frame to the next. With it, concepts have times.

    Attributes:
        log_probabilities: float32, frames x tokens. It may share memory with `array`.
        greedy: the best column of each frame.
    """

    def __init__(self, array: Any, tokens: Tokens, frame_seconds: float | None = None, id: str = "") -> None:
        check_frame_seconds(frame_seconds)
        scores = _matrix(array)
        self.tokens, self.frame_seconds, self.id = _fitted_table(read_tokens(tokens), scores), frame_seconds, id
        if len(scores) > MAX_FRAMES:
            raise InputError(f"{len(scores):,} frames are over the limit of {MAX_FRAMES:,}; cut them into utterances")
        scores = _as_float32(scores)
        self.greedy: Ints = scores.argmax(axis=1)
        self.log_probabilities = _normalised(scores, _best_scores(scores, self.greedy))

    @property
    def text(self) -> str:
        """The greedy transcript: the best token of each frame, with repeats and blanks removed."""
        columns = self.greedy[np.diff(self.greedy, prepend=-1) != 0]
        return " ".join("".join(map(self.tokens.texts.__getitem__, columns.tolist())).split())

    def __repr__(self) -> str:
        return f"<Posteriors {self.id!r}: {len(self.greedy):,} frames, {len(self.tokens):,} tokens>"


def check_frame_seconds(seconds: float | None) -> None:
    if seconds is not None and not (isinstance(seconds, int | float | np.floating) and 0 < seconds <= 1):
        raise UsageError(f"the length of a frame is in seconds, such as 0.02 for 20 ms; got {seconds!r}")


def _matrix(array: Any) -> Floats:
    if hasattr(array, "detach"):  # a torch tensor, on any device; NumPy has no bfloat16
        array = array.detach().cpu()
        array = (array.float() if array.is_floating_point() else array).numpy()
    try:
        scores = np.asarray(array)
    except ValueError:
        raise InputError("the frames differ in length: expected an array of frames x tokens") from None
    if scores.ndim == 3 and 1 in scores.shape[:2]:  # a batch of one, in either place
        scores = scores[0] if len(scores) == 1 else scores[:, 0]
    if scores.dtype.kind not in "fiu":
        raise InputError(f"expected an array of scores, frames x tokens, and got {_described(array, scores)}")
    if scores.ndim != 2:
        hint = ": give one utterance at a time" * (scores.ndim == 3)
        raise InputError(f"expected an array of frames x tokens, and got one of shape {scores.shape}{hint}")
    return scores


def _described(given: Any, array: Floats) -> str:
    return f"one of {array.dtype}" if array.ndim else f"a {type(given).__name__}"


def _fitted_table(table: TokenTable, scores: Floats) -> TokenTable:
    frames, columns = scores.shape
    # In any speech the blank is far likelier, over all frames, than the token at the table's other end.
    blank_first = table.blank is None and columns > 0 and _likelier(scores[:, 0], scores[:, -1])
    if fitted := table.fitted(columns, blank_first):
        return fitted
    came = f"the array is {frames:,} x {columns:,}"
    if columns == len(table):
        raise InputError(f"none of the {columns:,} tokens is the blank: name it <blank> or <pad> in the token table")
    if table.fitted(frames, False):
        raise InputError(f"{came}, which is tokens x frames: expected frames x {frames:,} tokens, so transpose it")
    raise InputError(f"{came}, frames x tokens, but the token table has {len(table):,}: is it that of another model?")


def _likelier(first: Floats, second: Floats) -> bool:
    return bool(np.count_nonzero(first > second) > np.count_nonzero(first < second))


def _as_float32(scores: Floats) -> Floats:
    if scores.dtype != np.float16:
        return np.ascontiguousarray(scores, np.float32)
    widened = np.empty(scores.shape, np.float32)
    if _widen(np.ascontiguousarray(scores).reshape(-1).view(np.int16), widened.reshape(-1).view(np.int32)):
        return widened
    return np.ascontiguousarray(scores, np.float32)


@vector_kernel
def _widen(halves: Ints, singles: Ints) -> bool:
    """Convert the bits of float16 to float32, ten times as fast as NumPy. False if some number was not finite."""
    largest = np.int32(0)
    for index in range(len(halves)):
        bits = np.int32(halves[index])
        size = np.int32(bits & 0x7FFF)
        largest = max(largest, size)
        # The exponent's bias grows from 15 to 127. Numbers under 0.00006 become zero.
        singles[index] = np.int32(bits & -0x80000000) | np.int32((size << 13) + (112 << 23) if size >= 0x400 else 0)
    return bool(largest < 0x7C00)


def _best_scores(scores: Floats, greedy: Ints) -> Floats:
    """The score of each frame's best token. `argmax` prefers NaN, so these show whatever is wrong with the rest."""
    best = scores[np.arange(len(scores)), greedy]
    if not np.isfinite(best).all():
        frame = int(np.isfinite(best).argmin())
        came = (
            "only -inf" if best[frame] < 0 else f"{'NaN' if np.isnan(best[frame]) else 'inf'} for token {greedy[frame]}"
        )
        raise InputError(f"frame {frame} has {came}: expected log probabilities, probabilities or logits")
    return best


def _normalised(scores: Floats, best: Floats) -> Floats:
    """Log probabilities, from whichever kind of score a few frames show these to be."""
    if not len(scores):
        return scores
    sample, highest = scores[:: max(1, (len(scores) - 1) // (_SAMPLED_FRAMES - 1))], best.max()
    if highest <= 1e-3 and _all_near_one(np.exp(sample).sum(axis=1).tolist()):
        return scores
    if highest <= 1 + 1e-3 and scores.min() >= 0 and _all_near_one(sample.sum(axis=1)[:1].tolist()):
        if not best.all():
            raise InputError(f"frame {best.argmin()} has no probability above 0: cut the padding off")
        with np.errstate(divide="ignore"):
            return np.log(scores)
    if scores.shape[0] == scores.shape[1] and _columns_sum_to_one(scores):
        raise InputError(
            "the array's columns sum to 1, so it is tokens x frames: expected frames x tokens, so transpose it"
        )
    shifted = scores - best[:, None]
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted


def _columns_sum_to_one(scores: Floats) -> bool:
    return _all_near_one((scores if scores.min() >= 0 else np.exp(np.minimum(scores, 1))).sum(axis=0).tolist())


def _all_near_one(sums: Iterable[float]) -> bool:
    return all(math.isclose(total, 1, abs_tol=_SUM_TOLERANCE) for total in sums)
