"""The experiment of Servan et al. on the ATIS test lattices: the tables and figures of docs/evaluation.md.

python benchmarks/comparison.py DATA [-m MODEL]

DATA holds atis/{train,dev,test}.jsonl and their lattices in atis/{train,dev,test}.tar.xz. Without a model, the default
one is trained first. The figures are rewritten in docs/figures/, and the tables printed as Markdown.
"""

import argparse
import tempfile
import time
from pathlib import Path

from corpora import unpack

import slufst
from slufst.evaluation import figures, tables

FIGURES = Path(__file__).parents[1] / "docs" / "figures"


def markdown(table):
    rules = ["---" if column < table.text_columns else "---:" for column in range(len(table.headings))]
    rows = [f"| {' | '.join(cells)} |".replace("*", "\\*") for cells in (table.headings, rules, *table.rows)]
    return "\n".join([table.title, "", *rows, "", *table.notes, ""])


def absent_share(lattices, reference):
    """The share of the reference's concepts with a word that is on no arc of their lattice."""
    heard = {lattice.id: set(lattice.words) for lattice in slufst.read_lattices(lattices)}
    lines = slufst.read_corpus(reference)
    found = [heard[line.id].issuperset(line.words[each.start : each.end]) for line in lines for each in line.concepts]
    return 1 - sum(found) / len(found)


def main(folder, path, scratch):
    if path:
        model = slufst.load(path)
    else:
        lattices = [unpack(folder, split, scratch) for split in ("train", "dev")]
        model = slufst.train(folder / "train.jsonl", dev=folder / "dev.jsonl", lattices=lattices)
    test = unpack(folder, "test", scratch)
    began = time.process_time()
    found = slufst.compare(test, folder / "test.jsonl", model, lm_from_reference=True)
    FIGURES.mkdir(exist_ok=True)
    (FIGURES / "atis-cer-wer.svg").write_text(figures.cer_against_wer(found), encoding="utf-8")
    (FIGURES / "atis-oracle-cer.svg").write_text(figures.oracle_against_size(found), encoding="utf-8")
    print(markdown(tables.modes(found)), markdown(tables.oracle_lists(found)), sep="\n")
    mended = sum(change.errors_saved > 0 for change in found.changes)
    print(f"The lattice mended {mended} utterances and broke {len(found.changes) - mended}.")
    print(
        f"{absent_share(test, folder / 'test.jsonl'):.1%} of the concepts have a word that is nowhere in their lattice."
    )
    print(f"{time.process_time() - began:.0f} s of CPU time, reading and figures included.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("-m", "--model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.data / "atis", options.model, Path(scratch))
