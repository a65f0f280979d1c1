"""Fitting the curves that turn posteriors into confidences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from slufst.calibration import Calibration, Curve, log_odds
from slufst.evaluation.matching import align_concepts
from slufst.model import Model
from slufst.pipeline import Mode
from slufst.training.lists import Case

PULL = 3.0  # toward the default curve, which a handful of utterances should not move far


def fit_calibration(groups: Iterable[tuple[Model, Sequence[Case]]], mode: Mode, prior: Calibration) -> Calibration:
    """Fit to how often each model is right on its cases, which it must not have been trained on."""
    concepts: list[tuple[float, bool]] = []
    utterances: list[tuple[float, bool]] = []
    for model, cases in groups:
        uncalibrated = replace(model, calibrations={})
        for case in cases:
            result = uncalibrated.decode(case.lattice, mode=mode, context=case.request.context)
            edits = align_concepts(case.reference.concepts, result.concepts, case.ordered)
            concepts += [(e.hypothesis.confidence or 0.0, e.kind == "correct") for e in edits if e.hypothesis]
            utterances.append((result.confidence, all(edit.kind == "correct" for edit in edits)))
    return Calibration(_fit_curve(concepts, prior.concept), _fit_curve(utterances, prior.utterance))


def _fit_curve(outcomes: Sequence[tuple[float, bool]], prior: Curve) -> Curve:
    odds = np.array([log_odds(posterior) for posterior, _ in outcomes])
    signs = np.array([1.0 if right else -1.0 for _, right in outcomes])

    def loss(line: Sequence[float]) -> float:
        pull = PULL * ((line[0] - prior.slope) ** 2 + (line[1] - prior.offset) ** 2 / 4)
        return float(pull - special.log_expit(signs * (line[0] * odds + line[1])).sum())

    return Curve(*optimize.minimize(loss, prior, bounds=[(0.05, None), (None, None)]).x.round(4).tolist())
