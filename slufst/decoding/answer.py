"""From a finished search to its Result: which reading is the answer, and what else is listed."""

import numpy as np

from slufst.concepts.patterns import reported_name
from slufst.decoding.caution import with_caution
from slufst.decoding.conditions import admitted
from slufst.decoding.decoder import Decoder, Request, Search
from slufst.decoding.nbest_builder import NbestBuilder
from slufst.decoding.parse_nbest import HEAD, LEAST_IN_HEAD, UNGROUPED, lacks_groups, merge_parses, with_exact_preferred
from slufst.decoding.pattern_search import Fit
from slufst.decoding.subsets import DOUBT, best_subsets
from slufst.groups.trees import leaves
from slufst.languages.normalise import matching_words
from slufst.languages.word_classes import word_classes
from slufst.lattice.lattice import Lattice
from slufst.result import Concept, Interpretation, Reading, Result
from slufst.review.repeats import added_again
from slufst.taggers.intents import NO_INTENT
from slufst.taggers.sets import Evidence, SetClassifier, label_of


def answer(decoder: Decoder, search: Search, lattice: Lattice, request: Request, nbest: int, values: int) -> Result:
    model, builder = decoder.parts, decoder.nbest_builder(search, lattice, request.now, request.expect)
    if search.fit:
        return _parsed(decoder, search, builder, request, nbest, values)
    if model.sets:
        evidence = set_evidence(model.sets, decoder, search, builder, request)
        entries = _best_sets(model.sets, evidence, builder, nbest, values, model.matching_language)
        confidence = builder.calibrate_answer(entries[0].readings[0].probability)
    else:
        by_risk = model.rescorer is not None and search.kind == "integrated"
        entries, confidence = builder.structured(nbest, values, by_risk)
    if model.grouper:
        entries, grouped_rightly = model.grouper.regroup(entries)
        confidence *= grouped_rightly
    intent, intents = None, {}
    if model.intents and search.intents and entries[0].readings[0].words:
        intents = {model.intents.names[number]: share for share, number in sorted(search.intents, reverse=True)}
        intent = next(iter(intents)) or None
        intents.pop(NO_INTENT, None)
    result = Result(lattice.id, entries, confidence, intent, intents, request.context)
    return decoder.reviewer.review(result, lattice, request.now)


def _parsed(
    decoder: Decoder, search: Search, builder: NbestBuilder, request: Request, nbest: int, values: int
) -> Result:
    """The result of a pattern search; of a looser one if no parse is admitted."""
    assert decoder.parts.patterns
    lattice, is_long, templates = builder.lattice, nbest * values > 1, decoder.parts.templates
    found = builder.parses(HEAD + 4 * nbest * values * is_long, 0.0 if is_long else LEAST_IN_HEAD)
    parses = [reading for reading, _ in found] if templates is None else admitted(templates, found, request.context)
    if search.fit is Fit.AROUND_TEXT and parses and not frames_text(parses[0], decoder.parts.language):
        parses = []
    is_exact = search.fit in (Fit.EXACT, Fit.AROUND_TEXT)
    if not parses or (is_exact and _lacks_expected(decoder, parses[0], request)):
        looser = request._replace(fit=Fit.NEAR if is_exact else Fit.NONE)
        return answer(
            decoder, decoder.rescored(decoder.search(lattice, looser), request.size), lattice, looser, nbest, values
        )
    if not is_exact and len(parses) > 1 and not request.expect:
        parses = with_exact_preferred(parses)
    holds = {} if templates else decoder.parts.patterns.holds  # a command is never guessed from its slots alone
    entries, intent, intents = merge_parses(parses, holds, builder.calibrate_share, nbest, values)
    best = entries[0].readings[0]
    confidence = builder.calibrate_answer(best.probability)
    if not best.parse and lacks_groups(best, holds):
        confidence *= UNGROUPED
    if not best.words:
        intent, intents = None, {}
    result = Result(lattice.id, entries, confidence, intent, intents, request.context)
    result = decoder.reviewer.review(result, lattice, request.now)
    return with_caution(result, decoder.parts.language) if templates else result


def frames_text(reading: Reading, language: str) -> bool:
    """Whether a parse has free text, and its pattern has matched a content word to bound that."""
    concepts = leaves(reading.concepts)
    spans = [*reading.unexplained, *((each.start or 0, each.end or 0) for each in concepts)]
    matched = [word for at, word in enumerate(reading.words) if not any(start <= at < end for start, end in spans)]
    is_bound = not word_classes(language).function_words.issuperset(matching_words(matched, language))
    return bool(reading.parse) and is_bound and any(each.source == "words" for each in concepts)


def _lacks_expected(decoder: Decoder, reading: Reading, request: Request) -> bool:
    """Whether an exact parse has none of the expected concepts, which a model with no tagger may yet spot."""
    if not request.expect or decoder.parts.hmm:
        return False
    expected = {reported_name(decoder.parts.concepts.names[number]) for number in request.expect}
    return expected.isdisjoint(concept.name for concept in leaves(reading.concepts))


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
    sets: SetClassifier, evidence: Evidence, builder: NbestBuilder, nbest: int, values: int, language: str
) -> tuple[Interpretation, ...]:
    """A concept has a span if the search's own best reading has it too."""
    heard = builder.distinct(1, builder.valued.symbols)[0]
    known = {label_of(concept): concept for concept in (*builder.concepts, *reversed(heard.concepts))}
    concepts = [
        (known.get(label, Concept(*label[:2], mode=label[2]))._replace(confidence=builder.calibrate(share)), share)
        for label, share in zip(evidence.labels, sets.probabilities(evidence))
        if share > DOUBT
    ]
    shares = {label_of(concept): (concept.confidence, share) for concept, share in concepts}
    for concept in added_again(heard, language):
        if label_of(concept) in shares:
            confidence, share = shares[label_of(concept)]
            concepts.append((concept._replace(confidence=confidence), share))
    concepts.sort(key=lambda pair: (pair[0].start is None, pair[0].start or 0, pair[0].name))
    return best_subsets(heard, concepts, nbest, values)
