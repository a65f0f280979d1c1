"""JSON inputs: our own lines here, and through `replies` those of recognition services."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from slufst._plumbing.source import Source, check_size, warn_unread
from slufst.corpus.formats.markup import parse_markup
from slufst.corpus.formats.records import (
    LINE_FIELDS,
    OBJECT,
    as_list,
    as_text,
    describe,
    json_values,
    parse_context,
    parse_expect,
    parse_now,
    record_words,
    warn_of_unknown_fields,
)  # fmt: skip
from slufst.errors import InputError
from slufst.lattice.formats.alternatives import RANK_COST, Hypothesis, lattice_from_lists, lattice_from_slots
from slufst.lattice.formats.common import Lattices, Settings, located, number
from slufst.lattice.formats.replies.phrase import Phrase, letters
from slufst.lattice.formats.replies.turns import OpenTurns, Turn, as_one_reply, reply_phrases
from slufst.lattice.lattice import Lattice
from slufst.lattice.spoken import spoken_words

type Numbered = tuple[int | None, Any]  # a JSON value, and its line if it comes from a file


def read_json(source: Source, settings: Settings) -> Lattices:
    values = json_values(source)
    return read_values(values if source.live else _with_segments_joined(values), settings.scale(), source.path)


def read_replies(replies: Iterable[Any], scale: float) -> Lattices:
    """The lattices of a stream of replies in memory, each read as soon as it comes."""
    return read_values(_with_segments_joined((None, reply) for reply in replies), scale)


def read_values(values: Iterable[Numbered], scale: float = 1.0, path: str = "") -> Lattices:
    """The lattices of input lines and replies, and in the place of one that cannot be read, its error."""
    turns, unknown = OpenTurns(), set[str]()
    for line, record in _records(values):
        id = record.get("id") if isinstance(record, OBJECT) else None
        id = as_text(id, "id") if isinstance(id, str | int | float) else ""
        try:
            if isinstance(record, InputError):
                raise record
            if not isinstance(record, OBJECT):
                raise InputError(f'expected an object such as {{"id": "u1", "text": "..."}}, found {describe(record)}')
            if _is_own_line(record) or (phrases := reply_phrases(record)) is None:
                lattice = lattice_from_record(record, scale)
                warn_of_unknown_fields(record, unknown, path, line)
                yield lattice
            else:
                yield from _turn_lattices(list(turns.add(phrases)), record, scale, line)
        except InputError as error:
            yield located(error, id, line)
    yield from _turn_lattices(list(turns.add([Phrase(None, None)])), {}, scale, None)


def lattice_from_record(record: Mapping[str, Any], scale: float = 1.0) -> Lattice:
    """The lattice of one of our own input lines."""
    words = record_words(record)
    if record.get("confusion") is not None:
        if record.get("alternatives"):
            raise InputError('a line has "confusion" or "alternatives", not both')
        lattice = lattice_from_slots(map(_slot, as_list(record["confusion"], "confusion")), scale)
    elif record.get("alternatives") or (words is None and record.get("alternatives") is not None):
        lattice = lattice_from_lists([_hypotheses(as_list(record["alternatives"], "alternatives"))], scale)
    else:
        if words is None:
            if "annot_utt" not in record:
                raise InputError('an input line needs "words", "text", "alternatives" or "confusion"')
            words, _ = parse_markup(as_text(record["annot_utt"], "annot_utt"))
        check_size(len(words), "words")
        return _with_request(Lattice.from_words(spoken_words(words)), record)
    if words and "concepts" not in record:  # beside labels, the text is their transcript and must not be decoded
        _check_among_paths(spoken_words(words), lattice)
    return _with_request(lattice, record)


def _records(values: Iterable[Numbered]) -> Iterator[Numbered]:
    for line, value in values:
        if isinstance(value, list) and (reply := as_one_reply(value)) is None:
            yield from ((line, item) for item in value)
        else:
            yield line, reply if isinstance(value, list) else value


def _with_segments_joined(values: Iterable[Numbered]) -> Iterator[Numbered]:
    """faster-whisper's segments, saved one a line, are one recording. Their ids count up from 1."""
    held: list[Numbered] = []
    end: Numbered = None, []  # it holds no record, and only closes the last recording
    for line, value in itertools.chain(values, [end]):
        is_segment = isinstance(value, dict) and "seek" in value and type(value.get("id")) is int
        if held and not (is_segment and value["id"] > held[-1][1]["id"]):
            yield held[0][0], {"segments": [segment for _, segment in held]}
            held = []
        if is_segment:
            held.append((line, value))
        else:
            yield line, value


def _is_own_line(record: Mapping[str, Any]) -> bool:
    """Whether this is plainly an input line. Services list words as objects, and alternatives with a confidence."""
    if "confusion" in record:
        return True
    items = record.get("alternatives") or record.get("words")
    first = items[0] if isinstance(items, list) and items else None
    is_ours = not isinstance(first, OBJECT) or ("alternatives" in record and first.keys() <= {"text", "words", "score"})
    if is_ours and record.get("alternatives"):
        return True
    return is_ours and record.keys() <= LINE_FIELDS and record.get("words") != []


def _turn_lattices(turns: list[Turn], reply: Mapping[str, Any], scale: float, line: int | None) -> Lattices:
    """Channels and recordings that would share an id are numbered."""
    ids = [recording or as_text(reply.get("id"), "id") for recording, _ in turns]
    shared, ranks = len(set(ids)) < len(ids), itertools.count(1)
    for id, (_, lists) in zip(ids, turns):
        own = {**reply, "id": f"{id}-{next(ranks)}" if id and shared else id}
        try:
            yield _with_request(lattice_from_lists(lists, scale), own)
        except InputError as error:
            yield located(error, own["id"], line)


def _with_request(lattice: Lattice, record: Mapping[str, Any]) -> Lattice:
    """`lattice` with the line's id and options, set in place since a copy takes as long as reading a short one."""
    lattice.__dict__.update(
        id=as_text(record.get("id"), "id"),
        context=parse_context(record.get("context")),
        expect=parse_expect(record.get("expect")),
        now=parse_now(record.get("now")),
    )
    return lattice


def _check_among_paths(words: Iterable[str], lattice: Lattice) -> None:
    """Refuse a text that is no path of `lattice`. It may be a reference, so adding it could leak the answer."""
    wanted, labels = [word for word in map(letters, words) if word], [letters(word) for word in lattice.words]
    matched: list[set[int]] = [{0}, *(set() for _ in range(lattice.num_states - 1))]
    for source, target, label in zip(lattice.source.tolist(), lattice.target.tolist(), lattice.label.tolist()):
        word = labels[label]
        matched[target] |= (
            {at + 1 for at in matched[source] if wanted[at : at + 1] == [word]} if word else matched[source]
        )
    if len(wanted) not in matched[-1]:
        raise InputError('"text" is not among the line\'s "alternatives" or "confusion"; add it there, or leave it out')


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
        if unread := entries and entries[0].keys() - {"text", "words", "score"}:
            warn_unread(f'the alternatives have no "score", and their field {describe(min(unread))} is not read')
        scores = [-rank * RANK_COST for rank in range(len(scores))]
    hypotheses = []
    for rank, (entry, score) in enumerate(zip(entries, scores), 1):
        if (words := record_words(entry)) is None:
            raise InputError(f'alternative {rank} has no "text"')
        cost = -(score if type(score) is float else number(score, f'a "score" in alternative {rank}'))
        hypotheses.append(Hypothesis(spoken_words(words), cost))
    return hypotheses
