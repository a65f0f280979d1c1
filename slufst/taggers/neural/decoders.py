"""From the encoder's states to tag scores, with attention. Weights are indexed [row, word tagged, word read]."""

import torch
from torch import Tensor, nn

from slufst.taggers.neural.layers import TagScorer, embedding

KEY_SIZE = 48
TAG_SIZE = 32
MAX_DISTANCE = 8


class SelfAttention(nn.Module):
    """One head of self-attention with relative position biases. It is not autoregressive, so a CRF can follow."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.project = nn.Linear(size, 3 * KEY_SIZE)
        self.distances = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 1))
        self.mix = nn.Linear(KEY_SIZE, size)

    def forward(self, states: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        queries, keys, values = self.project(states).chunk(3, -1)
        places = torch.arange(states.shape[1])
        distances = (places - places[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        energies = queries @ keys.transpose(1, 2) * KEY_SIZE**-0.5 + self.distances[distances]
        weights = energies.masked_fill(~present[:, None], -torch.inf).softmax(-1)
        return states + self.mix(weights @ values), weights


class RecurrentDecoder(nn.Module):
    """The decoder of Bahdanau et al., held to one tag a word. It sees the words only through its context vector.

    With `attend` that is a weighted sum of the encoder's states, new at each step; without, one summary of them all.
    It reads the given previous tag in training, and otherwise its own best guess.
    """

    def __init__(self, size: int, tag_count: int, attend: bool) -> None:
        super().__init__()
        self.attend, self.start_tag, self.half_size = attend, tag_count, max(size // 2, 1)
        self.size = self.half_size + size + TAG_SIZE
        self.tags = embedding(tag_count + 1, TAG_SIZE, 0.2)
        self.start = nn.Linear(size, self.half_size)
        self.cell = nn.GRUCell(size + TAG_SIZE, self.half_size)
        if attend:
            self.key = nn.Linear(size, KEY_SIZE)
            self.query = nn.Linear(self.half_size, KEY_SIZE, bias=False)
            self.energy = nn.Linear(KEY_SIZE, 1, bias=False)

    def forward(
        self, states: Tensor, present: Tensor, scorer: TagScorer, tags: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        # The forward half of the last state and the backward half of the first have each read the whole sentence.
        last = states[torch.arange(len(states)), present.sum(1) - 1]
        context = torch.cat([last[:, : self.half_size], states[:, 0, self.half_size :]], -1)
        state, previous = self.start(context).tanh(), torch.full((len(states),), self.start_tag)
        keys, tag_weights = self.key(states) if self.attend else states, scorer.tag_weights()
        scores, weights = [], []
        for step in range(states.shape[1]):
            if self.attend:
                energies = self.energy(torch.tanh(keys + self.query(state)[:, None]))[..., 0]
                weights.append(energies.masked_fill(~present, -torch.inf).softmax(-1))
                context = (weights[-1][..., None] * states).sum(1)
            seen = torch.cat([context, self.tags(previous)], -1)
            state = self.cell(seen, state)
            scores.append(scorer(torch.cat([state, seen], -1), tag_weights))
            previous = scores[-1].argmax(-1) if tags is None else tags[:, step]
        return torch.stack(scores, 1), torch.stack(weights, 1) if weights else None
