"""Gradient descent with early stopping, and the three schedules for a bidirectional Elman or Jordan network."""

import copy
import logging
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from slufst._plumbing.arrays import Floats
from slufst.progress import track
from slufst.taggers.neural.batches import EncodedText
from slufst.taggers.neural.network import Sizes, TaggerNetwork, one_thread
from slufst.taggers.neural.recipe import Recipe
from slufst.taggers.neural.training_set import TrainingSet, segments
from slufst.taggers.sentences import Example, Sentences

MAX_GRADIENT_NORM = 5.0
AVERAGING_INTERVAL = 4

_log = logging.getLogger(__name__)


def learn(training_set: TrainingSet, dev: Sequence[Example], sizes: Sizes, seed: int) -> dict[str, Floats]:
    """The weights that did best on `dev`, or the last ones if it is empty. PyTorch's own seed is left as it was."""
    with torch.random.fork_rng(devices=[]), torch.enable_grad(), one_thread():
        torch.default_generator.manual_seed(seed)
        dev_set = DevSet(dev, training_set.text.word_ids) if any(any(example.tags) for example in dev) else None
        weights = Learner(training_set.recipe, sizes, training_set, dev_set).fit()
    return {name: tensor.half().numpy() for name, tensor in weights.items()}


class DevSet:
    """Held-out sentences, on which each epoch is scored."""

    def __init__(self, examples: Sequence[Example], word_ids: Mapping[str, int]) -> None:
        self.text = EncodedText(Sentences.of(examples), word_ids)
        self.tags = np.array([tag for example in examples for tag in example.tags])
        self.segments = self._segments(self.tags)

    def scores(self, network: TaggerNetwork) -> tuple[float, float]:
        """The segment F-measure of the likeliest tag at each word, and the mean log probability of the right one."""
        costs, _ = network.costs(self.text)
        found = self._segments(costs.argmin(1))
        f_measure = 2 * len(found & self.segments) / (len(found) + len(self.segments))
        return f_measure, -float(costs[np.arange(len(costs)), self.tags].mean())

    def _segments(self, tags: np.ndarray) -> set[tuple[int, int, int]]:
        return set(segments(np.insert(tags, self.text.sentences.offsets[:-1], 0).tolist()))


class Learner:
    """One network in training. What is evaluated and kept is a running average of its weights."""

    def __init__(self, recipe: Recipe, sizes: Sizes, training_set: TrainingSet, dev_set: DevSet | None) -> None:
        self.recipe, self.training_set, self.dev_set = recipe, training_set, dev_set
        self.parts = [Learner(part, sizes, training_set, dev_set) for part in recipe.parts]
        self.network = TaggerNetwork(recipe, sizes)
        self.average = copy.deepcopy(self.network).eval()
        self.parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        self.optimiser = torch.optim.AdamW(
            self.parameters, recipe.learning_rate, betas=(0.9, 0.99), weight_decay=recipe.weight_decay, fused=True
        )
        self.best = copy.deepcopy(self.average.state_dict())
        self.best_scores, self.best_likelihood = (-np.inf, -np.inf), -np.inf
        self.epochs = self.stale_epochs = 0

    def fit(self) -> dict[str, Tensor]:
        if self.recipe.schedule == "get best":
            for part in self.parts:
                part.fit()
        for _ in track(range(self.recipe.epochs), f"Training the {self.recipe.cell} tagger, epoch"):
            self._adopt_parts()
            self.run_epoch()
            if self.stale_epochs >= self.recipe.patience:
                break
        return self.best

    def run_epoch(self) -> None:
        self.epochs += 1
        # Early weights are poor, so the average starts with a short memory.
        epochs_averaged = min(self.recipe.averaging, self.epochs / 4)
        memory = epochs_averaged * self.training_set.epoch_rows / self.recipe.batch / AVERAGING_INTERVAL
        for step, (batch, intents) in enumerate(self.training_set.epoch(), 1):
            self.optimiser.zero_grad()
            torch.autograd.backward(self.network.loss(batch, intents) / self.recipe.batch)
            torch.nn.utils.clip_grad_norm_(self.parameters, MAX_GRADIENT_NORM, foreach=True)
            self.optimiser.step()
            if memory and step % AVERAGING_INTERVAL == 0:
                self._update_average(memory)
        self._update_average(memory)
        self._evaluate()

    def _adopt_parts(self) -> None:
        for number, part in enumerate(self.parts):
            if self.recipe.schedule != "get best":
                part.run_epoch()
            weights = part.average.state_dict() if self.recipe.schedule == "parallel train" else part.best
            for network in (self.network, self.average):
                network.parts[number].load_state_dict(weights)

    @torch.no_grad()
    def _update_average(self, memory: float) -> None:
        for average, latest in zip(self.average.parameters(), self.network.parameters()):
            average.lerp_(latest, 1 / (1 + memory))

    def _evaluate(self) -> None:
        """Keep the weights with the best F-measure. For early stopping, a better likelihood is progress too."""
        scores = self.dev_set.scores(self.average) if self.dev_set else (0.0, float(self.epochs))
        _log.info("%s, epoch %d: dev F-measure %.4f, log likelihood %.4f", self.recipe.direction, self.epochs, *scores)
        improved = scores > self.best_scores or scores[1] > self.best_likelihood
        self.stale_epochs = 0 if improved else self.stale_epochs + 1
        self.best_likelihood = max(self.best_likelihood, scores[1])
        if scores > self.best_scores:
            self.best, self.best_scores = copy.deepcopy(self.average.state_dict()), scores
