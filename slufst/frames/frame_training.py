"""From a corpus of commands, labelled only with their meaning, to a frame model."""

import math
import os
import sys
import typing
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.files import StrPath
from slufst.corpus.corpus_files import Corpus, read_corpus
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError, UsageError
from slufst.frames.evidence import POSITIONS, Observations, lattice_evidence, speech_evidence, symbol
from slufst.frames.formulas import Formula, parse_formulas
from slufst.frames.frame_model import FrameModel
from slufst.frames.grounding import Grounded, Link, default_links, ground, read_link, write_link
from slufst.frames.inference import Factor
from slufst.frames.order import learn_phrases
from slufst.frames.rejection import learn_detector
from slufst.frames.schema import INTENT, NULL, Schema
from slufst.frames.weight_learning import Examples, Setup, learn_weights
from slufst.lattice.lattice import Lattice
from slufst.lattice.reading import read_lattices
from slufst.units.discovery import discover, enrol
from slufst.units.recording import recordings_of
from slufst.units.unit_model import UnitModel

MAX_UTTERANCES = 5000
MAX_WEIGHTS = 5_000_000


def train_frames(
    corpus: Corpus,
    *,
    formulas: str | Sequence[Formula] = "",
    setup: Setup = "null",
    threshold: float = 0.5,
    transcripts: bool = False,
    lattices: StrPath | Iterable[Lattice] = (),
    units: UnitModel | None = None,
    seed: int = 0,
) -> FrameModel:
    """Learn frames from the corpus's recordings or, if it has none or `transcripts` is set, from its words.

    Evidence formulas among `formulas` replace the default ones; formulas between slots are added. `lattices` stand in
    for the words of the utterances with their ids. `units` are used in place of new ones.
    """
    if setup not in typing.get_args(Setup.__value__):
        raise UsageError(f"the setup is one of {', '.join(typing.get_args(Setup.__value__))}, not {setup!r}")
    if not 0 <= threshold <= 1:
        raise UsageError(f"the threshold is a probability, not {threshold}")
    utterances = read_corpus(corpus)
    if not 0 < len(utterances) <= MAX_UTTERANCES:
        raise InputError(f"a corpus of commands has 1 to {MAX_UTTERANCES:,} utterances, not {len(utterances):,}")
    schema = Schema.of(utterances)
    frames = [schema.frame(utterance) for utterance in utterances]
    links, between = _read_network(parse_formulas(formulas) if isinstance(formulas, str) else formulas, schema)
    learned = [item for item in between if item.formula.weight is None]
    _report_violations(between, np.array(frames), utterances)

    lattices = read_lattices(lattices) if isinstance(lattices, str | os.PathLike) else lattices
    by_id, symbols = {lattice.id: lattice for lattice in lattices}, dict[str, int]()
    if units or (any(utterance.audio for utterance in utterances) and not transcripts and not by_id):
        units, evidence = _from_speech(utterances, units, np.random.default_rng(seed))
    else:
        symbols, evidence = _from_words(utterances, by_id, sum(schema.sizes))
    phrases, alignments = learn_phrases(schema, frames, evidence)
    copies = len(evidence[0])
    features = np.array([copy.features().ravel() for own in evidence for copy in own])
    heard = np.array([alignment.heard for alignment in alignments])
    examples = Examples(features, heard, np.repeat(frames, copies, axis=0), 1 / copies)
    weights, factors = learn_weights(examples, schema.sizes, links, learned, setup)
    factors += _slots_of_intents(np.array(frames), schema.sizes)
    text = (*(write_link(link, schema) for link in links), *(item.formula.text for item in learned))
    gate = learn_detector(alignments, speech=units is not None)
    model = FrameModel(schema, units, symbols, phrases, weights, tuple(factors), gate, text, threshold)
    return model.with_formulas([item.formula for item in between if item.formula.weight is not None])


def _read_network(formulas: Sequence[Formula], schema: Schema) -> tuple[list[Link], list[Grounded]]:
    links, between = [], []
    for formula in formulas:
        if link := read_link(formula, schema):
            links.append(link)
        else:
            between.append(ground(formula, schema))
    return links or default_links(schema), between


def _report_violations(formulas: Sequence[Grounded], frames: Ints, utterances: Sequence[Utterance]) -> None:
    for item in formulas:
        if item.formula.weight == math.inf:
            broken = np.flatnonzero(item.factor().table[tuple(frames[:, item.scope].T)])
            if len(broken):
                cause = f"{len(broken)} utterance(s) break this hard formula, first {utterances[broken[0]].id!r}"
                print(f"slufst: {item.formula.error(cause)}; decoding will obey it", file=sys.stderr)


def _from_speech(
    utterances: Sequence[Utterance], units: UnitModel | None, random: np.random.Generator
) -> tuple[UnitModel, list[list[Observations]]]:
    enrolled = enrol(recordings_of(utterances), random)
    units = units or discover(enrolled, random)
    return units, [[speech_evidence(units, copy) for copy in copies] for copies in enrolled]


def _from_words(
    utterances: Sequence[Utterance], by_id: Mapping[str, Lattice], values: int
) -> tuple[dict[str, int], list[list[Observations]]]:
    if by_id and by_id.keys().isdisjoint(utterance.id for utterance in utterances):
        raise InputError(f"no lattice has the id of an utterance: {next(iter(by_id))!r} against {utterances[0].id!r}")
    for utterance in utterances:
        if utterance.concepts and not utterance.words and utterance.id not in by_id:
            raise InputError(f'utterance {utterance.id} has no "audio", "words" or "text", and no lattice')
    lattices = [by_id.get(utterance.id) or Lattice.from_words(utterance.words) for utterance in utterances]
    names = sorted({symbol(word) for lattice in lattices for word in lattice.words} - {""})
    if not names:
        raise InputError('the corpus has no "audio", "words" or "text" to learn from')
    if (1 + POSITIONS) * len(names) * max(values, len(utterances) // 20) > MAX_WEIGHTS:
        raise InputError(f"{len(names):,} words and {values:,} values are too many for frames; use `slufst train`")
    symbols = {name: number for number, name in enumerate(names)}
    return symbols, [[lattice_evidence(lattice, symbols)] for lattice in lattices]


def _slots_of_intents(frames: Ints, sizes: Sequence[int]) -> list[Factor]:
    """An intent never has a slot that it lacks in the corpus, and rarely lacks one that it always has."""
    factors = []
    examples = np.bincount(frames[:, INTENT])
    for slot in range(1, len(sizes)) if sizes[INTENT] > 1 else ():
        filled = np.bincount(frames[:, INTENT], frames[:, slot] != NULL)
        table: Floats = np.zeros((sizes[INTENT], sizes[slot]))
        table[filled == 0, 1:] = -np.inf
        table[:, NULL] = np.where(filled == examples, -np.log(examples + 1), 0)
        factors.append(Factor((INTENT, slot), table))
    return factors
