"""Confusion networks as text: Kaldi sausages, SRILM word meshes and HTK's `.scf`."""

import math
import re
from collections.abc import Iterable

from slufst._plumbing.source import Source, at_line, check_size, check_text
from slufst.errors import InputError
from slufst.lattice.formats.alternatives import NO_SPAN, Span, lattice_from_slots
from slufst.lattice.formats.common import Lattices, Settings, attempt, number
from slufst.lattice.lattice import Lattice

Rows = list[tuple[int, str]]

_SAUSAGE = re.compile(r"(?:\s*+\[[^][]*+\])*+")
_SLOT = re.compile(r"\[([^][]*+)\]")
_IGNORED_IN_MESH = ("reference", "hyps", "time")


def read_sausages(source: Source, settings: Settings) -> Lattices:
    """One utterance a line: `key [ id p id p ] [ id p ]`."""
    for line, text in source.lines():
        if text:
            key, *rest = text.split(None, 1)
            yield attempt(key, line, _sausage_line, key, "".join(rest), settings)


def lattice_from_sausage(slots: Iterable[Iterable[tuple[int, float]]], settings: Settings, key: str) -> Lattice:
    words = ([(settings.symbols.word(id), posterior) for id, posterior in slot] for slot in slots)
    return lattice_from_slots(words, settings.scale(), key)


def read_meshes(source: Source, settings: Settings) -> Lattices:
    rows: Rows = []
    sized = False
    for line, text in source.lines():
        if text.startswith(("name", "numaligns")):
            if sized:
                yield _attempt_mesh(rows, settings)
                rows = []
            sized = text.startswith("numaligns")
        if text:
            rows.append((line, text))
            check_size(len(rows), "lines")
    yield _attempt_mesh(rows, settings)


def read_htk_network(source: Source, settings: Settings) -> Lattices:
    """`N=` slots, last first, each a line `k=` and that many lines of `W= s= e= p=`."""
    slots: list[list[tuple[str, float, Span]]] = []
    sizes: list[float] = []
    for line, text in source.lines():
        fields = dict(field.split("=", 1) for field in text.split() if "=" in field and not text.startswith("#"))
        with at_line(line):
            if "W" in fields and slots:
                span = (number(fields["s"]), number(fields["e"])) if "s" in fields and "e" in fields else NO_SPAN
                slots[-1].append((check_text(fields["W"]), math.exp(min(number(fields.get("p")), 1.0)), span))
            elif "k" in fields or "N" in fields:
                sizes.append(number(fields.get("k", fields.get("N")), "a count"))
                slots += [[]] if "k" in fields else []
            check_size(line, "lines")
    if sizes != [len(slots), *map(len, slots)]:
        raise InputError("the slots do not match the counts in N= and k=; is the file truncated?")
    choices = [[(word.removeprefix("\\"), posterior) for word, posterior, _ in slot] for slot in reversed(slots)]
    yield lattice_from_slots(choices, settings.scale(), spans=[span for slot in reversed(slots) for *_, span in slot])


def _pairs(fields: list[str]) -> list[tuple[str, float]]:
    if len(fields) % 2:
        raise InputError("a slot must hold pairs of word and probability; is the file truncated?")
    try:
        return list(zip(fields[::2], map(float, fields[1::2])))
    except ValueError:
        return [(word, number(share, "a probability")) for word, share in zip(fields[::2], fields[1::2])]


def _sausage_line(key: str, text: str, settings: Settings) -> Lattice:
    if not _SAUSAGE.fullmatch(check_text(text)):
        raise InputError("expected slots such as [ 7 0.9 0 0.1 ]; is the line truncated?")
    slots = [_pairs(slot.split()) for slot in _SLOT.findall(text)]
    if all(word.isdecimal() and len(word) < 19 for slot in slots for word, _ in slot):
        return lattice_from_sausage(
            ([(int(id), share) for id, share in slot] for slot in slots), settings, check_text(key)
        )
    return lattice_from_slots(slots, settings.scale(), check_text(key))


def _attempt_mesh(rows: Rows, settings: Settings) -> Lattice | InputError:
    name = next((text[4:].strip() for _, text in rows if text.startswith("name")), "")
    return attempt(name, rows[0][0] if rows else None, _mesh, rows, settings, name)


def _mesh(rows: Rows, settings: Settings, name: str) -> Lattice:
    slots: dict[str, list[tuple[str, float]]] = {}
    spans: dict[tuple[str, str], Span] = {}
    header = {"posterior": 1.0}
    for line, text in rows:
        try:
            kind, *fields = check_text(text).split()
            if kind == "align" and fields and fields[0] not in slots:
                slots[fields[0]] = _pairs(fields[1:])
            elif kind == "info" and len(fields) >= 4:
                start = number(fields[2], "a time")
                spans[fields[0], fields[1]] = start, round(start + number(fields[3], "a duration"), 6)
            elif kind in ("numaligns", "posterior") and fields:
                header[kind] = number(fields[0], "a number")
            elif kind != "name" and kind not in _IGNORED_IN_MESH and not kind.startswith("#"):
                raise InputError(f"a word mesh cannot have the line {text[:40]!r} here")
        except InputError as error:
            raise InputError(error.cause, line=line) from None
    order = [str(slot) for slot in range(len(slots))]
    if header.get("numaligns") != len(slots) or slots.keys() != set(order):
        raise InputError(f"the {len(slots)} slots are not those that numaligns announces; is the file truncated?")
    total = header["posterior"] or 1.0
    times = [spans.get((slot, word), NO_SPAN) for slot in order for word, _ in slots[slot]] if spans else None
    shares = (slots[slot] if total == 1 else [(word, share / total) for word, share in slots[slot]] for slot in order)
    return lattice_from_slots(shares, settings.scale(), name, times)
