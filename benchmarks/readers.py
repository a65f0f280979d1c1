"""How fast each format is read, and how time and memory grow with the input: `speed.py --only readers`.

Lattice formats hold the ATIS lattices, and confusion-network formats DSTC2's. The yardstick is SLF parsed line by line
in Python. Times are the process's own, the best of three.
"""

import functools
import itertools
import time
import tracemalloc
from dataclasses import replace

import format_writers as writers
import numpy as np

import slufst
from slufst.lattice.building import build_lattice
from slufst.lattice.writing import serialise, write_lattices

LATTICE_WRITERS = {
    "HTK SLF, one stream": lambda lattice, ids: serialise(replace(lattice, times=None), "slf"),
    "OpenFst binary": lambda lattice, ids: serialise(lattice, "fst"),
    "Kaldi binary, compact": writers.kaldi_binary,
    "Kaldi binary, not compact": functools.partial(writers.kaldi_binary, compact=False),
    "Kaldi text": writers.kaldi_text,
    "AT&T text": lambda lattice, ids: f"{lattice.id}\n".encode() + writers.att_text(lattice) + b"\n",
    "PLF": writers.plf,
}
NETWORK_WRITERS = {
    "Kaldi sausages, binary": writers.sausage_binary,
    "Kaldi sausages, text": writers.sausage_text,
    "SRILM mesh": writers.mesh,
    "JSON Lines, confusion": writers.json_confusion,
}


def best_time(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def count_arcs(path):
    return sum(lattice.num_arcs for lattice in slufst.read_lattices(path))


def count_links_in_python(folder):
    links = 0
    for path in sorted(folder.iterdir())[:100]:
        for line in path.read_text().splitlines():
            fields = dict(field.split("=") for field in line.split()) if not line.startswith("#") else {}
            links += "J" in fields and bool(
                [int(fields["S"]), int(fields["E"]), float(fields["a"]), float(fields["p"])]
            )
    return links


def written(lattices, formats, scratch):
    """Each format's name and a file of `lattices` in it."""
    words = sorted({word for lattice in lattices for word in lattice.words})
    (scratch / "words.txt").write_bytes(writers.symbol_table(words))
    ids = {word: id for id, word in enumerate(words)}
    for name, write in formats.items():
        (scratch / "input").write_bytes(b"".join(write(lattice, ids) for lattice in lattices))
        yield name, scratch / "input"


def inputs(data, folder, scratch):
    yield "PocketSphinx SLF, a file each", folder
    lattices = list(itertools.islice(slufst.read_lattices(folder), 200))
    write_lattices(lattices, scratch / "all.far")
    yield "FAR", scratch / "all.far"
    yield from written(lattices, LATTICE_WRITERS, scratch)
    networks = list(itertools.islice(slufst.read_lattices(data / "dstc2/dev.confusion.jsonl.gz"), 2000))
    yield from written(networks, NETWORK_WRITERS, scratch)
    yield "JSON Lines, alternatives", data / "dstc2/dev.nbest.jsonl.gz"
    yield "JSON Lines, words", data / "atis/train.jsonl"
    yield "Plain text", data / "atis/bio/train/seq.in"
    yield "PLF, Fisher (small lattices)", data / "formats/plf/fisher_dev.plf"
    yield "Google JSON", data / "formats/json/google_v1.json"


def repeated(lattice, copies):
    """`copies` of a lattice, end to end."""
    shift = np.repeat(np.arange(copies) * (lattice.num_states - 1), lattice.num_arcs)
    source, target, *rest = (
        np.tile(column, copies)
        for column in (lattice.source, lattice.target, lattice.label, lattice.acoustic, lattice.language)
    )
    return build_lattice(lattice.words, source + shift, target + shift, *rest, start=0, finals=[(target + shift)[-1]])


def report_growth(name, path):
    seconds, arcs = best_time(lambda: count_arcs(path))
    tracemalloc.start()
    count_arcs(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{name:32}{arcs:10,} arcs{1e3 * seconds:8.1f} ms{peak / 1e6:8.1f} MB")


def report(data, lattices, scratch):
    seconds, links = best_time(lambda: count_links_in_python(lattices))
    yardstick = links / seconds
    print(f"{'SLF split in Python':32}{yardstick / 1e6:6.2f} M arcs/s")
    for title, path in inputs(data, lattices, scratch):
        seconds, arcs = best_time(functools.partial(count_arcs, path))
        print(f"{title:32}{arcs / seconds / 1e6:6.2f} M arcs/s{arcs / seconds / yardstick:7.1f}x")
    largest = max(slufst.read_lattices(lattices), key=lambda lattice: lattice.num_arcs)
    formats = {name: LATTICE_WRITERS[name] for name in ("HTK SLF, one stream", "Kaldi binary, compact", "Kaldi text")}
    for copies in (1, 10):
        for title, path in written([replace(repeated(largest, copies), id="large")], formats, scratch):
            report_growth(title, path)
    for words in (10_000, 100_000):
        (scratch / "text").write_text(" ".join(f"w{index % 5000}" for index in range(words)))
        report_growth("Plain text", scratch / "text")
