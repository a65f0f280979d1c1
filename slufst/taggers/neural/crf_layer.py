"""A linear-chain CRF over tag scores. It sums probabilities, not logarithms, so that a step is one matrix product."""

import torch
from torch import Tensor, nn

from slufst.taggers.neural.layers import reverse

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
        _, totals = _sweep(steps[0], steps, scores.exp().clamp(min=FLOOR))
        previous = nn.functional.pad(tags[:, :-1], (1, 0))
        gold = scores.gather(2, tags[..., None])[..., 0] + pairs[previous, tags]
        return ((totals.log() - gold) * present).sum()

    def costs(self, scores: Tensor, present: Tensor) -> Tensor:
        """The negative log marginal of each tag at each word."""
        steps, emissions = (self.pairs + self.barrier).exp(), scores.softmax(-1).clamp(min=FLOOR)
        before, _ = _sweep(steps[0], steps, emissions)
        after, _ = _sweep(torch.ones(len(steps)), steps.T.contiguous(), reverse(emissions, present))
        joint = torch.stack(before, 1) * emissions * reverse(torch.stack(after, 1), present)
        return -(joint / joint.sum(-1, keepdim=True)).clamp(min=FLOOR).log()


def _sweep(first: Tensor, steps: Tensor, emissions: Tensor) -> tuple[list[Tensor], Tensor]:
    """The mass that reaches each tag at each word, before its emission, and the totals by which it was rescaled."""
    reaching, totals = [first.expand(len(emissions), -1)], []
    for emission in emissions.unbind(1):
        mass = reaching[-1] * emission
        totals.append(mass.sum(1, keepdim=True))
        reaching.append((mass / totals[-1]).clamp(min=FLOOR) @ steps)
    return reaching[:-1], torch.cat(totals, 1)
