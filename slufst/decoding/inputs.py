"""What `Model.decode` takes, as a lattice."""

from collections.abc import Sequence
from itertools import repeat

from slufst.corpus.utterance import Utterance
from slufst.errors import UsageError
from slufst.lattice.lattice import Lattice

type Input = str | Sequence[str] | Lattice | Utterance


def as_lattice(utterance: Input) -> Lattice:
    if isinstance(utterance, Lattice):
        return utterance
    if isinstance(utterance, str):
        return Lattice.from_text(utterance)
    if isinstance(utterance, Utterance):
        return Lattice.from_words(utterance.words, utterance.id, utterance.context)
    if isinstance(utterance, (list, tuple)) and all(map(isinstance, utterance, repeat(str))):
        return Lattice.from_words(utterance)
    if type(utterance).__module__.strip("_") in ("pynini", "pywrapfst"):
        return Lattice.from_fst(utterance)
    kind = type(utterance).__name__
    raise UsageError(f"cannot decode a {kind}: give a text, a list of words, or a lattice from slufst.read_lattice")
