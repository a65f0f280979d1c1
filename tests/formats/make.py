"""Saves a small model of each kind, and records what each answers: `python -m tests.formats.make FOLDER`.

Run it once for each format version, with the code that first writes it. A model that FOLDER already has is kept.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

import slufst
from slufst.frames import train_frames
from slufst.taggers.neural import RECIPES
from tests import toys
from tests.formats.answers import answers
from tests.units.voices import card_game, say

GRAMMAR = """
public <intent:book> = fly from <origin> to <goal> [on <day>];
public <origin> = rome | oslo;
public <goal> = rome | oslo;
public <day> = monday | <slufst.ordinal>;
"""
# Between them, these corpora have each kind of token that normalisation rewrites.
FIGURES = [
    *(f"pay | i'd pay [{sum}](price) at [{shop}](shop)" for sum, shop in zip(
        ("$200", "£5", "€3.50", "$2k", "1,000", "50%", "$1"),
        ("McDonald's", "B&Q", "7-Eleven", "Café Nero", "O’Neill's", "J.D.", "B6"),
    )),
    *(f"meet | let's meet at [{time}](time) on [{date}](date)" for time, date in zip(
        ("20:30", "942pm", "9 o'clock", "7:05am", "noon"), ("3/4", "2021-06-01", "the 1st", "May 22nd", "1/2/20"),
    )),
    *(f"book | um we need [{words}](rooms: {value}) rooms" for words, value in (
        ("2", 2), ("twenty-one", 21), ("three", 3), ("12", 12), ("a couple of", 2), ("40", 40),
    )),
    *(f"book | in [{city}](city: {city.upper()}) please" for city in ("paris", "rome", "oslo", "lima", "bern")),
]  # fmt: skip
FRENCH = [
    *(f"payer | jusqu'à [{sum}](prix) pour [{what}](objet)" for sum, what in zip(
        ("110€", "1,5 €", "100-150 euros", "quatre-vingts euros"), ("l'hôtel", "un œuf", "l’entrée", "aujourd'hui"),
    )),
    *(f"venir | euh j'arrive à [{time}](heure)" for time in ("20h30", "8h", "midi", "9:15")),
]  # fmt: skip
GERMAN = [
    *(f"heizen | stell [{room}](raum) auf [{level}](grad) Grad" for room, level in zip(
        ("die Küche", "das Büro", "den Flur", "das Gäste-WC"), ("21", "19,5", "einundzwanzig", "18"),
    )),
    *(f"fahren | ähm fahr um [{time}](zeit) zur [{street}](ziel) für [{sum}](preis)" for time, street, sum in zip(
        ("20:30", "7 Uhr", "halb acht"), ("Hauptstraße 5", "3. Allee", "Königsstraße"), ("5€", "1.000 €", "50%"),
    )),
]  # fmt: skip


def heard(lines, rival="home:1"):
    """For each line, a lattice in which every word has a rival."""
    return [toys.sausage(" ".join(f"{word}|{rival}" for word in line.words), id=line.id) for line in lines]


def grammar(scratch):
    return slufst.train(grammars=toys.write_grammar(scratch, GRAMMAR)).with_entries("goal", ["lima"])


def sets(_):
    unaligned = [
        replace(line, concepts=tuple(slufst.Concept(*each[:2]) for each in line.concepts)) for line in toys.trips()
    ]
    return slufst.train(unaligned)


def tuned(scratch):
    """Some of its dev labels are wrong and its recogniser favours "oslo", so that tuning has something to learn."""
    rules = toys.write_grammar(scratch, "public <meal> = (vegan {V} | kosher {K}) meal;")
    dev = toys.corpus(*(f"book | fly from [{a}](goal) to [rome](origin)" for a in toys.CITIES), prefix="d")
    dev += [replace(line, id=f"again-{line.id}") for line in toys.trips()]
    lattices = heard([*toys.trips(), *dev], "oslo:-1")
    return slufst.train(toys.trips(), dev=dev, lattices=lattices, grammars=rules).with_entries("goal", [("bodo", "B")])


def frames(scratch):
    random, commands = np.random.default_rng(0), []
    for number, line in enumerate(card_game() * 2):
        soundfile.write(scratch / f"{number}.wav", say(line["words"], random), 8000)
        commands.append(
            {"audio": str(scratch / f"{number}.wav"), "intent": line["intent"], "concepts": line["concepts"]}
        )
    return train_frames(commands)


RECIPE = replace(RECIPES["rnn"], embedding=8, hidden=8, characters=4)
MAKERS = {
    "grammar": grammar,
    "crf": lambda _: slufst.train(toys.trips(), lattices=heard(toys.trips())),
    "tuned": tuned,
    "sets": sets,
    "neural": lambda _: slufst.train(toys.trips(), tagger=RECIPE),
    "figures": lambda _: slufst.train(toys.corpus(*FIGURES * 2)),
    "french": lambda _: slufst.train(toys.corpus(*FRENCH * 2), language="fr"),
    "german": lambda _: slufst.train(toys.corpus(*GERMAN * 2), language="de"),
    "frames": frames,
    "word-frames": lambda _: train_frames(toys.corpus(*FIGURES)),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, maker in MAKERS.items():
        if not (path := folder / f"{name}.slufst").exists():
            with tempfile.TemporaryDirectory() as scratch:
                maker(Path(scratch)).save(path)
        lines = (json.dumps(line, ensure_ascii=False) + "\n" for line in answers(path))
        path.with_suffix(".jsonl").write_text("".join(lines), encoding="utf-8")
