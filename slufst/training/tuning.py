"""Tuning a model's weights, rescorer and confidences on utterances that its parts have not seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from slufst.model import Model
from slufst.pipeline import Mode
from slufst.progress import track
from slufst.training.confidence import fit_calibration
from slufst.training.lists import Case, NbestList, concept_list, word_list
from slufst.training.minimum_risk import fit_weights

Item = TypeVar("Item")

TAGGING_WEIGHTS = ("hmm", "tagger", "concepts")
WORD_WEIGHTS = ("language", "word_lm", "posterior_lm", "words")
FEW_CASES = 600  # enough for a handful of weights
NEURAL_SHARES = (0.7, 0.5, 0.85, 1.0, 0.3)


class Group(NamedTuple):
    """Cases, and a model that was fitted without them."""

    model: Model
    cases: Sequence[Case]


def tune_on_text(model: Model, cases: Sequence[Case]) -> Model:
    """Tune how a single word string is tagged, which sequential decoding does too."""
    if model.neural:
        model = tune_neural_share(model, cases[:FEW_CASES], "sequential")
    lists = [concept_list(model, case, False) for case in track(cases, "Tagging the dev text")]
    model = _with_weights(model, "sequential", fit_weights(lists, model.weights["sequential"], TAGGING_WEIGHTS)[0])
    return _calibrated(model, "text", [Group(model, cases)], "sequential")


def tune_on_lattices(model: Model, groups: Sequence[Group]) -> Model:
    """Tune both modes. Confidences are fitted on the first group."""
    few = _first(_like(model, groups), FEW_CASES)
    lists = _each(few, word_list, "Tuning the sequential mode")
    model = _with_weights(model, "sequential", fit_weights(lists, model.weights["sequential"], WORD_WEIGHTS)[0])
    model = _calibrated(model, "sequential", _like(model, groups[:1]), "sequential")

    prior, free = model.weights["integrated"], ("acoustic", *WORD_WEIGHTS, *TAGGING_WEIGHTS)
    lists = _each(_like(model, few), lambda own, case: concept_list(own, case, False), "Tuning the integrated mode")
    model = _with_weights(model, "integrated", fit_weights(lists, prior, free)[0])
    if model.rescorer is None:
        return _calibrated(model, "integrated", _like(model, groups[:1]), "integrated")

    def rescored(lists: Sequence[NbestList]) -> Model:
        weights, rescorer = fit_weights(lists, model.weights["integrated"], free, model.rescorer)
        return replace(_with_weights(model, "integrated", weights), rescorer=rescorer)

    lists = _each(_like(model, groups), lambda own, case: concept_list(own, case, True), "Listing hypotheses")
    first, size = groups[0], len(groups[0].cases)
    # The rescorer learns by heart, so confidences are fitted on cases that a twin of it has not seen.
    halves = [slice(0, size)] if len(lists) >= 3 * size else [slice(0, size // 2), slice(size // 2, size)]
    unseen = [
        _like(rescored(lists[: half.start] + lists[half.stop :]), [Group(first.model, first.cases[half])])[0]
        for half in track(halves, "Training the rescorer")
    ]
    return _calibrated(rescored(lists), "integrated", unseen, "integrated")


def tune_neural_share(model: Model, cases: Sequence[Case], mode: Mode) -> Model:
    """Choose how much of the tag costs comes from the neural tagger, the rest being the CRF's."""

    def errors(candidate: Model) -> int:
        results = (candidate.decode(case.lattice, mode=mode, context=case.request.context) for case in cases)
        return sum(case.errors(result.concepts) for case, result in zip(cases, results))

    candidates = [replace(model, neural_shares=model.neural_shares | {mode: share}) for share in NEURAL_SHARES]
    return min(track(candidates, "Weighing the neural tagger"), key=errors)


def _with_weights(model: Model, mode: Mode, weights: Any) -> Model:
    return replace(model, weights=model.weights | {mode: weights})


def _calibrated(model: Model, kind: str, groups: Sequence[Group], mode: Mode) -> Model:
    return replace(
        model, calibrations=model.calibrations | {kind: fit_calibration(groups, mode, model.calibration(kind))}
    )


def _like(tuned: Model, groups: Sequence[Group]) -> list[Group]:
    """`groups` with what has been tuned so far."""
    return [Group(replace(own, weights=tuned.weights, rescorer=tuned.rescorer), cases) for own, cases in groups]


def _first(groups: Sequence[Group], count: int) -> list[Group]:
    kept = []
    for model, cases in groups:
        kept.append(Group(model, cases[:count]))
        count -= len(kept[-1].cases)
    return kept


def _each(groups: Sequence[Group], work: Callable[[Model, Case], Item], description: str) -> list[Item]:
    return [work(*pair) for pair in track([(model, case) for model, cases in groups for case in cases], description)]
