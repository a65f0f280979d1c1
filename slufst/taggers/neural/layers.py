"""The two ends of every network, words in and tag scores out, and what the parts between them share."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from slufst.concepts.union import BEGINS, CONTINUES, ENDS
from slufst.taggers.neural.batches import CHARACTER_CODES, UNKNOWN, PaddedBatch
from slufst.taggers.neural.recipe import Recipe

CHARACTER_SIZE = 16
CHARACTER_WINDOW = 3
CLASS_SIZE = 48
MATCH_BITS = (BEGINS, CONTINUES, ENDS)


class SentenceDropout(nn.Dropout):
    """Drops the same units at every word of a sentence, which suits recurrence and draws far fewer random numbers."""

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones_like(input[:, :1])) if self.training else input


def reverse(rows: Tensor, present: Tensor) -> Tensor:
    """Each row back to front, its padding still on the right."""
    order = (present.sum(1, keepdim=True) - 1 - torch.arange(rows.shape[1])) % rows.shape[1]
    flat = order + rows.shape[1] * torch.arange(len(rows))[:, None]
    return rows.flatten(0, 1).index_select(0, flat.flatten()).view(rows.shape)


def embedding(count: int, size: int, scale: float) -> nn.Embedding:
    return nn.Embedding(count, size, _weight=scale * torch.randn(count, size))


class WordReader(nn.Module):
    """One vector a word, from its identity, its spelling and its phrase classes, and those of its neighbours."""

    def __init__(self, recipe: Recipe, word_count: int, class_count: int) -> None:
        super().__init__()
        self.recipe = recipe
        self.words = embedding(word_count + 1, recipe.embedding, 0.2)
        size = recipe.embedding + recipe.characters
        if recipe.characters:
            self.characters = embedding(CHARACTER_CODES, CHARACTER_SIZE, 0.5)
            self.filters = nn.Linear(CHARACTER_SIZE * CHARACTER_WINDOW, recipe.characters)
        self.reads_classes = recipe.classes != "ignore" and class_count > 0
        if self.reads_classes:
            self.classes = embedding(class_count * len(MATCH_BITS), CLASS_SIZE, 0.1)
            size += CLASS_SIZE
        self.size = size * recipe.window

    def forward(self, batch: PaddedBatch) -> Tensor:
        words, matches = torch.from_numpy(batch.words), torch.from_numpy(batch.matches)
        if self.recipe.classes == "replace":
            words = words.masked_fill(matches.any(-1).bool(), UNKNOWN)
        features = [self.words(words)]
        if self.recipe.characters:
            ngrams = self.characters(torch.from_numpy(batch.spellings).unfold(1, CHARACTER_WINDOW, 1)).flatten(2)
            spelled = self.filters(ngrams).max(1).values
            features.append(nn.functional.embedding(torch.from_numpy(batch.forms), spelled))
        if self.reads_classes:
            bits = torch.cat([(matches & bit).clamp(max=1) for bit in MATCH_BITS], -1)
            features.append(bits.float() @ self.classes.weight)
        vectors = torch.cat(features, -1)
        if self.recipe.window == 1:
            return vectors
        reach, length = self.recipe.window // 2, vectors.shape[1]
        padded = nn.functional.pad(vectors * torch.from_numpy(batch.present)[..., None], (0, 0, reach, reach))
        return torch.cat([padded[:, shift : shift + length] for shift in range(self.recipe.window)], -1)


class TagScorer(nn.Module):
    """A linear layer in which a tag's weights are the sum of those of its traits.

    With `share_names`, B-from.city has the traits B, `from`, `city` and `from.city` besides itself, so a rare tag
    learns from its relatives.
    """

    traits: Tensor

    def __init__(self, size: int, concepts: Sequence[str], share_names: bool) -> None:
        super().__init__()
        described: list[list[object]] = [[0]]
        for name in concepts:
            for place in "BI":
                shared = [(place,), name, *re.split(r"[._-]", name), *name.split(".")] if share_names else []
                described.append([len(described), *shared])
        columns: dict[object, int] = {}
        rows = [[columns.setdefault(trait, len(columns)) for trait in traits] for traits in described]
        matrix = torch.zeros(len(rows), len(columns))
        for tag, row in enumerate(rows):
            matrix[tag, row] = len(set(row)) ** -0.5
        self.register_buffer("traits", matrix.to_sparse(), persistent=False)
        self.weight = nn.Parameter(0.02 * torch.randn(len(columns), size))
        self.bias = nn.Parameter(torch.zeros(len(rows)))

    def tag_weights(self) -> Tensor:
        return torch.mm(self.traits, self.weight)

    def forward(self, states: Tensor, tag_weights: Tensor | None = None) -> Tensor:
        """A loop over words passes `tag_weights()`, to sum the traits only once."""
        return nn.functional.linear(states, self.tag_weights() if tag_weights is None else tag_weights, self.bias)
