"""Which frames there are. A frame is one value for each variable: the intent is variable 0, and each slot another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from slufst.corpus.utterance import Utterance
from slufst.errors import InputError

INTENT = 0
NULL = 0

type Frame = tuple[int, ...]


@dataclass(frozen=True)
class Schema:
    """The intent "" stands for utterances that have none. A slot's value 0 is NULL, and value v is `values[v - 1]`."""

    intents: tuple[str, ...]
    slots: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, utterances: Sequence[Utterance]) -> Schema:
        """The intents, slots and values that occur in a corpus, sorted."""
        values: dict[str, set[str]] = {}
        for utterance in utterances:
            _check(utterance)
            for concept in utterance.concepts:
                values.setdefault(concept.name, set()).add(concept.value)
        intents = tuple(sorted({utterance.intent or "" for utterance in utterances}))
        if not values and intents == ("",):
            raise InputError("the corpus has no concepts and no intents, so there is nothing to learn")
        return cls(intents, {slot: tuple(sorted(values[slot])) for slot in sorted(values)})

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of values of each variable."""
        return len(self.intents), *(1 + len(values) for values in self.slots.values())

    def frame(self, utterance: Utterance) -> Frame:
        said = {concept.name: concept.value for concept in utterance.concepts}
        slots = (1 + values.index(said[slot]) if slot in said else NULL for slot, values in self.slots.items())
        return self.intents.index(utterance.intent or ""), *slots


def _check(utterance: Utterance) -> None:
    for slot, count in Counter(name for name, _ in {(item.name, item.value) for item in utterance.concepts}).items():
        if count > 1:
            cause = f"has {count} values for '{slot}', and a frame holds one; give each its own slot"
            raise InputError(f"utterance {utterance.id} {cause}")
    for concept in utterance.concepts:
        if concept.mode == "-":
            cause = f"negates '{concept.name}', which a frame cannot hold; make that a slot or value of its own"
            raise InputError(f"utterance {utterance.id} {cause}")
