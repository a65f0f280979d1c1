"""Small corpora and lattices, written in a line or two."""

import itertools
from pathlib import Path

from slufst import Utterance
from slufst.corpus.formats.markup import parse_markup
from slufst.lattice.building import build_lattice

ROOT = Path(__file__).parent.parent
CITIES = ["paris", "rome", "oslo", "new york", "lima", "san jose"]


def corpus(*lines, prefix="u"):
    """Lines in markup, `to [paris](goal)`, each perhaps led by its intent and a bar."""
    parts = [line.rpartition("|") for line in lines]
    return [
        Utterance(f"{prefix}{rank}", *parse_markup(text), intent.strip() or None)
        for rank, (intent, _, text) in enumerate(parts)
    ]


def trips():
    """Bookings and weather questions. `origin` and `goal` are cities, though their names do not say so."""
    lines = [f"book | fly from [{a}](origin) to [{b}](goal)" for a, b in itertools.permutations(CITIES, 2)]
    lines += [f"book | i am going to [{city}](goal) on [{day}](day)" for city in CITIES for day in ("monday", "friday")]
    lines += [f"weather | will it rain on [{day}](day)" for day in ("monday", "tuesday", "friday", "sunday")] * 2
    numbers = {"one": 1, "two": 2, "three": 3, "five": 5, "twelve": 12, "twenty two": 22}
    lines += [f"book | i need [{words}](seats: {value}) seats" for words, value in numbers.items()]
    lines += [f"book | we stay [{words}](nights: {value}) nights" for words, value in numbers.items()]
    return corpus(*lines, "weather | is it sunny", "weather | will it snow", "book | i want to fly")


def lattice(arcs, **options):
    """From (source, target, word, acoustic cost) and perhaps a language cost. The highest state is final."""
    source, target, words, *costs = zip(*arcs)
    return build_lattice(words, source, target, range(len(words)), *costs, start=0, finals=[max(target)], **options)


def sausage(text, **options):
    """One slot a word; `rome|home:2` offers two, the second at a cost."""
    slots = [[rival.partition(":") for rival in slot.split("|")] for slot in text.split()]
    arcs = [(i, i + 1, word, float(cost or 0)) for i, slot in enumerate(slots) for word, _, cost in slot]
    return lattice(arcs, **options)


def meaning(result):
    return [(concept.name, concept.value) for concept in result.concepts]


def write_grammar(folder, rules, header="#JSGF V1.0;"):
    path = folder / "toy.gram"
    path.write_text(f"{header}\ngrammar toy;\n{rules}\n", encoding="utf-8")
    return path
