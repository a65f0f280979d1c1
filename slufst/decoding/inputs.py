"""What `Model.decode` takes, as a lattice."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

from slufst.corpus.utterance import Utterance
from slufst.errors import InputError, UsageError
from slufst.lattice.formats.in_memory import as_json, is_json_text, list_as_json
from slufst.lattice.formats.text import utterance_lattice
from slufst.lattice.lattice import Lattice

# The last member stands for CTC posteriors, a `pynini.Fst` and the reply classes of SDKs.
type Input = str | Sequence[str] | Sequence[tuple[str, float]] | Mapping[str, Any] | Lattice | Utterance | Any


def as_lattice(utterance: Input) -> Lattice:
    if isinstance(utterance, Lattice):
        return utterance
    if isinstance(utterance, str) and not is_json_text(utterance):
        return Lattice.from_text(utterance)
    if isinstance(utterance, Utterance):
        return utterance_lattice(utterance)
    if isinstance(utterance, (list, tuple)) and all(map(isinstance, utterance, repeat(str))) and _are_words(utterance):
        return Lattice.from_words(utterance)
    if type(utterance).__module__.strip("_") in ("pynini", "pywrapfst"):
        return Lattice.from_fst(utterance)
    if isinstance(utterance, Iterator) and not hasattr(utterance, "read"):
        return as_lattice(list(utterance))
    return _one_utterance(utterance)


def _are_words(items: Sequence[str]) -> bool:
    """Whether the strings are the words of one sentence, and not alternative sentences."""
    if " " not in "".join(items):
        return True
    split = [item.split() for item in items]
    phrases = sum(len(words) > 1 for words in split)
    if phrases == len(items):
        return False
    if not phrases or (2 * phrases < len(items) and sum(map(len, map(set, split))) == len(set().union(*split))):
        return True  # a word such as "new york" among others, none of which it repeats
    raise UsageError(
        'a list of both words and phrases is unclear: give one text, or {"alternatives": [...]} for an n-best list'
    )


def _one_utterance(reply: Any) -> Lattice:
    """The lattice of a reply. Channels that are silent or that repeat another do not count."""
    from slufst.lattice.formats.json_lines import read_values
    from slufst.lattice.reading import scan_lattices

    if isinstance(reply, bytes | bytearray) or hasattr(reply, "read"):
        found = list(scan_lattices(reply))
    else:
        is_list = isinstance(reply, list) or type(reply) is tuple
        found = list(read_values([(None, list_as_json(reply) if is_list else as_json(reply))]))
    lattices = [item for item in found if isinstance(item, Lattice)]
    if len(lattices) < len(found):
        raise next(item for item in found if isinstance(item, InputError))
    if not lattices:
        raise InputError("the reply holds no final result: it is an event or a partial result")
    if len(lattices) > 1:
        spoken = {words: item for item in reversed(lattices) if (words := item.best_path().words)}
        if len(spoken) > 1:
            raise InputError(
                f"the reply holds {len(spoken)} channels or turns; decode each of slufst.read_lattices(reply)"
            )
        return next(iter(spoken.values()), lattices[0])
    return lattices[0]
