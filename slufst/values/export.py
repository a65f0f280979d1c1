"""A concept's value transducer as one `pynini.Fst`."""

from collections.abc import Mapping, Sequence
from typing import Any

from slufst.errors import require
from slufst.values.rewrite import Learned
from slufst.values.symbols import Symbols, tag
from slufst.values.table import ValueTable
from slufst.values.transducer import Transducer

_OUTRANKED = 100.0  # what a source pays for each one that comes before it
_UNMATCHED = 5.0  # for a word that an induced built-in passes over


def value_transducer(
    lists: Sequence[ValueTable],
    grammars: Sequence[Transducer],
    learned: Learned | None,
    builtins: Mapping[str, Transducer],
) -> Any:
    """The union of a concept's sources, from words to output symbols. The shortest path follows their precedence.

    It leaves out what is not finite-state over a known vocabulary: nearest paths, and unknown words as their own value.
    """
    pynini = require("pynini")
    words, outputs = Symbols(), Symbols()
    ranks = [table.to_transducer().to_fst(words, outputs) for table in lists]
    if grammars:
        ranks.append(pynini.union(*(grammar.to_fst(words, outputs) for grammar in grammars)))
    if learned:
        ranks.append(learned.table.to_transducer().to_fst(words, outputs))
        if rewrite := learned.rewrite:
            known = sorted({word for phrase in learned.table.phrases for word in phrase.split()})
            copies = [(0, word, tag(word) * (rewrite.style != "drop"), _UNMATCHED, 1) for word in known]
            others = Transducer.from_arcs(copies, final=1).to_fst(words, outputs)
            match = builtins[rewrite.builtin].to_fst(words, outputs) + pynini.accep("", _UNMATCHED - 1)
            ranks.append((match | others).plus)
    fst = pynini.union(*(pynini.accep("", rank * _OUTRANKED) + part for rank, part in enumerate(ranks))).optimize()
    return fst.set_input_symbols(_table(words)).set_output_symbols(_table(outputs))


def _table(symbols: Symbols) -> Any:
    table = require("pynini").SymbolTable()
    for number, name in enumerate(symbols.names):
        table.add_symbol(name or "<eps>", number)
    return table
