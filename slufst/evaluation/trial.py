"""All the decoding that a comparison does for one utterance."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Final, NamedTuple

from slufst.corpus.utterance import Utterance
from slufst.evaluation.matching import Pair, is_transcribed
from slufst.evaluation.oracle import ListErrors, flatten, lattice_word_errors, list_errors
from slufst.lattice.lattice import Lattice
from slufst.model import Model
from slufst.ngram.lm_files import LanguageModel
from slufst.result import Reading, Result

SEQUENTIAL: Final = "sequential"
INTEGRATED: Final = "integrated"
MODES: Final = (SEQUENTIAL, INTEGRATED)
LISTS = ("sequential", "plain", "structured")
READINGS_PER_STRING = 8  # in the structured list, before it is cut


class Outcome(NamedTuple):
    """The answer for each factor and mode, the errors of each of LISTS, and the word errors of the oracle path."""

    answers: list[Utterance]
    lists: dict[str, ListErrors]
    word_errors: int


@dataclass(frozen=True)
class Trial:
    """`lattices` go with `pairs`, and are None where missing. The lists are made at the first of `factors`."""

    model: Model
    pairs: Sequence[Pair]
    lattices: Sequence[Lattice | None]
    lm: LanguageModel | None
    factors: Sequence[float]
    list_size: int
    now: datetime | None
    began: datetime = field(default_factory=datetime.now)

    def run(self, index: int) -> Outcome:
        pair, lattice = self.pairs[index], self.lattices[index]
        lists: Sequence[Sequence[Reading]]
        if lattice is None:
            answers, lists = [pair.hypothesis] * len(MODES) * len(self.factors), [()] * len(LISTS)
        else:
            results, lists = self._decode(self._in_dialogue(lattice, pair.reference))
            answers = [Utterance(pair.id, r.words, r.concepts, r.intent, r.context) for r in results]
        word_errors = lattice_word_errors(lattice or Lattice.from_words([]), pair.reference.words)
        errors = {name: list_errors(pair, readings, self.list_size) for name, readings in zip(LISTS, lists)}
        return Outcome(answers, errors, word_errors if is_transcribed(pair.reference) else 0)

    def _in_dialogue(self, lattice: Lattice, reference: Utterance) -> Lattice:
        """Most lattice formats have no place for the dialogue or the time, so the reference may supply them."""
        context, expect = lattice.context or reference.context, lattice.expect or reference.expect
        return replace(lattice, context=context, expect=expect, now=lattice.now or reference.now or self.began)

    def _decode(self, lattice: Lattice) -> tuple[list[Result], list[Sequence[Reading]]]:
        model, size = self.model, self.list_size
        options = [self._options(factor) for factor in self.factors]
        results, first = [model.decode(lattice, mode=mode, **own) for own in options for mode in MODES], options[0]
        # A long list widens the beam, so the answers that users get come from searches of their own.
        structured = model.decode(lattice, nbest=size, values=min(size, READINGS_PER_STRING), **first)
        return results, [*(model.plain_nbest(lattice, size, mode=mode, **first) for mode in MODES), flatten(structured)]

    def _options(self, factor: float) -> dict[str, Any]:
        return {"now": self.now, "lm": self.lm if factor else None, "fusion": factor}
