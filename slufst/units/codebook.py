"""One inventory of units: a left-to-right HMM for each, and the search through a free loop of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import kernel
from slufst.units.cepstra import DIMENSIONS

STATES = 3
# Neighbouring frames share most of their context, so each counts for a part of an observation.
ACOUSTIC_SCALE = 0.35
UNIT_COST = 1.5


class Trellis(NamedTuple):
    """Viterbi's tables. Row t of `scores` holds the best log score of frames 0..t that ends in each unit's last state.

    `came_from[t, state]` is the state at frame t - 1 on the best path to `state`.
    """

    scores: Floats
    came_from: Ints


@dataclass(frozen=True, eq=False)
class Codebook:
    """Unit u has states `STATES * u` onward, each a diagonal Gaussian over `features @ projection`.

    A state that no frame chose has `used` 0 and never fits.
    """

    projection: Floats
    means: Floats
    variances: Floats
    used: Ints

    def log_likelihoods(self, features: Floats) -> Floats:
        """Scaled log densities, shape (..., frames, states)."""
        points, precisions = features @ self.projection, 1 / self.variances
        offsets = (self.means**2 * precisions + np.log(self.variances)).sum(1) + np.float32(1e5) * (self.used == 0)
        distances = points**2 @ precisions.T - points @ (2 * self.means * precisions).T + offsets
        return np.asarray(-0.5 * ACOUSTIC_SCALE * distances, np.float32)

    def search(self, features: Floats) -> Trellis:
        """Viterbi through any sequence of units, each of which costs UNIT_COST and lasts STATES frames or more."""
        likelihoods = self.log_likelihoods(features)
        trellis = Trellis(np.empty((len(features), len(self.means) // STATES)), np.empty(likelihoods.shape, np.int16))
        _viterbi(likelihoods, np.full(len(self.means), -np.inf), *trellis)
        return trellis

    def align(self, features: Floats) -> Ints:
        """The state of each frame on the best path."""
        scores, came_from = self.search(features)
        states = np.empty(len(features), np.int64)
        _trace_back(came_from, STATES * int(scores[-1].argmax()) + STATES - 1, states)
        return states

    def check(self) -> None:
        states, size = self.means.shape
        shapes = self.projection.shape, self.variances.shape, self.used.shape
        if not 0 < states < 1 << 15 or states % STATES or shapes != ((DIMENSIONS, size), (states, size), (states,)):
            raise ValueError("the arrays of a codebook do not match")
        if not (np.isfinite(self.means).all() and np.isfinite(self.projection).all() and (self.variances > 0).all()):
            raise ValueError("a codebook holds no Gaussians")


@kernel
def _viterbi(likelihoods: Floats, best: Floats, scores: Floats, came_from: Ints) -> None:
    entry, entry_state = 0.0, 0
    for frame in range(len(likelihoods)):
        leaving, leaving_state = -np.inf, 0
        for state in range(len(best) - 1, -1, -1):  # downward, so that best[state - 1] is still the last frame's
            score, origin = (best[state - 1], state - 1) if state % STATES else (entry - UNIT_COST, entry_state)
            if best[state] >= score:
                score, origin = best[state], state
            best[state] = score + likelihoods[frame, state]
            came_from[frame, state] = origin
            if state % STATES == STATES - 1:
                scores[frame, state // STATES] = best[state]
                if best[state] >= leaving:
                    leaving, leaving_state = best[state], state
        entry, entry_state = leaving, leaving_state


@kernel
def _trace_back(came_from: Ints, state: int, states: Ints) -> None:
    for frame in range(len(states) - 1, -1, -1):
        states[frame] = state
        state = came_from[frame, state]
