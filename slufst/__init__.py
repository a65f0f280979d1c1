"""Spoken language understanding from recogniser lattices: `load` or `train` a model, then `decode`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slufst.corpus.corpus_files import read_corpus
    from slufst.corpus.utterance import Utterance
    from slufst.ctc.array_files import read_posteriors
    from slufst.ctc.emissions import Posteriors
    from slufst.ctc.token_table import read_tokens
    from slufst.errors import SlufstError
    from slufst.evaluation.comparison import compare
    from slufst.evaluation.scoring import score
    from slufst.lattice.lattice import Lattice
    from slufst.lattice.reading import read_lattice, read_lattices
    from slufst.model import Model, load
    from slufst.ngram.lm_files import read_lm
    from slufst.result import Concept, Interpretation, Reading, Result
    from slufst.taggers.neural import Recipe
    from slufst.training import train

# Names are imported on first use, so that `slufst --help` does not wait for Numba.
_HOMES = {
    "Concept": "result",
    "Interpretation": "result",
    "Lattice": "lattice.lattice",
    "Model": "model",
    "Posteriors": "ctc.emissions",
    "Reading": "result",
    "Recipe": "taggers.neural",
    "Result": "result",
    "SlufstError": "errors",
    "Utterance": "corpus.utterance",
    "compare": "evaluation.comparison",
    "load": "model",
    "read_corpus": "corpus.corpus_files",
    "read_lattice": "lattice.reading",
    "read_lattices": "lattice.reading",
    "read_lm": "ngram.lm_files",
    "read_posteriors": "ctc.array_files",
    "read_tokens": "ctc.token_table",
    "score": "evaluation.scoring",
    "train": "training",
}
__all__ = [
    "Concept",
    "Interpretation",
    "Lattice",
    "Model",
    "Posteriors",
    "Reading",
    "Recipe",
    "Result",
    "SlufstError",
    "Utterance",
    "compare",
    "load",
    "read_corpus",
    "read_lattice",
    "read_lattices",
    "read_lm",
    "read_posteriors",
    "read_tokens",
    "score",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'slufst' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"slufst.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
