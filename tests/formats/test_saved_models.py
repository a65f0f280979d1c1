"""A model saved in any format version opens whole: it gives the lists and scores that its own release gave."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import slufst
from slufst._plumbing.hashing import mix, text_key
from slufst.errors import ModelError
from slufst.frames import load_frames
from slufst.storage import upgrades
from slufst.taggers.features import hash_words
from tests.formats.answers import answers

FOLDER = Path(__file__).parent
MODELS = sorted(FOLDER.glob("*/*.slufst"))
TOLERANCE = 2e-3  # sums of 32-bit floats differ a little between processors


def short_name(path):
    return f"{path.parent.name}-{path.stem}"


def leaves(tree, place=""):
    """Each number and string of a JSON tree, by where it stands."""
    if not isinstance(tree, dict | list):
        return {place: tree}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {key: leaf for name, branch in branches for key, leaf in leaves(branch, f"{place}/{name}").items()}


def recorded(path):
    lines = path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    return pytest.approx(leaves(list(map(json.loads, lines))), abs=TOLERANCE)


def load(path):
    if path.stem == "neural":
        pytest.importorskip("torch")
    return load_frames(path) if path.stem.endswith("frames") else slufst.load(path)


def edited(path, folder, dotted, change):
    """A copy of a model file in which `change(owner, name, arrays)` has been made to the field `dotted`."""
    with np.load(path) as members:
        manifest = json.loads(members["manifest.json"])
        arrays = {int(name): members[name] for name in members if name.isdigit()}
    *parents, name = (int(key) if key.isdigit() else key for key in f"model.{dotted}".split("."))
    owner = manifest
    for parent in parents:
        owner = owner[parent]
    change(owner, name, arrays)
    with (folder / path.name).open("wb") as file:
        np.savez(file, **{str(key): array for key, array in arrays.items()})
    with zipfile.ZipFile(folder / path.name, "a") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
    return folder / path.name


@pytest.mark.parametrize("path", MODELS, ids=short_name)
def test_a_saved_model_answers_as_it_did(path):
    load(path)
    assert leaves(answers(path)) == recorded(path)


@pytest.mark.parametrize("path", MODELS, ids=short_name)
def test_it_loses_nothing_when_saved_in_the_current_format(path, tmp_path):
    load(path).save(copy := tmp_path / path.name)
    assert json.loads(np.load(copy)["manifest.json"])["format"] == upgrades.FORMAT_VERSION
    assert leaves(answers(copy)) == recorded(path)


def shuffled(field=None):
    def change(owner, name, arrays):
        values = arrays[owner[name]][field] if field else arrays[owner[name]]
        np.random.default_rng(0).shuffle(values)

    return change


def scaled(field=None):
    def change(owner, name, arrays):
        values = arrays[owner[name]][field] if field else arrays[owner[name]]
        values *= 0.9

    return change


def replaced(value):
    return lambda owner, name, _: owner.__setitem__(name, value)


DAMAGE = [
    ("grammar", "hmm.tokens.automaton.arcs", scaled("cost")),
    ("grammar", "hmm.tokens.automaton.states", scaled("fallback_cost")),
    ("grammar", "word_lm.tokens.automaton.arcs", scaled("cost")),
    ("grammar", "concepts.phrases.arcs", scaled("cost")),
    ("grammar", "values.grammars", replaced({})),
    ("grammar", "rescorer", shuffled()),
    ("crf", "crf.keys", shuffled()),
    ("crf", "crf.weights", scaled()),
    ("crf", "crf.transitions", shuffled()),
    ("crf", "intents.chain.keys", shuffled()),
    ("crf", "intents.chain.weights", scaled()),
    ("crf", "rescorer", shuffled()),
    ("crf", "values.learned", replaced({})),
    ("crf", "values.learned.seats.rewrite", replaced(None)),
    ("tuned", "weights.integrated.hmm", replaced(0.123)),
    ("tuned", "weights.sequential.tagger", replaced(0.123)),
    ("tuned", "rescorer", shuffled()),
    ("tuned", "calibrations", replaced({})),
    ("tuned", "values.lists", replaced({})),
    ("sets", "sets.weights", shuffled()),
    ("neural", "neural.vocabulary", lambda owner, name, _: owner[name].reverse()),
    ("neural", "neural.weights", lambda owner, name, arrays: [arrays[key].fill(0) for key in owner[name].values()]),
    ("neural", "neural_shares.integrated", replaced(0.123)),
    *((name, "language", replaced(other)) for name, other in (("figures", "de"), ("french", "en"), ("german", "en"))),
    ("frames", "units.codebooks.1.means", scaled()),
    ("frames", "phrases.ratios", shuffled()),
    ("frames", "phrases.order", shuffled()),
    ("frames", "weights.symbols", scaled()),
    ("frames", "factors", replaced([])),
    ("frames", "gate.bar", replaced(0.1)),
    ("word-frames", "weights.bias", scaled()),
]


@pytest.mark.parametrize(("model", "dotted", "change"), DAMAGE, ids=[f"{each[0]}-{each[1]}" for each in DAMAGE])
def test_damage_to_any_learned_part_shows_in_the_answers(model, dotted, change, tmp_path):
    path = FOLDER / "1" / f"{model}.slufst"
    load(damaged := edited(path, tmp_path, dotted, change))
    assert leaves(answers(damaged)) != recorded(path)


@pytest.mark.parametrize("dotted", ["crf", "intents", "rescorer", "calibrations", "crf.settled", "values.lists"])
def test_a_file_that_lacks_a_field_is_refused(dotted, tmp_path):
    path = edited(FOLDER / "1" / "crf.slufst", tmp_path, dotted, lambda owner, name, _: owner.pop(name))
    with pytest.raises(ModelError, match=f"the field '{dotted.rpartition('.')[2]}' is missing"):
        slufst.load(path)


def test_each_upgrade_from_the_version_of_the_file_runs_once_and_in_order(monkeypatch):
    assert sorted(upgrades._STEPS) == list(range(1, upgrades.FORMAT_VERSION))
    steps = {version: lambda saved, version=version: saved.fields["ran"].append(version) for version in (1, 2, 3)}
    monkeypatch.setattr(upgrades, "_STEPS", steps)
    monkeypatch.setattr(upgrades, "FORMAT_VERSION", 4)
    upgrades.upgrade(saved := upgrades.Saved(2, "Model", {"ran": []}, {}))
    assert saved.fields["ran"] == [2, 3]


def test_the_hashes_that_saved_weights_are_filed_under():
    assert (mix(1, 2), text_key("city"), hash_words(["évian"])[0, 0]) == (
        8166562320777305689,
        760939061,
        414230734963019539,
    )
