import itertools
from collections import Counter, defaultdict

import numpy as np
import pytest

from slufst.errors import InputError, UsageError
from slufst.units import load_units, train_units
from slufst.units.cepstra import analyse
from slufst.units.codebook import STATES, UNIT_COST, Codebook
from slufst.units.discovery import segment
from tests.units.voices import FORMANTS, say, vowel


def babble(random):
    """Six vowels of 0.15 s each, and their names."""
    names = random.choice(list(FORMANTS), 6)
    return np.concatenate([vowel(name, 0.15, random) for name in names]), names


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(0)
    return train_units([(babble(random)[0], 8000) for _ in range(20)], units=16)


def test_segments_break_where_the_sound_changes():
    random = np.random.default_rng(0)
    features, times = analyse(np.concatenate([vowel(name, 0.2, random) for name in "aioe"]).astype(np.float32))
    starts = times[segment(features)[:-1]]
    assert all(np.abs(starts - change).min() <= 0.02 for change in (0.2, 0.4, 0.6))


def test_units_stand_for_the_sounds_of_new_speech(model):
    random, sounds = np.random.default_rng(1), defaultdict(Counter)
    for samples, names in (babble(random) for _ in range(20)):
        lattice = model.lattice((samples, 8000), beam=0)
        for label, (start, end) in zip(lattice.label, lattice.times):
            middles = 0.15 * np.arange(len(names)) + 0.075
            sounds[lattice.words[label]].update(names[(start <= middles) & (middles < end)])
    assert sum(max(own.values(), default=0) for own in sounds.values()) >= 0.95 * 120


def test_the_best_path_of_the_lattice_is_the_viterbi_path(model):
    samples = say(["ace", "ten"], np.random.default_rng(2))
    features = analyse(samples).features - model.centre
    states = model.codebooks[0].align(features)
    units = tuple(model.names[state // STATES] for state, _ in itertools.groupby(states) if state % STATES == 0)
    lattice = model.lattice((samples, 8000), beam=10)
    assert lattice.best_path().words == model.decode((samples, 8000)) == units
    assert lattice.best_path().cost == pytest.approx(-model.codebooks[0].search(features).scores[-1].max())
    assert lattice.num_arcs > len(units) + 1


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_against_every_path(seed):
    random, size = np.random.default_rng(seed), 2 * STATES
    codebook = Codebook(np.eye(2), random.normal(size=(size, 2)), random.uniform(0.1, 1, (size, 2)), np.ones(size, int))
    features = 2 * random.normal(size=(9, 2))
    likelihoods, entries = codebook.log_likelihoods(features), range(0, size, STATES)
    paths = [([state], -UNIT_COST) for state in entries]
    for _ in features[1:]:
        stays = [([*path, path[-1]], score) for path, score in paths]
        moves = [([*path, path[-1] + 1], score) for path, score in paths if (path[-1] + 1) % STATES]
        ends = [(path, score) for path, score in paths if not (path[-1] + 1) % STATES]
        paths = stays + moves + [([*path, state], score - UNIT_COST) for path, score in ends for state in entries]
    whole = [(score + likelihoods[range(9), path].sum(), path) for path, score in paths if not (path[-1] + 1) % STATES]
    assert codebook.align(features).tolist() == max(whole)[1]


def test_a_saved_model_decodes_alike(model, tmp_path):
    recording = say(["king"], np.random.default_rng(3)), 8000
    model.save(tmp_path / "units.slufst")
    assert load_units(tmp_path / "units.slufst").decode(recording) == model.decode(recording)


def test_one_short_recording_is_enough_to_train_on():
    recording = vowel("a", 0.06, np.random.default_rng(0)), 8000
    assert train_units([recording]).decode(recording)


def test_bad_arguments():
    with pytest.raises(InputError, match=r"2 recordings cannot be used.*silent.*empty"):
        train_units([(np.zeros(8000), 8000), (np.zeros(0), 8000)])
    with pytest.raises(InputError, match="no recordings"):
        train_units([])
    with pytest.raises(UsageError, match="from 2 to"):
        train_units([], units=1)


def test_recordings_may_be_given_by_their_folder(tmp_path):
    pytest.importorskip("soundfile").write(tmp_path / "a.wav", babble(np.random.default_rng(0))[0], 8000)
    assert np.array_equal(train_units(str(tmp_path), 4).centre, train_units([tmp_path / "a.wav"], 4).centre)
