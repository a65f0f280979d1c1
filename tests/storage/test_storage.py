"""Model files: what goes in comes out, and a damaged one is refused before any kernel can read it."""

import io
import json
import random
import re
import zipfile

import numpy as np
import pytest

import slufst
from slufst.errors import InputError, ModelError
from slufst.storage import archive
from tests import toys

MANIFEST = "manifest.json"
HEARD = toys.sausage("fly from rome|home to oslo|also vegan meal forty|four seats", has_lm=False)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A model that has every part but a neural tagger."""
    grammar = toys.write_grammar(tmp_path_factory.mktemp("storage"), "public <meal> = (vegan {V} | kosher {K}) meal;")
    return slufst.train(toys.trips(), dev=toys.trips()[::9], grammars=grammar).with_entries("goal", [("bodo", "BOO")])


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("storage") / "good.slufst"
    model.save(path)
    return path.read_bytes()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bad.slufst"


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def assert_refused(path, cause=""):
    with pytest.raises(ModelError, match=rf"^{re.escape(str(path))}: .*{cause}") as error:
        slufst.load(path)
    assert "\n" not in str(error.value)


def test_a_loaded_model_decodes_and_saves_as_the_original(model, saved, path):
    path.write_bytes(saved)
    loaded = slufst.load(path)
    for mode in ("integrated", "sequential"):
        assert loaded.decode(HEARD, mode=mode, nbest=5, values=2) == model.decode(HEARD, mode=mode, nbest=5, values=2)
    loaded.save(path)
    assert path.read_bytes() == saved


def test_a_failed_save_leaves_the_old_file_and_no_other(model, saved, path, monkeypatch):
    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    path.write_bytes(saved)
    monkeypatch.setattr(np.lib.format, "write_array", disk_full)
    with pytest.raises(InputError, match="No space left"):
        model.save(path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], saved)


def test_a_missing_file_or_a_folder_is_named(path):
    assert_refused(path, "no such model")
    assert_refused(path.parent)


@pytest.mark.parametrize("share", [0, 0.001, 0.3, 0.9, 0.9999])
def test_a_truncated_file_is_refused(saved, path, share):
    path.write_bytes(saved[: int(share * len(saved))])
    assert_refused(path, "damaged")


def test_a_flipped_bit_is_refused_or_harmless(model, saved, path):
    noise, expected, directory = random.Random(0), model.decode(HEARD), saved.index(b"PK\x01\x02")
    for position in noise.sample(range(directory), 25) + noise.sample(range(directory, len(saved)), 35):
        path.write_bytes(saved[:position] + bytes([saved[position] ^ 1 << noise.randrange(8)]) + saved[position + 1 :])
        try:
            assert slufst.load(path).decode(HEARD) == expected
        except ModelError:
            assert_refused(path)


@pytest.mark.parametrize("manifest", [None, "", "[]", "{}", '{"format": "1"}', "[" * 100_000])
def test_another_kind_of_zip_is_refused(path, manifest):
    write(path, {"readme.txt": "hello"} if manifest is None else {MANIFEST: manifest})
    assert_refused(path, "not a slufst model")


def test_a_newer_format_names_both_versions(saved, path):
    members = members_of(saved)
    write(path, members | {MANIFEST: json.dumps(json.loads(members[MANIFEST]) | {"format": 99})})
    assert_refused(path, f"99.*{archive.FORMAT_VERSION}.*upgrade")


def test_another_kind_of_model_is_named(model, path):
    archive.save(model.concepts, path)
    assert_refused(path, "ConceptUnion")


def test_an_array_of_objects_is_not_unpickled(saved, path):
    write(path, members_of(saved) | {"0.npy": array_bytes(np.array([{"any": "object"}]))})
    assert_refused(path, "pickle")


def array_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def place(manifest, dotted):
    """The object of the manifest that holds the field `dotted`, and the field's name."""
    *parents, name = dotted.split(".")
    owner = manifest["model"]
    for parent in parents:
        owner = owner[parent]
    return owner, name


def filled(value, field=None):
    def change(array):
        (array[field] if field else array)[...] = value
        return array

    return change


