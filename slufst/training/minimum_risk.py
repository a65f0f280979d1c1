"""Weights that lower the expected number of errors in n-best lists."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, sparse

from slufst._plumbing.arrays import Floats
from slufst.search.weights import Weights
from slufst.training.lists import NbestList

LIKELIHOOD_SHARE = 0.3  # of the best hypotheses' log loss; risk alone would sharpen the posteriors without end
DENSE_L2_WEIGHT = 10.0  # on the weights of the scores
SPARSE_L2_WEIGHT = 1.0  # on those of the rescorer's features
ITERATIONS = 60

# The size of a sensible change in each weight, and how low it may go. Pruning needs the HMM to count for something.
_STEPS = Weights(1, 1, 1, 1, 1, 1, words=3, concepts=3, bias=0)
_FLOORS = Weights(0.05, 0, -np.inf, 0, 0.1, 0.2, -np.inf, -np.inf, 1)


def fit_weights(
    lists: Sequence[NbestList], prior: Weights, free: Sequence[str], rescorer: Floats | None = None
) -> tuple[Weights, Floats | None]:
    """Fit the `free` weights, and `rescorer` if given, with an L2 penalty toward their values on entry."""
    lists = [each for each in lists if each.errors.min() < each.errors.max()]
    if not lists:
        return prior, rescorer
    chosen = [Weights._fields.index(name) for name in free]
    scores = np.concatenate([each.scores - each.scores[0] for each in lists])
    costs = scores @ prior + np.concatenate([each.rest for each in lists])
    steps = np.array(_STEPS)[chosen] / np.sqrt(DENSE_L2_WEIGHT)
    design, used = sparse.csr_array(scores[:, chosen] * steps), np.zeros(0, int)
    if rescorer is not None:
        features = sparse.vstack([each.features for each in lists], format="csr")
        costs += features @ rescorer
        used = np.flatnonzero(np.bincount(features.indices, minlength=len(rescorer)))
        design = sparse.hstack([design, features[:, used] / np.sqrt(SPARSE_L2_WEIGHT)], format="csr")
    floors = (np.array(_FLOORS) - prior)[chosen] / steps
    change = _minimise(design, costs, lists, np.append(floors, np.full(len(used), -np.inf)))
    weights = np.array(prior)
    weights[chosen] += change[: len(chosen)] * steps
    if rescorer is not None:
        rescorer = rescorer.copy()
        # Rounded, so that the model file compresses well.
        rescorer[used] += np.round(change[len(chosen) :] / np.sqrt(SPARSE_L2_WEIGHT) * 256) / 256
    return Weights(*weights.round(4).tolist()), rescorer


def _minimise(design: sparse.csr_array, costs: Floats, lists: Sequence[NbestList], floors: Floats) -> Floats:
    """The change in weights, under a standard normal prior, that minimises the loss."""
    sizes = [len(each.errors) for each in lists]
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(lists)), sizes)
    errors = np.concatenate([each.errors - each.errors.min() for each in lists])
    barred = np.where(errors > 0, np.inf, 0.0)
    # Dense scores vary in every list and a sparse feature in few; scaling them alike speeds the optimiser up.
    scales = 1 / np.sqrt(1 + np.bincount(design.indices, design.data**2, design.shape[1]) / np.mean(sizes) / 10)

    def softmin(totals: Floats) -> tuple[Floats, Floats]:
        least = np.minimum.reduceat(totals, starts)
        masses = np.exp(least[owner] - totals)
        sums = np.add.reduceat(masses, starts)
        return masses / sums[owner], least - np.log(sums)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        change = scaled * scales
        totals = costs + design @ change
        (shares, overall), (best_shares, best) = softmin(totals), softmin(totals + barred)
        risks = np.add.reduceat(shares * errors, starts)
        slopes = shares * (risks[owner] - errors) + LIKELIHOOD_SHARE * (best_shares - shares)
        value = risks.sum() + LIKELIHOOD_SHARE * (best - overall).sum() + change @ change / 2
        return float(value), (slopes @ design + change) * scales

    bounds, options = optimize.Bounds(floors / scales, np.inf), {"maxiter": ITERATIONS}
    found = optimize.minimize(loss, np.zeros(len(floors)), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return np.asarray(found.x * scales)
