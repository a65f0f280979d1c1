"""A trained neural tagger, as plain arrays. PyTorch is imported when it is first run."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst.errors import ModelError, UsageError, require
from slufst.taggers.neural.batches import WINDOW_WORDS, EncodedText, number_words
from slufst.taggers.neural.recipe import Recipe
from slufst.taggers.protocol import WordStrings
from slufst.taggers.sentences import Sentences

if TYPE_CHECKING:
    from slufst.taggers.neural.network import TaggerNetwork


@dataclass(frozen=True, eq=False, repr=False)
class NeuralTagger:
    """Costs are negative natural logarithms. A sentence's costs do not depend on the others in its batch."""

    recipe: Recipe
    vocabulary: tuple[str, ...]
    concepts: tuple[str, ...]
    class_count: int
    intent_count: int
    weights: dict[str, Floats]

    def costs(self, sentences: Sentences) -> tuple[Floats, Floats]:
        """The costs of the tags, shaped (words, tags), and of the intents, shaped (sentences, intents).

        Tag costs are marginals; those of a recurrent decoder are given its best guesses so far. A recipe without
        `intent` gives intent costs with no columns.
        """
        return self._network.costs(EncodedText(sentences, self._word_ids))

    def scores(self, strings: WordStrings) -> tuple[Floats, Floats]:
        tag_costs, intent_costs = self.costs(strings.sentences())
        return tag_costs, np.exp(-intent_costs)

    def tag_costs(self, sentences: Sentences) -> Floats:
        return self.costs(sentences)[0]

    def attention(self, sentence: Sentences) -> Floats:
        """How much each word (column) of one sentence is read in order to tag each word (row)."""
        if not 0 < len(sentence.words) <= WINDOW_WORDS:
            raise UsageError(f"attention is shown for 1 to {WINDOW_WORDS} words, not {len(sentence.words)}")
        batch = EncodedText(sentence, self._word_ids).batch([np.arange(len(sentence.words))])
        weights = self._network.attention_weights(batch)
        if weights is None:
            raise UsageError("this tagger has no attention; train one with --tagger attention")
        return np.asarray(weights[0])

    @cached_property
    def tag_names(self) -> tuple[str, ...]:
        return "O", *(f"{place}-{concept}" for concept in self.concepts for place in "BI")

    def check(self) -> None:
        if min(self.class_count, self.intent_count) < 0:
            raise ValueError("negative size")
        if not all(array.dtype == np.float16 and np.isfinite(array).all() for array in self.weights.values()):
            raise ValueError("neural weights are not finite numbers")

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return number_words(self.vocabulary)

    @cached_property
    def _network(self) -> TaggerNetwork:
        require("torch", "neural")
        from slufst.taggers.neural.network import Sizes, TaggerNetwork

        sizes = Sizes(self.concepts, len(self.vocabulary), self.class_count, self.intent_count)
        try:
            return TaggerNetwork.restore(self.recipe, sizes, self.weights)
        except RuntimeError as error:
            raise ModelError("the model is damaged: its neural weights do not fit their recipe") from error
