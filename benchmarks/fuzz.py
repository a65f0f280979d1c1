"""Fuzz the readers with atheris: whatever the bytes, the outcome is a sound lattice or our own error.

    NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=SCRATCH python benchmarks/fuzz.py READER SEEDS -max_total_time=120

READER is lattices, corpora or lexicons. SEEDS is a scratch folder of small files in the formats to try; the fuzzer adds
to it. Other options are libFuzzer's.
Bounds checks turn a bad index in a kernel into an exception. Coverage does not reach into kernels.
"""

import contextlib
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np

# Numba cannot compile instrumented code.
HAVE_KERNELS = ["fst.shortest_distance", "fst.openfst_bytes", "lattice.sorting", "lattice.formats.tokens"]
HAVE_KERNELS += ["lattice.formats.slf_body", "lattice.formats.slf_meaning", "lattice.formats.arc_text"]

with atheris.instrument_imports(include=["slufst"], exclude=[f"slufst.{name}" for name in HAVE_KERNELS]):
    from slufst._plumbing.source import Source
    from slufst.corpus.corpus_files import parse_corpus
    from slufst.errors import InputError
    from slufst.grammar.lexicon import read_lexicon
    from slufst.lattice.formats.common import Settings
    from slufst.lattice.reading import scan_source
    from slufst.lattice.symbol_tables import SymbolTable

SETTINGS = Settings(given_symbols=SymbolTable({id: f"w{id}" for id in range(1, 100)}))


def lattices(data):
    with contextlib.suppress(InputError):
        for item in scan_source(Source([data[:97], data[97:]] if len(data) > 97 else [data], "input"), SETTINGS):
            if not isinstance(item, InputError):
                assert (item.source < item.target).all() and (np.diff(item.target) >= 0).all()
                assert np.isfinite(item.cost).all() and np.isfinite(item.best_path().cost)
                assert item.times is None or not np.isinf(item.times).any()
                "".join([item.id, *item.words]).encode()


def corpora(data):
    with contextlib.suppress(InputError):
        for utterance in parse_corpus(Source([data], "input")):
            assert not utterance.aligned or all(
                0 <= c.start < c.end <= len(utterance.words) for c in utterance.concepts
            )


def lexicons(data):
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(InputError):
        (path := Path(folder, "city" + (".csv", ".tsv", ".txt")[len(data) % 3])).write_bytes(data)
        assert all(entry.pieces and entry.value for entry in read_lexicon(path, "en").entries)


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("ignore", UserWarning)
    atheris.Setup(
        [sys.argv[0], *sys.argv[2:]], {"lattices": lattices, "corpora": corpora, "lexicons": lexicons}[sys.argv[1]]
    )
    atheris.Fuzz()
