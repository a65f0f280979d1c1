"""Fitting the curves that turn posteriors into confidences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from slufst._plumbing.arrays import Floats
from slufst.ctc.emissions import CTC
from slufst.decoding.answer import answer
from slufst.decoding.parts import Mode, tuning_key
from slufst.evaluation.matching import align_concepts
from slufst.model import Model
from slufst.search.calibration import Calibration, Curve, log_odds
from slufst.training.lists import Case

# Toward the default curve, which a handful of utterances should not move far.
L2_WEIGHTS = Curve(slope=3.0, offset=0.75, per_doubt=3.0)

type _Outcome = tuple[float, float, bool]  # a posterior, the doubt around it, and whether it was right


def fit_calibration(folds: Iterable[tuple[Model, Sequence[Case]]], mode: Mode, prior: Calibration) -> Calibration:
    """Fit to how often each model is right on its cases, which it must not have been trained on."""
    concepts: list[_Outcome] = []
    utterances: list[_Outcome] = []
    for model, cases in folds:
        # Posteriors have default curves, which apply unless the model has its own.
        uncalibrated = replace(model, calibrations={tuning_key(mode, CTC): Calibration()}).decoder
        for case in cases:
            request = case.request._replace(mode=mode)
            search = uncalibrated.rescored(uncalibrated.search(case.lattice, request))
            result = answer(uncalibrated, search, case.lattice, request, 1, 1)
            doubt = uncalibrated.nbest_builder(search, case.lattice, None).doubt
            edits = align_concepts(case.reference.concepts, result.concepts, case.ordered)
            concepts += [(e.hypothesis.confidence or 0.0, doubt, e.kind == "correct") for e in edits if e.hypothesis]
            utterances.append((result.confidence, 0.0, all(edit.kind == "correct" for edit in edits)))
    return Calibration(_fit_curve(concepts, prior.concept), _fit_curve(utterances, prior.utterance))


def _fit_curve(outcomes: Sequence[_Outcome], prior: Curve) -> Curve:
    terms = np.array([(log_odds(posterior), 1.0, doubt) for posterior, doubt, _ in outcomes]).reshape(-1, len(prior))
    signs = np.array([1.0 if right else -1.0 for _, _, right in outcomes])

    def loss(curve: Floats) -> float:
        return float(np.dot(L2_WEIGHTS, (curve - prior) ** 2) - special.log_expit(signs * (terms @ curve)).sum())

    bounds = [(0.05, None), (None, None), (None, 0.0)]
    return Curve(*optimize.minimize(loss, prior, bounds=bounds).x.round(4).tolist())
