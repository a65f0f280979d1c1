"""Whether JSGF files accept the same sentences here as the .fsg files that PocketSphinx compiled from them.

python benchmarks/jsgf.py DATA
"""

import sys
from pathlib import Path

import pynini

from slufst.grammar.compiled import compile_grammar
from slufst.grammar.phrase_classes import fst_from_acceptor
from slufst.languages.normalise import NUMERAL_BREAK
from slufst.values.symbols import Symbols


def read_fsg(path, words):
    """The rule's name, and its sentences as an unweighted acceptor."""
    fst, name = pynini.Fst(), None
    for keyword, *fields in filter(None, map(str.split, path.read_text().splitlines())):
        if keyword == "FSG_BEGIN":
            name = fields[0].strip("<>").rpartition(".")[2]
        elif keyword == "NUM_STATES":
            fst.add_states(int(fields[0]))
        elif keyword == "START_STATE":
            fst.set_start(int(fields[0]))
        elif keyword == "FINAL_STATE":
            fst.set_final(int(fields[0]))
        elif keyword == "TRANSITION":
            label = words.add(" ".join(fields[3:]).lower())
            fst.add_arc(int(fields[0]), pynini.Arc(label, label, 0, int(fields[1])))
    return name, fst.optimize()


def main(folder):
    for path in sorted(folder.rglob("*.fsg")):
        words = Symbols()
        name, theirs = read_fsg(path, words)
        grammar = compile_grammar(path.with_name(path.name.partition(".")[0] + ".gram"))
        exact = {definition.name: phrases for definition, phrases in grammar.exact.items()}
        # A file that names no rule of its grammar stands for all of them.
        ours = pynini.union(*(fst_from_acceptor(exact[rule], words) for rule in ([name] if name in exact else exact)))
        mark = [(words.add(NUMERAL_BREAK), 0)]
        ours = pynini.arcmap(ours.relabel_pairs(ipairs=mark, opairs=mark), map_type="rmweight").optimize()
        missing, extra = (pynini.difference(*pair).connect().num_states() for pair in ((theirs, ours), (ours, theirs)))
        print(f"{path.name:32}", "LACKS some" if missing else "accepts more" if extra else "same")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "jsgf")
