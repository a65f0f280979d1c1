"""The weights of the network, and learning them by pseudo-likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from slufst._plumbing.arrays import Bools, Floats, Ints
from slufst.frames.evidence import POSITIONS
from slufst.frames.grounding import BAG, ORDER, POSITION, Grounded, Link
from slufst.frames.inference import Factor
from slufst.frames.schema import INTENT, NULL
from slufst.progress import track

type Setup = Literal["threshold", "null", "hierarchical"]

_ITERATIONS = 60
# Standard deviations of the Gaussian priors.
_SYMBOL_SIGMA = 5.0
_BIAS_SIGMA = 2.0
_TRUST_SIGMA = 0.2
_FORMULA_SIGMA = 2.0
_PRIOR_TRUST = 0.5


@dataclass(frozen=True, eq=False)
class EvidenceWeights:
    """The weights of the evidence formulas. A column is a value; those of all variables stand side by side.

    Attributes:
        sizes: the number of values of each variable.
        symbols: (features, values), for HasAUD and HasAUDAt.
        trust: the weight of Heard; one weight a variable, repeated for its values.
    """

    setup: Setup
    sizes: tuple[int, ...]
    symbols: Floats
    bias: Floats
    trust: Floats

    def potentials(self, features: Floats, heard: Floats) -> list[Floats]:
        """The log potential of each variable, given the evidence of one utterance or of one a row."""
        scores = features @ self.symbols + self.bias + self.trust * heard
        potentials: list[Floats] = list(np.split(scores, np.cumsum(self.sizes)[:-1], axis=-1))
        if self.setup == "hierarchical":
            # Column NULL alone then decides whether the slot is filled, and the others share what that leaves.
            for slot in potentials[1:]:
                slot[..., 1:] = log_softmax(slot[..., 1:], axis=-1)
        return potentials


class Examples(NamedTuple):
    """One row each. `share` is how much of an utterance a row is, since speech comes with degraded copies."""

    features: Floats
    heard: Floats
    frames: Ints
    share: float


def learn_weights(
    examples: Examples, sizes: tuple[int, ...], links: Sequence[Link], formulas: Sequence[Grounded], setup: Setup
) -> tuple[EvidenceWeights, list[Factor]]:
    """The evidence weights, and the factors of `formulas`, that best predict each variable from all the rest."""
    from scipy.optimize import minimize

    objective = Objective(examples, sizes, links, formulas, setup)
    progress = track(range(_ITERATIONS), "Learning weights")

    def advance(_: Floats) -> None:
        next(progress, None)

    options = {"maxiter": _ITERATIONS, "maxcor": 6, "ftol": 1e-5}
    best = minimize(objective, np.zeros(objective.size), jac=True, method="L-BFGS-B", callback=advance, options=options)
    list(progress)
    return objective.unpack(best.x)


class Objective:
    """Negative log pseudo-likelihood and its gradient. Parameters are in standard deviations from the prior's mean."""

    def __init__(
        self,
        examples: Examples,
        sizes: tuple[int, ...],
        links: Sequence[Link],
        formulas: Sequence[Grounded],
        setup: Setup,
    ) -> None:
        self.examples, self.sizes, self.formulas, self.setup = examples, sizes, formulas, setup
        self.starts = np.cumsum([0, *sizes[:-1]])
        linked = {kind: self._columns(links, kind) for kind in (BAG, POSITION, ORDER)}
        by_row = np.array([linked[BAG]] + [linked[POSITION]] * POSITIONS)
        if setup == "threshold":  # no null value, so no symbol is evidence for one
            by_row[:, self.starts[1:] + NULL] = False
        self.sigmas = np.float32(_SYMBOL_SIGMA) * by_row.repeat(examples.features.shape[1] // len(by_row), axis=0)
        self.has_order = linked[ORDER]
        self.ends = np.cumsum([self.sigmas.size, sum(sizes), len(sizes), *(len(item.counts) for item in formulas)])
        self.size = int(self.ends[-1])

    def _columns(self, links: Sequence[Link], kind: str) -> Bools:
        columns = np.zeros(sum(self.sizes), bool)
        for link in links:
            own = columns[self.starts[link.variable] :][: self.sizes[link.variable]]
            own[slice(None) if link.intent is None else link.intent] |= link.kind == kind
        if kind == ORDER:  # log probabilities compare only with each other, so all intents have theirs or none has
            columns[: self.sizes[INTENT]] = columns[: self.sizes[INTENT]].any()
        return columns

    def unpack(self, parameters: Floats) -> tuple[EvidenceWeights, list[Factor]]:
        symbols, bias, trust, *others = np.split(parameters, self.ends[:-1])
        weights = EvidenceWeights(
            self.setup,
            self.sizes,
            symbols.reshape(self.sigmas.shape).astype(np.float32) * self.sigmas,
            bias * _BIAS_SIGMA,
            (_PRIOR_TRUST + trust * _TRUST_SIGMA).repeat(self.sizes) * self.has_order,
        )
        return weights, [formula.factor(own * _FORMULA_SIGMA) for formula, own in zip(self.formulas, others)]

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        features, heard, frames, share = self.examples
        weights, factors = self.unpack(parameters)
        rows, loss, gradients = np.arange(len(frames)), 0.0, []
        table_gradients = [np.zeros(factor.table.shape) for factor in factors]
        for variable, own in enumerate(weights.potentials(features, heard)):
            cells = {
                index: self._cells(factor, variable) for index, factor in enumerate(factors) if variable in factor.scope
            }
            belief = log_softmax(own + sum(factors[index].table[at] for index, at in cells.items()), axis=1)
            loss -= share * belief[rows, frames[:, variable]].sum()
            slope = share * np.exp(belief)
            slope[rows, frames[:, variable]] -= share
            for index, at in cells.items():
                np.add.at(table_gradients[index], at, slope)
            if self.setup == "hierarchical" and variable != INTENT:
                slope[:, 1:] -= softmax(own[:, 1:], axis=1) * slope[:, 1:].sum(1, keepdims=True)
            gradients.append(slope)
        slope = np.hstack(gradients)
        gradient = [
            (features.T @ slope.astype(np.float32) * self.sigmas).ravel(),
            slope.sum(0) * _BIAS_SIGMA,
            np.add.reduceat((slope * heard).sum(0) * self.has_order, self.starts) * _TRUST_SIGMA,
            *(
                np.tensordot(f.counts, table, table.ndim) * _FORMULA_SIGMA
                for f, table in zip(self.formulas, table_gradients)
            ),
        ]
        return float(loss + parameters @ parameters / 2), np.concatenate(gradient) + parameters

    def _cells(self, factor: Factor, variable: int) -> tuple[Ints, ...]:
        """Indexes a table as (examples, values of `variable`), with the other variables at their true values."""
        frames, values = self.examples.frames, np.arange(self.sizes[variable])
        everywhere = np.broadcast_to(values, (len(frames), len(values)))
        return tuple(everywhere if other == variable else frames[:, [other]] for other in factor.scope)
