"""Saves one small model of each kind in the current format: `python -m tests.formats.make`.

Run it when FORMAT_VERSION rises. The files of earlier versions stay as they are.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

import slufst
from slufst.frames import train_frames
from slufst.storage.archive import FORMAT_VERSION
from slufst.taggers.neural import RECIPES
from tests import toys
from tests.units.voices import card_game, say

GRAMMAR = """
public <intent:book> = fly from <origin> to <goal> [on <day>];
public <origin> = rome | oslo;
public <goal> = rome | oslo;
public <day> = monday | <slufst.ordinal>;
"""


def models(scratch):
    trips = toys.trips()
    heard = [toys.sausage(" ".join(f"{word}|home:1" for word in line.words), id=line.id) for line in trips]
    unaligned = [replace(line, concepts=tuple(slufst.Concept(*each[:2]) for each in line.concepts)) for line in trips]
    yield "grammar", slufst.train(grammars=toys.write_grammar(scratch, GRAMMAR)).with_entries("goal", ["lima"])
    yield "crf", slufst.train(trips, lattices=heard)
    yield "sets", slufst.train(unaligned)
    yield "neural", slufst.train(trips, tagger=replace(RECIPES["rnn"], embedding=8, hidden=8, characters=4))
    random, commands = np.random.default_rng(0), []
    for number, line in enumerate(card_game() * 2):
        soundfile.write(scratch / f"{number}.wav", say(line["words"], random), 8000)
        commands.append(
            {"audio": str(scratch / f"{number}.wav"), "intent": line["intent"], "concepts": line["concepts"]}
        )
    yield "frames", train_frames(commands)


if __name__ == "__main__":
    folder = Path(__file__).parent / str(FORMAT_VERSION)
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name, model in models(Path(scratch)):
            model.save(folder / f"{name}.slufst")
