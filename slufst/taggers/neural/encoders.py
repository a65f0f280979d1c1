"""Recurrent layers: each turns word vectors into one state a word."""

import torch
from torch import Tensor, nn

from slufst.taggers.neural.layers import SentenceDropout, TagScorer, reverse
from slufst.taggers.neural.recipe import Recipe


class GatedEncoder(nn.Module):
    """LSTM or GRU layers. Each direction is a network of its own, since packed sequences are slow on a CPU."""

    def __init__(self, recipe: Recipe, input_size: int) -> None:
        super().__init__()
        self.backwards = [False, True] if recipe.direction == "both" else [recipe.direction == "backward"]
        self.size = recipe.hidden * len(self.backwards)
        cell = nn.LSTM if recipe.cell == "lstm" else nn.GRU
        sizes = [input_size] + [self.size] * (recipe.layers - 1)
        self.cells = nn.ModuleList(
            cell(size, recipe.hidden, batch_first=True) for size in sizes for _ in self.backwards
        )
        self.dropout = SentenceDropout(recipe.dropout)

    def forward(self, vectors: Tensor, present: Tensor) -> Tensor:
        for first in range(0, len(self.cells), len(self.backwards)):
            if first:
                vectors = self.dropout(vectors)
            states = [
                reverse(cell(reverse(vectors, present))[0], present) if backward else cell(vectors)[0]
                for cell, backward in zip(list(self.cells)[first:], self.backwards)
            ]
            vectors = torch.cat(states, -1)
        return vectors


class SimpleEncoder(nn.Module):
    """h(t) = sigmoid(Wx x(t) + Wh m(t) + b), where the memory m(t) sums what the last `history` steps fed back.

    An Elman network feeds back its state, and a Jordan network its distribution over tags. A bidirectional one has no
    loop of its own: it reads the memories of a forward and a backward network.

    States are kept less one half. The biases absorb that, and centred inputs make gradient descent much faster.
    """

    def __init__(self, recipe: Recipe, input_size: int, tag_count: int) -> None:
        super().__init__()
        self.recipe, self.size = recipe, recipe.hidden
        memory_size = recipe.hidden if recipe.cell == "elman" else tag_count
        self.input = nn.Linear(input_size, recipe.hidden)
        self.memory = nn.Linear(memory_size * (len(recipe.parts) or 1), recipe.hidden, bias=False)

    def join(self, vectors: Tensor, memories: list[Tensor]) -> Tensor:
        return torch.sigmoid(self.input(vectors) + self.memory(torch.cat(memories, -1))) - 0.5

    def forward(self, vectors: Tensor, present: Tensor, scorer: TagScorer) -> tuple[Tensor, Tensor]:
        """The state at each word, and the memory from which it was computed."""
        backward = self.recipe.direction == "backward"
        drives = reverse(self.input(vectors), present) if backward else self.input(vectors)
        tag_weights = scorer.tag_weights()
        states, feedback, memories = [], [], [drives.new_zeros(len(drives), self.memory.in_features)]
        for drive in drives.unbind(1):
            state = torch.addmm(drive, memories[-1], self.memory.weight.T).sigmoid() - 0.5
            states.append(state)
            feedback.append(state if self.recipe.cell == "elman" else scorer(state, tag_weights).softmax(-1))
            memories.append(sum(feedback[-self.recipe.history : -1], feedback[-1]))
        results = torch.stack(states, 1), torch.stack(memories[:-1], 1)
        return (reverse(results[0], present), reverse(results[1], present)) if backward else results
