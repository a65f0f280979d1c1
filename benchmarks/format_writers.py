"""Writers for the formats that slufst only reads, so that tests and benchmarks can make files of any size.

Each takes a `Lattice` and gives the bytes of one entry. Word ids are indices into `lattice.words`, unless `ids` maps
words to others. The confusion-network writers need a lattice whose arcs all join neighbouring states.
"""

import json
import math
import struct
from collections import defaultdict

KALDI_SCALE = 0.1
FRAMES_PER_WORD = 20


def symbol_table(words):
    return "".join(f"{word or '<eps>'} {id}\n" for id, word in enumerate(words)).encode()


def arcs_by_state(lattice, ids=None):
    """For each state, its arcs as (target, word, word id, acoustic cost, language cost)."""
    arcs = [[] for _ in range(lattice.num_states)]
    columns = (lattice.source, lattice.target, lattice.label, lattice.acoustic, lattice.language)
    for source, target, label, acoustic, language in zip(*(column.tolist() for column in columns)):
        word = lattice.words[label]
        arcs[source].append((target, word, ids[word] if ids else label, acoustic, language))
    return arcs


def kaldi_binary(lattice, ids=None, compact=True, real="f"):
    arc_type = ("compactlattice{}4" if compact else "lattice{}").format(struct.calcsize(real)).encode()
    parts = [lattice.id.encode(), b" ", struct.pack("<ii6si", 2125659606, 6, b"vector", len(arc_type)), arc_type]
    parts.append(struct.pack("<iiQqqq", 2, 0, 0, 0, lattice.num_states, 0))

    def weight(graph, acoustic, frames):
        string = struct.pack(f"<i{frames}i", frames, *[7] * frames) if compact else b""
        return struct.pack(f"<2{real}", graph, acoustic) + string

    for arcs in arcs_by_state(lattice, ids):
        parts += [weight(math.inf, math.inf, 0) if arcs else weight(0, 0, 0), struct.pack("<q", len(arcs))]
        for target, _, id, acoustic, language in arcs:
            labels = struct.pack("<ii", id if compact else 7, id)
            parts += [labels, weight(language, acoustic / KALDI_SCALE, FRAMES_PER_WORD), struct.pack("<i", target)]
    return b"".join(parts)


def kaldi_text(lattice, ids=None, compact=True):
    column, string = ("", "," + "_".join("7" * FRAMES_PER_WORD)) if compact else ("7\t", "")
    lines = [
        f"{source}\t{target}\t{column}{id}\t{language:.7g},{acoustic / KALDI_SCALE:.7g}{string}"
        for source, arcs in enumerate(arcs_by_state(lattice, ids))
        for target, _, id, acoustic, language in arcs
    ]
    return "\n".join([f"{lattice.id} ", *lines, str(lattice.num_states - 1), "", ""]).encode()


def att_text(lattice, ids=None, acceptor=False):
    lines = [
        f"{source}\t{target}\t" + f"{word or '<eps>'}\t" * (1 if acceptor else 2) + f"{acoustic + language:.6f}"
        for source, arcs in enumerate(arcs_by_state(lattice))
        for target, word, _, acoustic, language in arcs
    ]
    return "\n".join([*lines, str(lattice.num_states - 1), ""]).encode()


def plf(lattice, ids=None):
    """Scores are logs, which a reader can only tell if one is negative."""
    nodes = [
        "".join(f"({word or '*EPS*'!r}, {-first - second:.6f}, {to - source})," for to, word, _, first, second in arcs)
        for source, arcs in enumerate(arcs_by_state(lattice)[:-1])
    ]
    return ("(" + "".join(f"({node})," for node in nodes) + ")\n").encode()


def slots(lattice, ids=None):
    """For each slot, the probability of each (word, word id)."""
    for arcs in arcs_by_state(lattice, ids)[:-1]:
        slot = defaultdict(float)
        for _, word, id, acoustic, language in arcs:
            slot[word, id] += math.exp(-acoustic - language)
        yield slot


def mesh(lattice, ids=None):
    lines = [
        f"align {index} " + " ".join(f"{word or '*DELETE*'} {share:.7g}" for (word, _), share in slot.items())
        for index, slot in enumerate(slots(lattice))
    ]
    return "\n".join([f"name {lattice.id}", f"numaligns {len(lines)}", "posterior 1", *lines, ""]).encode()


def sausage_text(lattice, ids=None):
    choices = (" ".join(f"{id} {share:.7g}" for (_, id), share in slot.items()) for slot in slots(lattice, ids))
    return (lattice.id + "".join(f" [ {slot} ]" for slot in choices) + " \n").encode()


def sausage_binary(lattice, ids=None):
    parts = [lattice.id.encode(), b" \0B", struct.pack("<bi", 4, lattice.num_states - 1)]
    for slot in slots(lattice, ids):
        parts.append(struct.pack("<bi", 4, len(slot)))
        parts += [struct.pack("<bibf", 4, id, 4, share) for (_, id), share in slot.items()]
    return b"".join(parts)


def json_confusion(lattice, ids=None):
    confusion = [{word: share for (word, _), share in slot.items()} for slot in slots(lattice)]
    return (json.dumps({"id": lattice.id, "confusion": confusion}) + "\n").encode()
