"""The table of Despotovic et al., and how frames bear noise, few examples and sounds that are no command.

    python benchmarks/frames.py DATA [--speakers a,b] [--parts table,conditions,curve,rejection]

DATA holds the Free Spoken Digit Dataset as {digit}_{speaker}_{take}.flac or .wav, at any depth. Takes 0-24 train and
the others test. A command joins recordings of one speaker, with pauses of up to 0.5 s around each. Times are CPU time;
run with OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1.
"""

import argparse
import itertools
import re
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from sklearn.decomposition import NMF, non_negative_factorization
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import slufst
from slufst import Concept, Utterance
from slufst._plumbing.arrays import Floats, Ints
from slufst.audio import read_audio
from slufst.cli.terminal import print_table
from slufst.frames import FrameModel, train_frames
from slufst.frames.evidence import speech_evidence
from slufst.progress import track
from slufst.units import UnitModel
from slufst.units.cepstra import analyse
from slufst.units.discovery import enrol
from slufst.units.recording import RATE

SLOTS = ("from", "to", "via")
WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TRAINING_TAKES, TEST_TAKES = range(25), range(25, 50)
COMMANDS = 250
SETUPS = {"threshold": "MLN, setup 1", "null": "MLN, setup 2", "hierarchical": "MLN, setup 3"}
TASKS = {"Single digits": (1,), "Two slots": (2,)}

Rows = Iterator[tuple[str, str, float]]
"""The title of a table, the name of a row, and one speaker's figure."""


