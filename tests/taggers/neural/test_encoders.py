from dataclasses import replace

import pytest
import torch

from slufst.taggers.neural import RECIPES, Recipe
from slufst.taggers.neural.encoders import GatedEncoder, SimpleEncoder
from slufst.taggers.neural.layers import TagScorer

LENGTHS = (5, 2)
PRESENT = torch.arange(5) < torch.tensor(LENGTHS)[:, None]


@pytest.fixture
def vectors():
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        yield torch.randn(2, 5, 3)


@pytest.mark.parametrize("cell", ["elman", "jordan"])
@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("history", [1, 3])
def test_simple_networks_follow_the_papers_equation(vectors, cell, direction, history):
    encoder = SimpleEncoder(replace(RECIPES[cell], hidden=4, direction=direction, history=history), 3, tag_count=3)
    scorer = TagScorer(4, ["city"], share_names=False)
    for row, states, length in zip(vectors, encoder(vectors, PRESENT, scorer)[0], LENGTHS):
        fed_back = []
        for time in range(length) if direction == "forward" else reversed(range(length)):
            state = torch.sigmoid(encoder.input(row[time]) + sum(map(encoder.memory, fed_back[-history:]))) - 0.5
            torch.testing.assert_close(states[time], state)
            fed_back.append(state if cell == "elman" else scorer(state).softmax(0))


def test_padded_layers_equal_torchs_bidirectional_lstm(vectors):
    encoder = GatedEncoder(Recipe(hidden=4, layers=2), 3).eval()
    reference = torch.nn.LSTM(3, 4, num_layers=2, bidirectional=True)
    for cell, suffix in zip(encoder.cells, ["l0", "l0_reverse", "l1", "l1_reverse"]):
        for name, weight in cell.named_parameters():
            getattr(reference, name.replace("l0", suffix)).copy_(weight)
    for row, states, length in zip(vectors, encoder(vectors, PRESENT), LENGTHS):
        torch.testing.assert_close(states[:length], reference(row[:length])[0])
