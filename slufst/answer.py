"""From a finished search to its Result: which reading is the answer, and what else is listed."""

import numpy as np

from slufst.corpus.utterance import Concept
from slufst.lattice.lattice import Lattice
from slufst.pipeline import Pipeline, Request, Search
from slufst.result import Interpretation, Result
from slufst.search.meanings import Meanings
from slufst.search.subsets import DOUBT, best_subsets
from slufst.taggers.intents import NO_INTENT
from slufst.taggers.sets import Evidence, SetClassifier, label_of


def answer(model: Pipeline, search: Search, lattice: Lattice, request: Request, nbest: int, values: int) -> Result:
    meanings = model.meanings(search, lattice, request.now)
    if model.sets:
        evidence = set_evidence(model.sets, model, search, meanings, request)
        entries = _best_sets(model.sets, evidence, meanings, nbest, values)
        confidence = meanings.calibrate_answer(entries[0].readings[0].probability)
    else:
        by_risk = model.rescorer is not None and search.kind == "integrated"
        entries, confidence = meanings.structured(nbest, values, by_risk)
    intent, intents = None, {}
    if model.intents and search.intents and entries[0].readings[0].words:
        intents = {model.intents.names[number]: share for share, number in sorted(search.intents, reverse=True)}
        intent = next(iter(intents)) or None
        intents.pop(NO_INTENT, None)
    return Result(lattice.id, entries, confidence, intent, intents, request.context)


def set_evidence(
    sets: SetClassifier, model: Pipeline, search: Search, meanings: Meanings, request: Request
) -> Evidence:
    """What the set classifier is to know of a search."""
    assert search.strings is not None, "a model with a set classifier has a CRF, which is shown the word strings"
    counts = meanings.valued.counts.tolist()
    found = {label_of(concept): count for concept, count in zip(meanings.concepts[1:], counts[1:]) if count}
    lattice = meanings.lattice
    if search.kind == "integrated":
        masses = np.bincount(lattice.label, lattice.posteriors(), len(lattice.words))
        heard = dict(zip(lattice.words[1:], masses[1:].tolist()))
    else:
        heard = {lattice.words[token]: 1.0 for token in search.graph["token"].tolist() if token}
    return sets.evidence(
        model.text(search.strings, search.words, request), search.shares, found, request.context, heard
    )


def _best_sets(
    sets: SetClassifier, evidence: Evidence, meanings: Meanings, nbest: int, values: int
) -> tuple[Interpretation, ...]:
    """A concept has a span if the search's own best reading has it too."""
    heard = meanings.distinct(1, meanings.valued.symbols)[0]
    known = {label_of(concept): concept for concept in (*meanings.concepts, *reversed(heard.concepts))}
    concepts = [
        (known.get(label, Concept(*label[:2], mode=label[2]))._replace(confidence=meanings.calibrate(share)), share)
        for label, share in zip(evidence.labels, sets.probabilities(evidence))
        if share > DOUBT
    ]
    concepts.sort(key=lambda pair: (pair[0].start is None, pair[0].start or 0, pair[0].name))
    return best_subsets(heard, concepts, nbest, values)
