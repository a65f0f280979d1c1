"""Alignment of a hypothesis with its reference, and the errors that it shows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import zip_longest
from typing import Any, Literal, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bytes, Ints
from slufst._plumbing.jit import kernel
from slufst.errors import UsageError

type Kind = Literal["correct", "substitution", "deletion", "insertion"]
type Key[Item] = Callable[[Item], Hashable]

SUBSTITUTION_COST, GAP_COST = 4, 3  # those of NIST's sclite
MAX_ITEMS = 20_000  # on each side; the back-pointer table then takes 400 MB

_PAIR, _DELETE, _INSERT = range(3)


class Edit[Item](NamedTuple):
    """One column of an alignment. A deletion has no `hypothesis`, an insertion no `reference`."""

    kind: Kind
    reference: Item | None
    hypothesis: Item | None


class Counts(NamedTuple):
    """How many columns of each kind some alignments hold."""

    correct: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    @classmethod
    def of(cls, edits: Iterable[Edit[Any]]) -> Counts:
        kinds = Counter(edit.kind for edit in edits)
        return cls(kinds["correct"], kinds["substitution"], kinds["deletion"], kinds["insertion"])

    @property
    def reference(self) -> int:
        return self.correct + self.substitutions + self.deletions

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float:
        """Errors per hundred reference items. An empty reference counts as one item, so that insertions still show."""
        return 100 * self.errors / max(self.reference, 1)

    def to_json(self) -> dict[str, int]:
        return {"reference": self.reference, **self._asdict(), "errors": self.errors}


def align[Item](reference: Sequence[Item], hypothesis: Sequence[Item], key: Key[Item]) -> list[Edit[Item]]:
    """The alignment that sclite makes. Items match when their keys are equal.

    It is not always the one with fewest errors: a substitution costs 4 and a gap 3. On a tie, reading from the end,
    pairing comes first, then insertion.
    """
    codes: dict[Hashable, int] = {}
    wanted = [codes.setdefault(key(item), len(codes)) for item in reference]
    given = [codes.setdefault(key(item), len(codes)) for item in hypothesis]
    if wanted == given:
        return [Edit("correct", *pair) for pair in zip(reference, hypothesis)]
    row, column = len(wanted), len(given)
    if row * column > MAX_ITEMS**2:
        raise UsageError(f"cannot align {row:,} items with {column:,}: split utterances longer than {MAX_ITEMS:,}")
    moves = np.empty((row + 1, column + 1), np.uint8)
    _choose_moves(np.array(wanted, np.int64), np.array(given, np.int64), np.empty(column + 1, np.int64), moves)
    edits: list[Edit[Item]] = []
    while row or column:
        move = moves.item(row, column)
        row -= move != _INSERT
        column -= move != _DELETE
        if move == _DELETE:
            edits.append(Edit("deletion", reference[row], None))
        elif move == _INSERT:
            edits.append(Edit("insertion", None, hypothesis[column]))
        else:
            kind: Kind = "correct" if wanted[row] == given[column] else "substitution"
            edits.append(Edit(kind, reference[row], hypothesis[column]))
    return edits[::-1]


@kernel
def _choose_moves(wanted: Ints, given: Ints, costs: Ints, moves: Bytes) -> None:
    for column in range(len(given) + 1):
        costs[column], moves[0, column] = column * GAP_COST, _INSERT
    for row in range(1, len(wanted) + 1):
        diagonal = costs[0]
        costs[0], moves[row, 0] = row * GAP_COST, _DELETE
        for column in range(1, len(given) + 1):
            best, move = diagonal + SUBSTITUTION_COST * (wanted[row - 1] != given[column - 1]), _PAIR
            if costs[column - 1] + GAP_COST < best:
                best, move = costs[column - 1] + GAP_COST, _INSERT
            if costs[column] + GAP_COST < best:
                best, move = costs[column] + GAP_COST, _DELETE
            diagonal = costs[column]
            costs[column], moves[row, column] = best, move


def align_unordered[Item](
    reference: Sequence[Item], hypothesis: Sequence[Item], key: Key[Item], label: Key[Item]
) -> list[Edit[Item]]:
    """The alignment with fewest errors when order means nothing. Substitutions prefer items with one `label`."""
    correct, reference, hypothesis = _pair_off(reference, hypothesis, key)
    related, reference, hypothesis = _pair_off(reference, hypothesis, label)
    edits = [Edit("correct", *pair) for pair in correct]
    for wanted, given in [*related, *zip_longest(reference, hypothesis)]:
        kind: Kind = "insertion" if wanted is None else "deletion" if given is None else "substitution"
        edits.append(Edit(kind, wanted, given))
    return edits


def _pair_off[Item](
    left: Sequence[Item], right: Sequence[Item], key: Key[Item]
) -> tuple[list[tuple[Item, Item]], list[Item], list[Item]]:
    """The pairs with equal keys, and what remains of each side."""
    waiting: dict[Hashable, list[Item]] = defaultdict(list)
    for item in right:
        waiting[key(item)].append(item)
    pairs, unpaired = [], []
    for item in left:
        if partners := waiting.get(key(item)):
            pairs.append((item, partners.pop()))
        else:
            unpaired.append(item)
    return pairs, unpaired, [item for items in waiting.values() for item in items]
