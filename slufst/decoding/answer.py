"""From a finished search to its Result: which reading is the answer, and what else is listed."""

import numpy as np

from slufst.decoding.decoder import Decoder, Request, Search
from slufst.decoding.nbest_builder import NbestBuilder
from slufst.decoding.subsets import DOUBT, best_subsets
from slufst.lattice.lattice import Lattice
from slufst.result import Concept, Interpretation, Result
from slufst.taggers.intents import NO_INTENT
from slufst.taggers.sets import Evidence, SetClassifier, label_of


def answer(decoder: Decoder, search: Search, lattice: Lattice, request: Request, nbest: int, values: int) -> Result:
    model, builder = decoder.parts, decoder.nbest_builder(search, lattice, request.now)
    if model.sets:
        evidence = set_evidence(model.sets, decoder, search, builder, request)
        entries = _best_sets(model.sets, evidence, builder, nbest, values)
        confidence = builder.calibrate_answer(entries[0].readings[0].probability)
    else:
        by_risk = model.rescorer is not None and search.kind == "integrated"
        entries, confidence = builder.structured(nbest, values, by_risk)
    if search.words.respelled:  # the search does not know how likely a name is to be missing from its list
        confidence = min([confidence, *(each.confidence or 0.0 for each in entries[0].readings[0].concepts)])
    if model.grouper:
        entries, grouped_rightly = model.grouper.regroup(entries)
        confidence *= grouped_rightly
    intent, intents = None, {}
    if model.intents and search.intents and entries[0].readings[0].words:
        intents = {model.intents.names[number]: share for share, number in sorted(search.intents, reverse=True)}
        intent = next(iter(intents)) or None
        intents.pop(NO_INTENT, None)
    return Result(lattice.id, entries, confidence, intent, intents, request.context)


def set_evidence(
    sets: SetClassifier, decoder: Decoder, search: Search, builder: NbestBuilder, request: Request
) -> Evidence:
    """What the set classifier is to know of a search."""
    assert search.strings is not None, "a model with a set classifier has a CRF, which is shown the word strings"
    counts = builder.valued.counts.tolist()
    found = {label_of(concept): count for concept, count in zip(builder.concepts[1:], counts[1:]) if count}
    lattice = builder.lattice
    if search.kind == "integrated":
        masses = np.bincount(lattice.label, lattice.posteriors(), len(lattice.words))
        heard = dict(zip(lattice.words[1:], masses[1:].tolist()))
    else:
        heard = {search.words.tokens[token]: 1.0 for token in search.graph["token"].tolist() if token}
    text = decoder.word_strings(search.strings, search.words, request.context).text()
    return sets.evidence(text, search.shares, found, request.context, heard)


def _best_sets(
    sets: SetClassifier, evidence: Evidence, builder: NbestBuilder, nbest: int, values: int
) -> tuple[Interpretation, ...]:
    """A concept has a span if the search's own best reading has it too."""
    heard = builder.distinct(1, builder.valued.symbols)[0]
    known = {label_of(concept): concept for concept in (*builder.concepts, *reversed(heard.concepts))}
    concepts = [
        (known.get(label, Concept(*label[:2], mode=label[2]))._replace(confidence=builder.calibrate(share)), share)
        for label, share in zip(evidence.labels, sets.probabilities(evidence))
        if share > DOUBT
    ]
    concepts.sort(key=lambda pair: (pair[0].start is None, pair[0].start or 0, pair[0].name))
    return best_subsets(heard, concepts, nbest, values)
