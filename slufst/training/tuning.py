"""Tuning a model's weights, rescorer and confidences on utterances that its parts have not seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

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
    return _calibrated(model, "text", [Group(model, cases)])


def tune_on_lattices(model: Model, groups: Sequence[Group]) -> Model:
    """Tune both modes on lattices of one kind. The first group fits the confidences."""
    kind = groups[0].cases[0].lattice.kind
    sequential, integrated = tuning_key("sequential", kind), tuning_key("integrated", kind)
    few = _first(_like(model, groups), FEW_CASES)
    lists = _each(few, word_list, "Tuning the sequential mode")
    model = _with_weights(model, sequential, fit_weights(lists, model.weights_for("sequential", kind), WORD_WEIGHTS)[0])
    model = _calibrated(model, "sequential", _like(model, groups[:1]))

    prior, free = model.weights_for("integrated", kind), ("acoustic", *WORD_WEIGHTS, *TAGGING_WEIGHTS)
    lists = _each(_like(model, few), lambda own, case: concept_list(own, case, False), "Tuning the integrated mode")
    model = _with_weights(model, integrated, fit_weights(lists, prior, free)[0])
    if model.rescorer is None:
        return _calibrated(model, "integrated", _like(model, groups[:1]))

    def rescored(lists: Sequence[NbestList]) -> Model:
        weights, rescorer = fit_weights(lists, model.weights[integrated], free, model.rescorer)
        return replace(_with_weights(model, integrated, weights), rescorer=rescorer)

    lists = _each(_like(model, groups), lambda own, case: concept_list(own, case, True), "Listing hypotheses")
    first, size = groups[0], len(groups[0].cases)
    # The rescorer learns by heart, so confidences are fitted on cases that a held-out copy of it has not seen.
    halves = [slice(0, size)] if len(lists) >= 3 * size else [slice(0, size // 2), slice(size // 2, size)]
    unseen = [
        _like(rescored(lists[: half.start] + lists[half.stop :]), [Group(first.model, first.cases[half])])[0]
        for half in track(halves, "Training the rescorer")
    ]
    return _calibrated(rescored(lists), "integrated", unseen)


def train_sets(model: Model, sets: SetClassifier, text: Sequence[Group], lattices: Sequence[Group], seed: int) -> Model:
    """Add the set classifier, trained on what the search makes of `text` and `lattices`."""

    def example(own: Model, case: Case) -> tuple[Evidence, set[Label]]:
        search = own.decoder.search(case.lattice, case.request)
        evidence = set_evidence(
            sets, own.decoder, search, own.decoder.nbest_builder(search, case.lattice, None), case.request
        )
        return evidence, {label_of(concept) for concept in case.reference.concepts}

    model = replace(model, sets=sets)
    written, heard = (_each(_like(model, groups), example, "Searching for concepts") for groups in (text, lattices))
    # Confidences are fitted on some cases that a held-out copy of the classifier has not seen.
    few_written, few_heard = (
        _first(groups[:1], len(groups[0].cases) // 2) if groups else [] for groups in (text, lattices)
    )
    unseen = {case.reference.id for _, cases in (*few_written, *few_heard) for case in cases}
    ids = [case.reference.id for _, cases in (*text, *lattices) for case in cases]
    held_out = replace(
        model, sets=sets.fitted([pair for pair, id in zip(written + heard, ids) if id not in unseen], seed)
    )
    for kind, groups in (("text", few_written), ("sequential", few_heard), ("integrated", few_heard)):
        model = _calibrated(
            replace(model, calibrations=model.calibrations | {kind: Calibration()}), kind, _like(held_out, groups)
        )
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


def _calibrated(model: Model, kind: str, groups: Sequence[Group]) -> Model:
    """Fit the curves of a mode, or of "text". Cases of one `Lattice.origin` get curves of their own."""
    origins = {case.lattice.origin for _, cases in groups for case in cases}
    origin = origins.pop() if len(origins) == 1 else ""
    fitted = fit_calibration(groups, mode_of(kind), model.calibration(kind, origin))
    return replace(model, calibrations=model.calibrations | {tuning_key(kind, origin): fitted})


def _like(tuned: Model, groups: Sequence[Group]) -> list[Group]:
    """`groups` with what has been tuned so far."""
    return [
        Group(replace(own, weights=tuned.weights, rescorer=tuned.rescorer, sets=tuned.sets), cases)
        for own, cases in groups
    ]


def _first(groups: Sequence[Group], count: int) -> list[Group]:
    kept = []
    for model, cases in groups:
        kept.append(Group(model, cases[:count]))
        count -= len(kept[-1].cases)
    return kept


def _each[Item](groups: Sequence[Group], work: Callable[[Model, Case], Item], description: str) -> list[Item]:
    return [work(*pair) for pair in track([(model, case) for model, cases in groups for case in cases], description)]