ANY_ARRAY = {
    "emptied": lambda array: array[:0],
    "reshaped": lambda array: array[None],
    "text": lambda a: np.full(a.shape, "x"),
}
SHORT = {"shortened": lambda array: array[:-1]}
INDICES = {"high": filled(30_000), "negative": filled(-2), "real": lambda array: array.astype(float)}
REALS = {"nan": filled(np.nan), "infinite": filled(np.inf)}
STATES = {
    **{f"{field}-high": filled(1 << 20, field) for field in ("first", "stop", "backoff")},
    **{f"{field}-nan": filled(np.nan, field) for field in ("backoff_cost", "final")},
    "final-minus-infinity": filled(-np.inf, "final"),
}
ARCS = {"target": filled(1 << 20, "target"), "label": filled(1 << 20, "label"), "nan": filled(np.nan, "cost")}
# An n-gram model must take every word and be able to end after it, or a search could find no path.
NGRAM_STATES = {"no-end": filled(np.inf, "final"), "no-back-off": filled(np.inf, "backoff_cost")}
NGRAM_ARCS = {"no-unknown": filled(0, "label"), "infinite": filled(np.inf, "cost")}
CHAIN = {"keys": {}, "offsets": INDICES, "columns": INDICES, "parts": INDICES, "weights": REALS, "transitions": REALS}
DAMAGED_ARRAYS = {
    "concepts.phrases.states": STATES,
    "concepts.phrases.arcs": ARCS | SHORT,
    "concepts.classes": {field: filled(1 << 20, field) for field in ("start", "concept", "column")},
    **{f"{ngram}.tokens.automaton.states": STATES | NGRAM_STATES for ngram in ("hmm", "word_lm")},
    **{f"{ngram}.tokens.automaton.arcs": ARCS | NGRAM_ARCS | SHORT for ngram in ("hmm", "word_lm")},
    **{f"{chain}.{name}": changes | SHORT for chain in ("crf", "intents.chain") for name, changes in CHAIN.items()},
    "rescorer": REALS | SHORT,
}


def is_loaded(path):
    try:
        slufst.load(path)
    except ModelError:
        return False
    return True


@pytest.mark.parametrize("dotted", DAMAGED_ARRAYS)
def test_an_array_that_a_kernel_could_not_trust_is_refused(saved, path, dotted):
    members, accepted = members_of(saved), []
    owner, name = place(json.loads(members[MANIFEST]), dotted)
    member = f"{owner[name]}.npy"
    for damage, change in (ANY_ARRAY | DAMAGED_ARRAYS[dotted]).items():
        write(path, members | {member: array_bytes(change(np.load(io.BytesIO(members[member]))))})
        accepted += [damage] * is_loaded(path)
    assert accepted == []


@pytest.mark.parametrize(
    ("dotted", "value"),
    [
        ("weights.integrated.hmm", float("nan")),
        ("weights.sequential.acoustic", float("inf")),
        ("weights", {}),
        ("calibrations.text.concept.slope", float("nan")),
        ("hmm.members", {"rome": ["to", float("nan")]}),
        ("hmm.tokens.start", 1 << 20),
        ("hmm.tokens.start", float("inf")),
        ("word_lm.tokens.words", []),
        ("concepts.names", ["only"]),
        ("concepts.columns", 0),
        ("concepts.list_columns", [1 << 70] * 6),
        ("intents.names", ["only"]),
        ("categories", {"town": ["nowhere"]}),
        ("hmm", None),
    ],
)
def test_a_senseless_field_of_the_manifest_is_refused(saved, path, dotted, value):
    members = members_of(saved)
    manifest = json.loads(members[MANIFEST])
    owner, name = place(manifest, dotted)
    owner[name] = value
    write(path, members | {MANIFEST: json.dumps(manifest)})
    assert_refused(path, "damaged")


def test_a_crf_for_other_concepts_is_refused(saved, path):
    members = members_of(saved)
    manifest = json.loads(members[MANIFEST])
    manifest["model"]["crf"] = manifest["model"]["intents"]["chain"]
    write(path, members | {MANIFEST: json.dumps(manifest)})
    assert_refused(path, "damaged")
