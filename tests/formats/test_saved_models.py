"""A model saved in any format version still opens, and understands what it did."""

from pathlib import Path

import numpy as np
import pytest

import slufst
from slufst._plumbing.hashing import mix, text_key
from slufst.frames import load_frames
from slufst.storage.archive import FORMAT_VERSION
from slufst.taggers.features import hash_words
from tests import toys
from tests.units.voices import card_game, meaning, say

FOLDERS = [Path(__file__).parent / str(version) for version in range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("kind", ["grammar", "crf", "sets", "neural"])
def test_models_of_words(folder, kind):
    if kind == "neural":
        pytest.importorskip("torch")
    model = slufst.load(folder / f"{kind}.slufst")
    for utterance in ("fly from rome to lima", toys.sausage("fly from home|rome:1 to lima")):
        result = model.decode(utterance)
        assert toys.meaning(result) == [("origin", "rome"), ("goal", "lima")]
        assert result.intent == "book" and result.intents["book"] > 0.8


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_model_of_recordings(folder):
    model, line = load_frames(folder / "frames.slufst"), card_game()[1]
    assert meaning(model.decode((say(line["words"], np.random.default_rng(1)), 8000)).to_json()) == meaning(line)


def test_the_hashes_that_saved_weights_are_filed_under():
    assert (mix(1, 2), text_key("city"), hash_words(["évian"])[0, 0]) == (
        8166562320777305689,
        760939061,
        414230734963019539,
    )
