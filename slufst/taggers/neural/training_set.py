"""The training set as an endless supply of batches, varied so that a network learns from context."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from slufst._plumbing.arrays import Ints
from slufst.taggers.neural.batches import UNKNOWN, EncodedText, PaddedBatch, group_by_length, number_words, windows
from slufst.taggers.neural.recipe import Recipe
from slufst.taggers.sentences import Example, Sentences

MIN_EPOCH_ROWS = 200
# Even a frequent word is hidden now and then, as a recogniser would lose it.
MIN_WORD_DROPOUT = 0.02


def segments(tags: Sequence[int]) -> list[tuple[int, int, int]]:
    """The (concept, start, end) of each segment. As in conlleval, an I that continues nothing begins one."""
    found: list[tuple[int, int, int]] = []
    for position, tag in enumerate(tags):
        concept, inside = divmod(tag - 1, 2)
        if tag and inside and found and found[-1][::2] == (concept, position):
            found[-1] = concept, found[-1][1], position + 1
        elif tag:
            found.append((concept, position, position + 1))
    return found


class TrainingSet:
    """Batches of `examples`, with values swapped and words hidden as the recipe says."""

    def __init__(self, examples: Sequence[Example], concepts: Sequence[str], recipe: Recipe, seed: int) -> None:
        sentences = Sentences.of(examples)
        self.recipe, self.random = recipe, np.random.default_rng(seed)
        self.vocabulary = tuple(sentences.vocabulary)
        self.text = EncodedText(sentences, number_words(self.vocabulary))
        self.tags = np.array([tag for example in examples for tag in example.tags], np.int64)
        self.intents = np.repeat([example.intent for example in examples], np.diff(sentences.offsets))
        self.rows = [window.positions for window in windows(sentences.offsets, margin=0)]
        self.epoch_rows = len(self.rows) * math.ceil(MIN_EPOCH_ROWS / len(self.rows))
        self.segments = [segments(self.tags[row].tolist()) for row in self.rows]
        # `from.city` and `to.city` are two roles of one kind of value.
        self.kinds = [name.rpartition(".")[2] for name in concepts]
        self.values = self._collect_values()
        counts = np.bincount(self.text.words)[self.text.words]
        rarity = recipe.word_dropout / (recipe.word_dropout + counts)
        self.dropout_rates = np.maximum(rarity, MIN_WORD_DROPOUT) if recipe.word_dropout else rarity

    def epoch(self) -> Iterator[tuple[PaddedBatch, Ints]]:
        """Batches and their intents: every sentence once, or more often if that would make too few updates."""
        order = self.random.permutation(self.epoch_rows) % len(self.rows)
        rows, tags = zip(*(self._swap_values(row) for row in order.tolist()))
        groups = group_by_length([len(row) for row in rows], self.recipe.batch)
        for number in self.random.permutation(len(groups)):
            group = groups[number]
            batch = self.text.batch([rows[row] for row in group])
            padded_tags = np.zeros_like(batch.words)
            padded_tags[batch.present] = np.concatenate([tags[row] for row in group])
            hidden = self.random.random(batch.words.shape) < self.dropout_rates[batch.positions]
            intents = self.intents[[self.rows[order[row]][0] for row in group]]
            yield batch._replace(words=np.where(hidden, UNKNOWN, batch.words), tags=padded_tags), intents

    def _collect_values(self) -> dict[str, list[Ints]]:
        """Positions of the values of each kind. A value seen n times is listed about √n times, to favour rare ones."""
        places: dict[tuple[str, bytes], list[Ints]] = defaultdict(list)
        for row, row_segments in zip(self.rows, self.segments):
            for concept, start, end in row_segments:
                places[self.kinds[concept], self.text.words[row[start:end]].tobytes()].append(row[start:end])
        values: dict[str, list[Ints]] = defaultdict(list)
        for (kind, _), seen in places.items():
            values[kind] += seen[: round(len(seen) ** 0.5)]
        return values

    def _swap_values(self, number: int) -> tuple[Ints, Ints]:
        """Positions and tags of a row, some of its values replaced by others of their kind."""
        row = self.rows[number]
        tags = self.tags[row]
        for concept, start, end in reversed(self.segments[number]):
            if self.random.random() < self.recipe.value_swap:
                choices = self.values[self.kinds[concept]]
                value = choices[self.random.integers(len(choices))]
                row = np.concatenate([row[:start], value, row[end:]])
                tags = np.concatenate([tags[:start], 1 + 2 * concept + (np.arange(len(value)) > 0), tags[end:]])
        return row, tags
