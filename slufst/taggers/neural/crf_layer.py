"""A linear-chain CRF over tag scores. It sums probabilities, not logarithms, so that a step is one matrix product."""

import numpy as np
import torch
from torch import Tensor, nn

from slufst.taggers.forward_backward import chain_posteriors

FORBIDDEN = -30.0
# No probability falls below this, which keeps logarithms finite and products clear of slow denormal numbers.
FLOOR = 1e-18


class CrfLayer(nn.Module):
    """Scores for pairs of tags; an I may only follow a tag of its own concept. A sentence starts as if after an O."""

    barrier: Tensor

    def __init__(self, tag_count: int) -> None:
        super().__init__()
        self.pairs = nn.Parameter(torch.zeros(tag_count, tag_count))
        tags = torch.arange(tag_count)
        concepts, inside = (tags + 1) // 2, (tags > 0) & (tags % 2 == 0)
        self.register_buffer("barrier", FORBIDDEN * (inside & (concepts != concepts[:, None])), persistent=False)

    def loss(self, scores: Tensor, present: Tensor, tags: Tensor) -> Tensor:
        """The negative log probability of `tags`, summed over rows."""
        pairs, scores = self.pairs + self.barrier, scores.log_softmax(-1)
        steps = pairs.exp()
        reaching, totals = steps[0], []
        for emission in scores.exp().clamp(min=FLOOR).unbind(1):  # the forward pass, in a form that has a gradient
            mass = reaching * emission
            totals.append(mass.sum(1, keepdim=True))
            reaching = (mass / totals[-1]).clamp(min=FLOOR) @ steps
        previous = nn.functional.pad(tags[:, :-1], (1, 0))
        gold = scores.gather(2, tags[..., None])[..., 0] + pairs[previous, tags]
        return ((torch.cat(totals, 1).log() - gold) * present).sum()

    def costs(self, scores: Tensor, present: Tensor) -> Tensor:
        """The negative log marginal of each tag at each word."""
        steps, emissions = (self.pairs + self.barrier).exp().numpy(), scores[present].softmax(-1).clamp(min=FLOOR)
        bounds = np.cumsum([0, *present.sum(1).tolist()], dtype=np.int32)
        posteriors, _ = chain_posteriors(emissions.numpy(), np.vstack([steps, steps[0]]), bounds, FLOOR)
        return scores.index_put((present,), -torch.from_numpy(posteriors).clamp(min=FLOOR).log())
