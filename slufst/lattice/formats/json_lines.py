"""JSON inputs: our own lines here, and through `services` the replies of recognisers."""

from typing import Any

from slufst._plumbing.source import Source, check_size
from slufst.corpus.formats.markup import parse_markup
from slufst.corpus.formats.records import OBJECT, as_list, as_text, describe, json_values, parse_context, record_words
from slufst.errors import InputError
from slufst.lattice.formats.alternatives import RANK_COST, Hypothesis, lattice_from_lists, lattice_from_slots
from slufst.lattice.formats.common import Lattices, Settings, attempt, located, number
from slufst.lattice.formats.services import is_azure_phrase, is_interim, service_segments
from slufst.lattice.lattice import Lattice
from slufst.lattice.spoken import spoken_words


def read_json(source: Source, settings: Settings) -> Lattices:
    for line, value in json_values(source):
        if isinstance(value, InputError):
            yield located(value, "", line)
            continue
        if isinstance(value, list) and value and all(map(is_azure_phrase, value)):
            value = {"recognizedPhrases": value}
        for record in value if isinstance(value, list) else [value]:
            if not is_interim(record):
                id = record.get("id") if isinstance(record, dict) else None
                id = as_text(id, "id") if isinstance(id, str | int | float) else ""
                yield attempt(id, line, lattice_from_record, record, settings.scale())


def lattice_from_record(record: Any, scale: float = 1.0) -> Lattice:
    """The lattice of one input line, or of one reply of a recognition service."""
    if not isinstance(record, OBJECT):
        raise InputError(f'expected an object such as {{"id": "u1", "text": "..."}}, found {describe(record)}')
    id, context = as_text(record.get("id"), "id"), parse_context(record.get("context"))
    if record.get("confusion") is not None:
        return lattice_from_slots(map(_slot, as_list(record["confusion"], "confusion")), scale, id, context=context)
    if (segments := service_segments(record)) is not None:
        return lattice_from_lists(segments, scale, id, context)
    if record.get("alternatives") is not None:
        return lattice_from_lists([_hypotheses(as_list(record["alternatives"], "alternatives"))], scale, id, context)
    if (words := record_words(record)) is None:
        if "annot_utt" not in record:
            raise InputError('an input line needs "words", "text", "alternatives" or "confusion"')
        words, _ = parse_markup(as_text(record["annot_utt"], "annot_utt"))
    check_size(len(words), "words")
    return Lattice.from_words(spoken_words(words), id, context)


def _slot(slot: Any) -> list[tuple[str, float]]:
    if not isinstance(slot, OBJECT):
        raise InputError(f'a slot of "confusion" maps words to probabilities, and is not {describe(slot)}')
    return [
        (word.strip(), share if type(share) is float else number(share, "a probability"))
        for word, share in slot.items()
    ]


def _hypotheses(alternatives: list[Any]) -> list[Hypothesis]:
    entries = [entry if isinstance(entry, OBJECT) else {"text": entry} for entry in alternatives]
    scores = [entry.get("score") for entry in entries]
    if scores.count(None) == len(scores):
        scores = [-rank * RANK_COST for rank in range(len(scores))]
    hypotheses = []
    for rank, (entry, score) in enumerate(zip(entries, scores), 1):
        if (words := record_words(entry)) is None:
            raise InputError(f'alternative {rank} has no "text"')
        cost = -(score if type(score) is float else number(score, f'a "score" in alternative {rank}'))
        hypotheses.append(Hypothesis(spoken_words(words), cost))
    return hypotheses
