"""All that a model has learned, which is what its file holds."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst.concepts.patterns import Patterns
from slufst.concepts.union import ConceptUnion
from slufst.ctc.default_weights import CTC_DEFAULTS, Family
from slufst.ctc.emissions import CTC
from slufst.grammar.hassil_data import TemplateData
from slufst.groups.grouper import Grouper
from slufst.languages.normalise import NUMERAL_BREAK
from slufst.languages.registry import FORMAT_1_MARK
from slufst.lattice.lattice import OWN_LM
from slufst.ngram.classes import ClassNgram
from slufst.review.knowledge import Conventions
from slufst.search.calibration import Calibration
from slufst.search.rescoring import BUCKETS
from slufst.search.weights import Weights
from slufst.storage.checks import check_finite, check_indices
from slufst.storage.upgrades import SINCE_2
from slufst.taggers.intents import Intents
from slufst.taggers.linear_chain import LinearChain
from slufst.taggers.neural import NeuralTagger
from slufst.taggers.sets import SetClassifier
from slufst.values.values import Values

type Mode = Literal["integrated", "sequential"]
MODES: tuple[Mode, ...] = ("integrated", "sequential")


@dataclass(frozen=True, eq=False, repr=False)
class Parts:
    """`weights` and `neural_shares` are keyed by mode, and `calibrations` by mode or "text".

    What suits one kind of lattice is wrong for another, so weights and calibrations may have an entry for each
    `Lattice.kind`, under `tuning_key`. `categories` gives the concepts that a lexicon's name stands for, where it is
    not a concept itself, and `inner_lists` the phrases of the lexicons inside each concept. A model with no corpus has
    `patterns` in the place of an `hmm`.
    """

    language: str
    concepts: ConceptUnion
    hmm: ClassNgram | None
    word_lm: ClassNgram
    values: Values
    weights: dict[str, Weights]
    calibrations: dict[str, Calibration] = field(default_factory=dict)
    intents: Intents | None = None
    crf: LinearChain | None = None
    neural: NeuralTagger | None = None
    neural_shares: dict[str, float] = field(default_factory=dict)
    rescorer: Floats | None = None
    sets: SetClassifier | None = None
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    grouper: Grouper | None = field(default=None, metadata=SINCE_2)
    patterns: Patterns | None = field(default=None, metadata=SINCE_2)
    inner_lists: dict[str, tuple[str, ...]] = field(default_factory=dict, metadata=SINCE_2)
    conventions: Conventions | None = field(default=None, metadata=SINCE_2)
    templates: TemplateData | None = field(default=None, metadata=SINCE_2)
    normaliser_version: int = field(default=1, metadata=SINCE_2)

    @property
    def matching_language(self) -> str:
        """The tag by which to normalise words for this model."""
        return self.language + FORMAT_1_MARK * (self.normaliser_version == 1)

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        """Every word that the model knows, in normalised form, those of run-time entries included."""
        ngrams = [part for ngram in (self.word_lm, self.hmm) if ngram for part in (ngram.tokens.words, ngram.members)]
        parts = [*ngrams, self.concepts.words, *(rule.words for rule in self.values.builtins.values())]
        # A name with a space in it is a category or a concept.
        words = dict.fromkeys([NUMERAL_BREAK, *(word for part in parts for word in part if word and " " not in word)])
        return tuple(words)

    @property
    def family(self) -> Family:
        """Which defaults suit the model when it is given CTC posteriors."""
        if self.templates and not self.hmm:
            return "templates"
        return "crf" if self.crf else "hmm" if self.hmm and self.weights["integrated"].word_lm else "grammar"

    def weights_for(self, mode: Mode, has_lm: bool | str) -> Weights:
        """The weights of `mode` for lattices with or without LM scores, or for those of one `Lattice.kind`."""
        if (weights := self._weights.get((mode, has_lm))) is None:
            kind = OWN_LM * has_lm if isinstance(has_lm, bool) else has_lm
            usual = CTC_DEFAULTS[self.family].weights if kind == CTC else self.weights
            weights = self.weights.get(tuning_key(mode, kind)) or usual[mode]
            if mode == "sequential":  # however a best path was chosen, it is tagged as text is
                text = self.weights[mode]
                weights = weights._replace(hmm=text.hmm, tagger=text.tagger, concepts=text.concepts)
            self._weights[mode, has_lm] = weights
        return weights

    def calibration(self, mode: str, kind: str = "") -> Calibration:
        """The curves of a mode, or of "text", for lattices of one `Lattice.kind`."""
        usual = CTC_DEFAULTS[self.family].calibrations if kind == CTC else self.calibrations
        return self.calibrations.get(tuning_key(mode, kind)) or usual.get(mode) or Calibration()

    @cached_property
    def _weights(self) -> dict[tuple[Mode, bool | str], Weights]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields: another process builds the indexes again."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def check(self) -> None:
        if self.rescorer is not None and self.rescorer.shape != (BUCKETS,):
            raise ValueError("the rescorer has the wrong size")
        if not set(MODES) <= set(self.weights) or ((self.neural or self.sets) and not self.crf):
            raise ValueError("a part of the model is missing")
        if self.hmm is None and (self.patterns is None or self.crf or self.intents):
            raise ValueError("a part of the model is missing")
        if self.patterns:
            check_indices(self.patterns.slots["concept"], len(self.concepts.names), "concept")
            for form in ("exact", "forgiving"):
                check_indices(self.patterns.slots[form], len(self.concepts.phrases.states), "class start")
        if self.crf and len(self.crf.parts) != 1 + 2 * len(self.concepts.names):
            raise ValueError("the CRF is for other concepts")
        if self.neural and (self.neural.concepts, self.neural.class_count, set(self.neural_shares)) != (
            self.concepts.names, self.concepts.columns, set(MODES),
        ):  # fmt: skip
            raise ValueError("the neural tagger is for other concepts")
        for tuned in (self.weights.values(), self.calibrations.values(), self.neural_shares.values()):
            check_finite(np.array(list(tuned), np.float64), "a weight")
        if self.rescorer is not None:
            check_finite(self.rescorer, "a weight")
        if not all(names and set(names) <= set(self.concepts.names) for names in self.categories.values()):
            raise ValueError("a category stands for no concept")


def tuning_key(mode: str, kind: str) -> str:
    return f"{mode} with {kind}" if kind else mode
