"""Coffee orders by real speakers in kitchen noise, decoded with a grammar and no training data.

python benchmarks/coffee.py DATA [--errors]

DATA holds coffee/coffee.gram, coffee/dev.jsonl and the lattices in coffee/dev.tar.xz.
"""

import argparse
import tarfile
import tempfile
from pathlib import Path

import slufst


def slots(concepts):
    return sorted((concept.name, concept.value) for concept in concepts)


def main(folder, show):
    model = slufst.train(grammars=[folder / "coffee.gram"])
    wanted = {line.id: slots(line.concepts) for line in slufst.read_corpus(folder / "dev.jsonl")}
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(folder / "dev.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
        lattices = list(slufst.read_lattices(Path(scratch) / "dev"))
    for mode in ("sequential", "integrated"):
        results = [model.decode(lattice, mode=mode) for lattice in lattices]
        wrong = [result for result in results if slots(result.concepts) != wanted[result.id]]
        print(f"{mode:10}  every slot right in {1 - len(wrong) / len(results):.1%} of {len(results)} orders")
    for result in wrong if show else ():
        found = set(slots(result.concepts))
        print(
            " ".join(result.words),
            "\n    missed",
            set(wanted[result.id]) - found,
            "extra",
            found - set(wanted[result.id]),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the orders that integrated decoding got wrong")
    arguments = parser.parse_args()
    main(arguments.data / "coffee", arguments.errors)
