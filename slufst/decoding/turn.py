"""Decoding one turn: the search, its answer, and a second look by the patterns at the words that it chose."""

from slufst.decoding.answer import answer, frames_text
from slufst.decoding.decoder import Decoder, Request
from slufst.decoding.unspaced import split_text
from slufst.groups.trees import has_groups, leaves
from slufst.lattice.lattice import Lattice
from slufst.result import Concept, Interpretation, Result
from slufst.review.draft import confidence_of


def decode(decoder: Decoder, lattice: Lattice, request: Request, nbest: int, values: int) -> Result:
    if not all(map(str.isascii, lattice.words)) and (split := split_text(lattice, decoder.parts.matching_language)):
        return split.restored(decode(decoder, Lattice.from_words(split.parts, lattice.id), request, nbest, values))
    search = decoder.rescored(decoder.search(lattice, request), request.size)
    result = answer(decoder, search, lattice, request, nbest, values)
    patterns = decoder.pattern_search
    if search.kind == "integrated" and patterns and (search.fit is None or patterns.has_text):
        result = _with_exact_parse(decoder, result, request, nbest)
    if patterns and patterns.has_fixed_concepts and decoder.parts.hmm and result.intent:
        return _with_fixed_concepts(decoder, result, request)
    return result


def _with_exact_parse(decoder: Decoder, tagged: Result, request: Request, nbest: int) -> Result:
    """The words chosen from a lattice get the parse that they would have as text, if that overrules a tagger or has
    free text. The confidences stay those of the lattice."""
    text = Lattice.from_words(tagged.words, tagged.id)
    search = decoder.exact_parses(text, request)
    if search is None:
        return tagged
    parsed = answer(decoder, search, text, request, 1, 1)
    reading = parsed.nbest[0].readings[0]
    overrules = parsed.matched and decoder.parts.hmm
    if (
        not (overrules or frames_text(reading, decoder.parts.language))
        or reading.parse == tagged.nbest[0].readings[0].parse
    ):
        return tagged
    known = {concept[:4]: concept for concept in leaves(tagged.concepts)}

    def as_heard(concept: Concept) -> Concept:
        heard = known.get(concept[:4], concept._replace(confidence=tagged.confidence))
        confidence, children = min(concept.confidence or 0.0, heard.confidence or 0.0), map(as_heard, concept.children)
        return concept._replace(
            confidence=confidence, start_time=heard.start_time, end_time=heard.end_time, children=tuple(children)
        )

    own = tagged.nbest[0]
    reading = own.readings[0]._replace(
        concepts=tuple(map(as_heard, reading.concepts)), parse=reading.parse, unexplained=reading.unexplained
    )
    labels = parsed.nbest[0].labels
    first = Interpretation(labels, own.probability, (reading, *own.readings[1:] * (labels == own.labels)))
    entries = first, *(entry for entry in tagged.nbest[1:nbest] if entry.labels != labels)
    intents = {
        intent: share * tagged.intents.get(intent, tagged.confidence) for intent, share in parsed.intents.items()
    }
    return parsed._replace(nbest=entries, confidence=min(tagged.confidence, parsed.confidence), intents=intents)


def _with_fixed_concepts(decoder: Decoder, tagged: Result, request: Request) -> Result:
    """A tagger finds only concepts that have words. Those with no span come from the nearest parse of its intent."""
    entry, text = tagged.nbest[0], Lattice.from_words(tagged.words, tagged.id)
    reading = entry.readings[0]
    if reading.parse or has_groups(reading.concepts):  # a grouper gives its groups their own
        return tagged
    parsed = answer(decoder, decoder.nearest_text_parses(text, request), text, request, 1, 1)
    found = {concept.name for concept in reading.concepts}
    fixed = tuple(each for each in parsed.concepts if each.start is None and each.name not in found)
    if parsed.intent != tagged.intent or not fixed:
        return tagged
    labels = (*(each.name for each in fixed), *entry.labels)
    entry = Interpretation(
        labels, entry.probability, tuple(each._replace(concepts=fixed + each.concepts) for each in entry.readings)
    )
    others = (other for other in tagged.nbest[1:] if other.labels != labels)
    confidence = min(tagged.confidence, *map(confidence_of, fixed))
    return tagged._replace(nbest=(entry, *others), confidence=confidence)
