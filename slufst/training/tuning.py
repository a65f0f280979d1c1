"""Tuning a model's weights, rescorer and confidences on utterances that its parts have not seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from slufst.decoding.answer import set_evidence
from slufst.decoding.decoder import mode_of
from slufst.decoding.parts import Mode, tuning_key
from slufst.model import Model
from slufst.progress import track
from slufst.search.calibration import Calibration
from slufst.search.weights import Weights
from slufst.taggers.sets import Evidence, Label, SetClassifier, label_of
from slufst.training.confidence import fit_calibration
from slufst.training.lists import Case, NbestList, concept_list, word_list
from slufst.training.minimum_risk import fit_weights

TAGGING_WEIGHTS = ("hmm", "tagger", "concepts")
WORD_WEIGHTS = ("language", "word_lm", "posterior_lm", "words")
FEW_CASES = 600  # enough for a handful of weights
NEURAL_SHARES = (0.7, 0.5, 0.85, 1.0, 0.3)


class Fold(NamedTuple):
    """Cases, and a model that was fitted without them."""

    model: Model
    cases: Sequence[Case]


def tune_on_text(model: Model, cases: Sequence[Case]) -> Model:
    """Tune how a single word string is tagged, which sequential decoding does too."""
    if model.neural:
        model = tune_neural_share(model, cases[:FEW_CASES], "sequential")
    lists = [concept_list(model, case) for case in track(cases, "Tagging the dev text")]
    model = _with_weights(model, "sequential", fit_weights(lists, model.weights["sequential"], TAGGING_WEIGHTS)[0])
    return _calibrated(model, "text", [Fold(model, cases)])


def tune_on_lattices(model: Model, folds: Sequence[Fold]) -> Model:
    """Tune both modes on lattices of one kind. Confidences are fitted on the first fold."""
    kind = folds[0].cases[0].lattice.kind
    sequential, integrated = tuning_key("sequential", kind), tuning_key("integrated", kind)
    few = _first_cases(_with_tuning(model, folds), FEW_CASES)
    lists = _map_cases(few, word_list, "Tuning the sequential mode")
    model = _with_weights(model, sequential, fit_weights(lists, model.weights_for("sequential", kind), WORD_WEIGHTS)[0])
    model = _calibrated(model, "sequential", _with_tuning(model, folds[:1]))

    prior, free = model.weights_for("integrated", kind), ("acoustic", *WORD_WEIGHTS, *TAGGING_WEIGHTS)
    lists = _map_cases(_with_tuning(model, few), concept_list, "Tuning the integrated mode")
    model = _with_weights(model, integrated, fit_weights(lists, prior, free)[0])
    if model.rescorer is None:
        return _calibrated(model, "integrated", _with_tuning(model, folds[:1]))

    def rescored(lists: Sequence[NbestList]) -> Model:
        weights, rescorer = fit_weights(lists, model.weights[integrated], free, model.rescorer)
        return replace(_with_weights(model, integrated, weights), rescorer=rescorer)

    lists = _map_cases(_with_tuning(model, folds), partial(concept_list, with_features=True), "Listing hypotheses")
    first, size = folds[0], len(folds[0].cases)
    # The rescorer overfits, so confidences are fitted on cases that a held-out copy of it has not seen.
    halves = [slice(0, size)] if len(lists) >= 3 * size else [slice(0, size // 2), slice(size // 2, size)]
    unseen = [
        _with_tuning(rescored(lists[: half.start] + lists[half.stop :]), [Fold(first.model, first.cases[half])])[0]
        for half in track(halves, "Training the rescorer")
    ]
    return _calibrated(rescored(lists), "integrated", unseen)


def train_sets(model: Model, sets: SetClassifier, text: Sequence[Fold], lattices: Sequence[Fold], seed: int) -> Model:
    """Add the set classifier, trained on what the search makes of `text` and `lattices`."""

    def example(own: Model, case: Case) -> tuple[Evidence, set[Label]]:
        search = own.decoder.search(case.lattice, case.request)
        builder = own.decoder.nbest_builder(search, case.lattice, None)
        evidence = set_evidence(sets, own.decoder, search, builder, case.request)
        return evidence, {label_of(concept) for concept in case.reference.concepts}

    model = replace(model, sets=sets)
    written, heard = (
        _map_cases(_with_tuning(model, folds), example, "Searching for concepts") for folds in (text, lattices)
    )
    # Confidences are fitted on some cases that a held-out copy of the classifier has not seen.
    few_written, few_heard = (
        _first_cases(folds[:1], len(folds[0].cases) // 2) if folds else [] for folds in (text, lattices)
    )
    unseen = {case.reference.id for _, cases in (*few_written, *few_heard) for case in cases}
    ids = [case.reference.id for _, cases in (*text, *lattices) for case in cases]
    rest = [pair for pair, id in zip(written + heard, ids) if id not in unseen]
    held_out = replace(model, sets=sets.fitted(rest, seed))
    for kind, folds in (("text", few_written), ("sequential", few_heard), ("integrated", few_heard)):
        model = replace(model, calibrations=model.calibrations | {kind: Calibration()})
        model = _calibrated(model, kind, _with_tuning(held_out, folds))
    return replace(model, sets=sets.fitted(written + heard, seed))


def tune_neural_share(model: Model, cases: Sequence[Case], mode: Mode) -> Model:
    """Choose how much of the tag costs comes from the neural tagger, the rest being the CRF's."""

    def errors(candidate: Model) -> int:
        results = (candidate.decode(case.lattice, mode=mode, context=case.request.context) for case in cases)
        return sum(case.errors(result.concepts) for case, result in zip(cases, results))

    candidates = [replace(model, neural_shares=model.neural_shares | {mode: share}) for share in NEURAL_SHARES]
    return min(track(candidates, "Weighing the neural tagger"), key=errors)


def _with_weights(model: Model, key: str, weights: Weights) -> Model:
    return replace(model, weights=model.weights | {key: weights})


def _calibrated(model: Model, kind: str, folds: Sequence[Fold]) -> Model:
    """Fit the curves of a mode, or of "text". Cases of one `Lattice.origin` get curves of their own."""
    origins = {case.lattice.origin for _, cases in folds for case in cases}
    origin = origins.pop() if len(origins) == 1 else ""
    fitted = fit_calibration(folds, mode_of(kind), model.calibration(kind, origin))
    return replace(model, calibrations=model.calibrations | {tuning_key(kind, origin): fitted})


def _with_tuning(tuned: Model, folds: Sequence[Fold]) -> list[Fold]:
    """`folds`, with the weights, rescorer and set classifier of `tuned` in each one's model."""
    return [
        Fold(replace(own, weights=tuned.weights, rescorer=tuned.rescorer, sets=tuned.sets), cases)
        for own, cases in folds
    ]


def _first_cases(folds: Sequence[Fold], count: int) -> list[Fold]:
    kept = []
    for model, cases in folds:
        kept.append(Fold(model, cases[:count]))
        count -= len(kept[-1].cases)
    return kept


def _map_cases[Item](folds: Sequence[Fold], work: Callable[[Model, Case], Item], description: str) -> list[Item]:
    return [work(*pair) for pair in track([(model, case) for model, cases in folds for case in cases], description)]
