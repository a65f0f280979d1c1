"""The parts put together as a recipe says, and the way to run them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn

from slufst._plumbing.arrays import Floats, Ints
from slufst.taggers.neural.batches import EncodedText, PaddedBatch, group_by_length, windows
from slufst.taggers.neural.crf_layer import CrfLayer
from slufst.taggers.neural.decoders import RecurrentDecoder, SelfAttention
from slufst.taggers.neural.encoders import GatedEncoder, SimpleEncoder
from slufst.taggers.neural.layers import SentenceDropout, TagScorer, WordReader
from slufst.taggers.neural.recipe import Recipe

WINDOW_MARGIN = 25


class Sizes(NamedTuple):
    """What a network must know of its corpus."""

    concepts: Sequence[str]
    words: int
    classes: int
    intents: int


class Output(NamedTuple):
    tags: Tensor
    intents: Tensor | None
    attention: Tensor | None


@contextmanager
def one_thread() -> Iterator[None]:
    """These matrices are too small to share out: more threads gain nothing, and stall badly on a busy machine."""
    threads = torch.get_num_threads()
    if threads > 1:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        if threads > 1:
            torch.set_num_threads(threads)


class TaggerNetwork(nn.Module):
    def __init__(self, recipe: Recipe, sizes: Sizes) -> None:
        super().__init__()
        self.tag_count = 1 + 2 * len(sizes.concepts)
        self.intent_count = sizes.intents if recipe.intent else 0
        self.reader = WordReader(recipe, sizes.words, sizes.classes)
        self.dropout = SentenceDropout(recipe.dropout)
        self.parts = nn.ModuleList(TaggerNetwork(part, sizes) for part in recipe.parts).requires_grad_(False)
        self.encoder = (
            GatedEncoder(recipe, self.reader.size)
            if recipe.gated
            else SimpleEncoder(recipe, self.reader.size, self.tag_count)
        )
        size = self.encoder.size
        self.attention = SelfAttention(size) if recipe.decoder == "self-attention" else None
        self.decoder = None
        if recipe.decoder in ("attention", "summary"):
            self.decoder = RecurrentDecoder(size, self.tag_count, attend=recipe.decoder == "attention")
        self.scorer = TagScorer(self.decoder.size if self.decoder else size, sizes.concepts, recipe.share_names)
        self.chain = CrfLayer(self.tag_count) if recipe.crf else None
        if self.intent_count:
            self.intent_scorer = nn.Linear(size, self.intent_count)
            self.intent_tags = nn.Parameter(torch.zeros(self.intent_count, self.tag_count))

    @classmethod
    def restore(cls, recipe: Recipe, sizes: Sizes, weights: Mapping[str, Floats]) -> TaggerNetwork:
        """A trained network. Raises RuntimeError if the weights are not those of this recipe."""
        with torch.random.fork_rng(devices=[]), one_thread():
            network = cls(recipe, sizes)
            network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return network.eval()

    def forward(self, batch: PaddedBatch) -> Output:
        present = torch.from_numpy(batch.present)
        states, attention, intents = self.dropout(self._encode(batch, present)), None, None
        if self.attention:
            states, attention = self.attention(states, present)
        if self.decoder:
            tags = None if batch.tags is None else torch.from_numpy(batch.tags)
            scores, attention = self.decoder(states, present, self.scorer, tags)
        else:
            scores = self.scorer(states)
        if self.intent_count:
            intents = self.intent_scorer(states.masked_fill(~present[..., None], -torch.inf).amax(1))
            scores = scores + (intents.softmax(-1) @ self.intent_tags)[:, None]
        return Output(scores, intents, attention)

    def loss(self, batch: PaddedBatch, intents: Ints) -> Tensor:
        """The negative log probability of the batch's tags and of its `intents`, where not -1."""
        output, present, tags = self.forward(batch), torch.from_numpy(batch.present), torch.from_numpy(batch.tags)
        if self.chain:
            loss = self.chain.loss(output.tags, present, tags)
        else:
            targets = tags.masked_fill(~present, -1).flatten()
            loss = _cross_entropy(output.tags.flatten(0, 1), targets)
        return loss if output.intents is None else loss + _cross_entropy(output.intents, torch.from_numpy(intents))

    def costs(self, text: EncodedText) -> tuple[Floats, Floats]:
        """Negative log probabilities of the tags at each word and of the intents of each sentence."""
        offsets = text.sentences.offsets
        tag_costs = np.empty((len(text.words), self.tag_count), np.float32)
        intent_scores = np.zeros((len(offsets) - 1, self.intent_count), np.float32)
        pending = list(windows(offsets, WINDOW_MARGIN))
        with one_thread(), torch.inference_mode():
            for group in group_by_length([len(window.positions) for window in pending]):
                chosen = [pending[number] for number in group]
                batch = text.batch([window.positions for window in chosen])
                scores, intents, _ = self.forward(batch)
                costs = (
                    self.chain.costs(scores, torch.from_numpy(batch.present)) if self.chain else -scores.log_softmax(-1)
                )
                for window, row in zip(chosen, costs.numpy()):
                    tag_costs[window.positions[window.kept]] = row[window.kept]
                if intents is not None:
                    np.add.at(intent_scores, [window.sentence for window in chosen], intents.numpy())
            return tag_costs, -torch.from_numpy(intent_scores).log_softmax(-1).numpy()

    def attention_weights(self, batch: PaddedBatch) -> Floats | None:
        with one_thread(), torch.inference_mode():
            weights = self.forward(batch).attention
        return None if weights is None else weights.numpy()

    def _encode(self, batch: PaddedBatch, present: Tensor) -> Tensor:
        vectors = self.dropout(self.reader(batch))
        if isinstance(self.encoder, GatedEncoder):
            return self.encoder.forward(vectors, present)
        if not self.parts:
            return self.encoder.forward(vectors, present, self.scorer)[0]
        parts = cast(Iterable[TaggerNetwork], self.parts)
        memories = [part.encoder(self.dropout(part.reader(batch)), present, part.scorer)[1] for part in parts]
        return self.encoder.join(vectors, memories)


def _cross_entropy(scores: Tensor, targets: Tensor) -> Tensor:
    return nn.functional.cross_entropy(scores, targets.long(), ignore_index=-1, reduction="sum")
