"""From a finished search to its Result: which reading is the answer, and what else is listed."""

import numpy as np

from slufst.corpus.utterance import Concept
from slufst.lattice.lattice import Lattice
from slufst.pipeline import Pipeline, Request, Search
from slufst.result import Interpretation, Result
from slufst.search.nbest import Meanings
from slufst.search.risk import minimum_risk
from slufst.search.subsets import DOUBT, best_subsets
from slufst.taggers.sets import Evidence, SetClassifier, label_of

RISK_READINGS = 40
LIKELY_INTENT = 0.001


def answer(model: Pipeline, search: Search, lattice: Lattice, request: Request, nbest: int, values: int) -> Result:
    meanings = model.meanings(search, lattice, request.now)
    if model.sets:
        entries = _best_sets(model.sets, search, meanings, request, nbest, values)
    elif model.rescorer is not None and search.kind == "integrated":
        readings = meanings.readings(RISK_READINGS)
        entries = meanings.led_by(readings, minimum_risk(readings, meanings.symbols), nbest, values)
    else:
        entries = meanings.structured(nbest, values)
    confidence = model.calibration(search.kind).utterance.apply(entries[0].readings[0].probability)
    intent, intents = _intents(model, search) if entries[0].readings[0].words else (None, {})
    return Result(lattice.id, entries, confidence, intent, intents, request.context)


def set_evidence(sets: SetClassifier, search: Search, meanings: Meanings, request: Request) -> Evidence:
    """What the set classifier is to know of a search."""
    assert search.text, "a model with a set classifier has a CRF, which is shown the text"
    found = {label_of(concept): count for concept, count in zip(meanings.concepts[1:], meanings.counts[1:])}
    lattice = meanings.lattice
    if search.kind == "integrated":
        masses = np.bincount(lattice.label, lattice.posteriors(), len(lattice.words))
        heard = dict(zip(lattice.words[1:], masses[1:].tolist()))
    else:
        heard = {lattice.words[token]: 1.0 for token in search.graph["token"].tolist() if token}
    return sets.evidence(search.text, search.shares, found, request.context, heard)


def _best_sets(
    sets: SetClassifier, search: Search, meanings: Meanings, request: Request, nbest: int, values: int
) -> tuple[Interpretation, ...]:
    """A concept has a span if the search's own best reading has it too."""
    evidence, heard = set_evidence(sets, search, meanings, request), meanings.reading(meanings.readings(1), 0)
    known = {label_of(concept): concept for concept in (*meanings.concepts, *reversed(heard.concepts))}
    concepts = [
        (known.get(label, Concept(*label[:2], mode=label[2]))._replace(confidence=meanings.calibrate(share)), share)
        for label, share in zip(evidence.labels, sets.probabilities(evidence))
        if share > DOUBT
    ]
    concepts.sort(key=lambda pair: (pair[0].start is None, pair[0].start or 0, pair[0].name))
    return best_subsets(heard, concepts, nbest, values)


def _intents(model: Pipeline, search: Search) -> tuple[str | None, dict[str, float]]:
    """The best intent and all the likely ones. The empty name, for speech that fits no pattern, is left out."""
    if search.intents is None or model.intents is None:
        return None, {}
    probabilities = search.shares @ search.intents if len(search.shares) > 1 else search.intents[0]
    likely = [pair for pair in zip(probabilities.tolist(), model.intents.names) if pair[0] > LIKELY_INTENT]
    likely.sort(reverse=True)
    return (likely[0][1] or None) if likely else None, {name: min(share, 1.0) for share, name in likely if name}
