"""Food orders that people wrote: the share whose whole tree is right, from a grammar and from a corpus.

python benchmarks/orders.py DATA [--errors]

DATA holds orders/{pizza,burrito}/dev.jsonl and their lexicons/. Every third order is held out: the grammars were
written without it, and the corpus models are trained on the rest.
"""

import argparse
import time
from pathlib import Path

import slufst
from slufst.evaluation.scoring import describe_all


def report(title, model, lines, show_errors):
    model.warm_up()
    began = time.process_time()
    results = [model.decode(line.words) for line in lines]
    milliseconds = 1000 * (time.process_time() - began) / len(lines)
    score = slufst.score(lines, results)
    print(f"{title:28} {score.tree_accuracy:5.1f}% of {len(lines)}   CER {score.cer:4.1f}   {milliseconds:.2f} ms each")
    for pair in score.pairs if show_errors else ():
        if not pair.is_right:
            trees = [describe_all(side.concepts) for side in (pair.reference, pair.hypothesis)]
            print(" ".join(pair.reference.words), *trees, sep="\n    ")


def main(folder, show_errors):
    for menu in ("pizza", "burrito"):
        lexicons = sorted((folder / menu / "lexicons").iterdir())
        lines = slufst.read_corpus(folder / menu / "dev.jsonl")
        seen, held_out = [line for rank, line in enumerate(lines, 1) if rank % 3], lines[2::3]
        model = slufst.train(grammars=[Path(__file__).with_name(f"{menu}.gram")], lexicons=lexicons)
        report(f"{menu}, grammar, seen", model, seen, show_errors)
        report(f"{menu}, grammar, held out", model, held_out, False)
        report(f"{menu}, grammar, all", model, lines, False)
        report(f"{menu}, corpus, held out", slufst.train(seen, lexicons=lexicons), held_out, False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the seen orders that the grammars get wrong")
    arguments = parser.parse_args()
    main(arguments.data / "orders", arguments.errors)