class Speaker:
    def __init__(self, files: dict[tuple[int, int], Path], scratch: Path) -> None:
        self.takes = {key: read_audio(path, RATE) for key, path in files.items()}
        self.paths = (str(scratch / f"{number}.wav") for number in itertools.count())
        self.models: dict[tuple[Sequence[int], str], FrameModel] = {}

    def commands(
        self,
        takes: range,
        lengths: Sequence[int],
        count: int = COMMANDS,
        digits: range = range(10),
        snr: float = np.inf,
    ) -> list[Utterance]:
        """Every recording is used once before any is used again. `snr` is in dB, against the words alone."""
        random, noise = np.random.default_rng(takes.start), np.random.default_rng(1)
        pool = [key for key in itertools.product(digits, takes) if key in self.takes]
        dealt = (pool[index] for _ in itertools.count() for index in random.permutation(len(pool)))
        commands = []
        for number in range(count):
            keys = list(itertools.islice(dealt, random.choice(lengths)))
            words = [self.takes[key] for key in keys]
            pauses = [np.zeros(random.integers(RATE // 2)) for _ in range(len(words) + 1)]
            samples = np.concatenate([pauses[-1], *itertools.chain(*zip(words, pauses))])
            samples += noise.standard_normal(len(samples)) * np.concatenate(words).std() * 10 ** (-snr / 20)
            concepts = tuple(Concept(slot, str(digit)) for slot, (digit, _) in zip(SLOTS, keys))
            soundfile.write(path := next(self.paths), samples, RATE, "FLOAT")
            commands.append(Utterance(f"c{number}", tuple(WORDS[digit] for digit, _ in keys), concepts, audio=path))
        return commands

    def model(self, lengths: Sequence[int], setup: str = "null") -> FrameModel:
        """Trained on COMMANDS commands. The other setups borrow the default one's units."""
        if (lengths, setup) not in self.models:
            units = None if setup == "null" else self.model(lengths).units
            self.models[lengths, setup] = train_frames(self.commands(TRAINING_TAKES, lengths), setup=setup, units=units)
        return self.models[lengths, setup]


def f_measure(model: FrameModel, test: Sequence[Utterance]) -> float:
    results = [model.decode(item.audio if model.units else item.words, item.id) for item in test]
    return slufst.score(test, results).f1


def table(speaker: Speaker) -> Rows:
    """Each method on the poster's evidence, a bag of the best string's units, and on soft counts with position."""
    for title, lengths in TASKS.items():
        train, test = speaker.commands(TRAINING_TAKES, lengths), speaker.commands(TEST_TAKES, lengths)
        units = speaker.model(lengths).units
        strings = [
            [replace(item, words=units.decode(item.audio), audio=None) for item in part] for part in (train, test)
        ]
        bags = [
            np.array([[item.words.count(name) for name in units.names] for item in part], float) for part in strings
        ]
        yield from baselines(title, "bag of units", train, test, *bags)
        bag_only = "\n".join(f"HasAUD(+a, u) => {slot}(+v, u)" for slot in SLOTS[: max(lengths)])
        for setup, name in SETUPS.items():
            model = train_frames(strings[0], formulas=bag_only, setup=setup)
            yield title, f"bag of units: {name}", f_measure(model, strings[1])
        yield from baselines(title, "soft counts, position", train, test, *soft_counts(units, train, test))
        placed = f"{bag_only}\n{bag_only.replace('HasAUD(+a', 'HasAUDAt(+a, +p')}"
        yield (
            title,
            "soft counts, position: MLN, setup 2",
            f_measure(train_frames(train, formulas=placed, units=units), test),
        )
        for setup, name in SETUPS.items():
            model = speaker.model(lengths, setup)
            yield title, f"and order (default): {name}", f_measure(model, test)
        yield title, "transcriptions: MLN, setup 2", f_measure(train_frames(train, transcripts=True), test)


def soft_counts(units: UnitModel, train: Sequence[Utterance], test: Sequence[Utterance]) -> list[Floats]:
    """The network's own features, with the degraded copies of each training command in consecutive rows."""
    copies = itertools.chain(*enrol([item.audio for item in train], np.random.default_rng(0)))
    plain = (analyse(read_audio(item.audio, RATE)).features for item in test)
    return [np.array([speech_evidence(units, each).features().ravel() for each in part]) for part in (copies, plain)]


def baselines(
    title: str, evidence: str, train: Sequence[Utterance], test: Sequence[Utterance], known: Floats, new: Floats
) -> Rows:
    digits = np.array([[int(concept.value) for concept in item.concepts] for item in train])
    digits = digits.repeat(len(known) // len(train), axis=0)
    answers = {
        "NMF": nmf(known, digits, new),
        "MNB": [MultinomialNB(alpha=0.01).fit(known, slot).predict(new) for slot in digits.T],
        "SVM": [LinearSVC(random_state=0).fit(normalize(known), slot).predict(normalize(new)) for slot in digits.T],
    }
    for name, slots in answers.items():
        frames = (tuple(map(Concept, SLOTS, map(str, frame))) for frame in zip(*slots))
        results = [replace(item, concepts=frame) for item, frame in zip(test, frames)]
        yield title, f"{evidence}: {name}", slufst.score(test, results).f1


def nmf(known: Floats, digits: Ints, new: Floats) -> Ints:
    """Factorise labels and evidence together, starting from a pattern for each label; then rebuild missing labels."""
    labels = np.eye(10, dtype=np.float32)[digits].reshape(len(digits), -1)
    known, new = (normalize(part, "l1").astype(np.float32) * digits.shape[1] for part in (known, new))
    joint, count = np.hstack([labels, known]), labels.shape[1]
    settings = {"n_components": count, "solver": "mu", "beta_loss": "kullback-leibler", "max_iter": 30}
    start = {
        "W": labels + 1e-3,
        "H": np.hstack([np.eye(count, dtype=np.float32), labels.T @ known / len(known)]) + 1e-6,
    }
    patterns = NMF(init="custom", **settings).fit(joint, **start).components_
    activations = non_negative_factorization(new, H=patterns[:, count:].copy(), update_H=False, **settings)[0]
    return (activations @ patterns[:, :count]).reshape(len(new), -1, 10).argmax(2).T


def conditions(speaker: Speaker) -> Rows:
    for title, lengths in TASKS.items():
        yield "Conditions", f"{title}, clean", f_measure(speaker.model(lengths), speaker.commands(TEST_TAKES, lengths))
    for snr in (20, 10):
        noisy = speaker.commands(TEST_TAKES, (2,), snr=snr)
        yield "Conditions", f"Two slots, white noise at {snr} dB", f_measure(speaker.model((2,)), noisy)
    varying = speaker.commands(TEST_TAKES, (1, 2, 3))
    for setup, name in SETUPS.items():
        model = speaker.model((1, 2, 3), setup)
        yield "Conditions", f"One to three slots: {name}", f_measure(model, varying)
    train, test = speaker.commands(TRAINING_TAKES, (2,)), speaker.commands(TEST_TAKES, (2,))
    model = speaker.model((2,))
    yield "Speed, two slots", "training, seconds", cpu_seconds(lambda: train_frames(train))
    duration = sum(soundfile.info(item.audio).duration for item in test)
    yield "Speed, two slots", "decoding, times real time", duration / cpu_seconds(lambda: f_measure(model, test))


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def curve(speaker: Speaker) -> Rows:
    test = speaker.commands(TEST_TAKES, (1,))
    for examples in (1, 2, 3, 5, 10):
        model = train_frames(speaker.commands(range(examples), (1,), 10 * examples))
        yield "Learning curve, single digits", f"{examples} of each digit", f_measure(model, test)


def rejection(speaker: Speaker) -> Rows:
    def accepted(model: FrameModel, sounds: Sequence[Floats]) -> float:
        return 100 * float(np.mean([model.decode((sound, RATE)).confidence > 0.5 for sound in sounds]))

    def said(lengths: Sequence[int], **options: object) -> list[Floats]:
        return [read_audio(item.audio, RATE) for item in speaker.commands(TEST_TAKES, lengths, 100, **options)]

    title, model = "Per cent with a confidence above 0.5", speaker.model((2,))
    yield title, "commands", accepted(model, said((2,)))
    yield title, "commands in white noise at 20 dB", accepted(model, said((2,), snr=20))
    yield title, "noises, hums and whistles", accepted(model, list(noises()))
    yield title, "commands played backwards", accepted(model, [sound[::-1] for sound in said((2,))])
    yield title, "five digits", accepted(model, said((5,)))
    partial = train_frames(speaker.commands(TRAINING_TAKES, (1,), 200, digits=range(8)))
    yield title, "0 to 7, to a model of 0 to 7", accepted(partial, said((1,), digits=range(8)))
    yield title, "8 or 9, to a model of 0 to 7", accepted(partial, said((1,), digits=range(8, 10)))
    partial = train_frames(speaker.commands(TRAINING_TAKES, (2,), 200, digits=range(8)))
    mixed = [item for item in speaker.commands(TEST_TAKES, (2,)) if {"eight", "nine"} & set(item.words)]
    sounds = [read_audio(item.audio, RATE) for item in mixed]
    yield title, "two digits with an 8 or 9, to a model of 0 to 7", accepted(partial, sounds)


def noises() -> Iterator[Floats]:
    random = np.random.default_rng(0)
    for seconds, pitch in itertools.product((0.3, 0.8, 2.0), (100, 440, 1500)):
        clock = np.arange(int(seconds * RATE)) / RATE
        white, phase = random.standard_normal(len(clock)), 2 * np.pi * pitch * clock
        for sound in (
            white,
            white.cumsum(),
            white * np.hanning(len(clock)),
            np.sin(phase),
            np.sin(phase * (1 + clock)),
        ):
            yield np.pad(0.3 * sound / np.abs(sound).max(), random.integers(RATE // 2))


def main() -> None:
    parts = {part.__name__: part for part in (table, conditions, curve, rejection)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speakers", help="comma-separated; all by default")
    parser.add_argument("--parts", default=",".join(parts))
    arguments = parser.parse_args()
    files: dict[str, dict[tuple[int, int], Path]] = defaultdict(dict)
    for path in sorted(arguments.data.rglob("*_*_*.*")):
        if match := re.fullmatch(r"(\d)_(\w+)_(\d+)\.(flac|wav)", path.name):
            files[match[2]][int(match[1]), int(match[3])] = path
    names = arguments.speakers.split(",") if arguments.speakers else sorted(files)
    if not names or not files.keys() >= set(names):
        parser.error(f"{arguments.data} has recordings of: {', '.join(files) or 'nobody'}; is it unpacked?")
    warnings.simplefilter("ignore", ConvergenceWarning)
    tables: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name in track(names, "speakers"):
        with tempfile.TemporaryDirectory() as scratch:
            speaker = Speaker(files[name], Path(scratch))
            for title, row, figure in itertools.chain(*(parts[part](speaker) for part in arguments.parts.split(","))):
                tables[title][row].append(figure)
    for title, rows in tables.items():
        cells = ([row, *(f"{figure:.1f}" for figure in (*own, np.mean(own)))] for row, own in rows.items())
        print_table(title, ["", *names, "mean"], cells)


if __name__ == "__main__":
    main()
