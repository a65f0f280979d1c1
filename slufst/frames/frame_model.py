"""A trained frame model, and decoding with it."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst._plumbing.files import StrPath
from slufst._plumbing.source import file_id
from slufst.errors import InputError, UsageError
from slufst.frames.evidence import POSITIONS, Observations, lattice_evidence, speech_evidence
from slufst.frames.formulas import Formula, parse_formulas
from slufst.frames.grounding import ground, read_link
from slufst.frames.inference import Factor, MarkovNetwork
from slufst.frames.order import PhraseHmm
from slufst.frames.rejection import CommandDetector
from slufst.frames.schema import INTENT, NULL, Frame, Schema
from slufst.frames.weight_learning import EvidenceWeights
from slufst.lattice.lattice import Lattice
from slufst.result import Concept, Interpretation, Reading, Result
from slufst.storage import archive
from slufst.storage.checks import check_indices
from slufst.units.cepstra import analyse
from slufst.units.recording import Recording, read_recording
from slufst.units.unit_model import UnitModel

type Command = Recording | Lattice | Sequence[str]


class FrameResult(Result):
    """A `Result` that also has `slots`, the probability of every value of every slot, and `is_command`.

    What a slot's values leave of 1 is the probability that it is empty. These and `intents` assume that a command was
    said; the confidences do not, and include `is_command`, the probability that one was.
    """

    slots: Mapping[str, Mapping[str, float]]
    is_command: float

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"is_command": self.is_command, "slots": self.slots}


@dataclass(frozen=True, eq=False)
class FrameModel:
    """Maps one speaker's recordings, if it has `units`, or else words and lattices over `symbols`, to frames.

    `formulas` is the network as text; `weights` and `factors` are what inference uses.
    """

    schema: Schema
    units: UnitModel | None
    symbols: dict[str, int]
    phrases: PhraseHmm
    weights: EvidenceWeights
    factors: tuple[Factor, ...]
    gate: CommandDetector
    formulas: tuple[str, ...]
    threshold: float

    def decode(self, command: Command, id: str | None = None) -> FrameResult:
        """The frame of a recording (a path, or `(samples, rate)`), or of text, a list of words or a `Lattice`."""
        evidence, words, own_id = self._observe(command)
        alignment = self.phrases.align(evidence)
        unary = self.weights.potentials(evidence.features().ravel(), alignment.heard)
        network = MarkovNetwork(unary, self.factors)
        best, best_score = network.best()
        if best_score == -math.inf:
            raise InputError("the hard formulas allow none of the likely frames")
        marginals, log_partition = network.marginals()
        frame, score = self._decide(unary, marginals) or (best, best_score)
        labels_score = self._restricted(unary, [value != NULL for value in frame[1:]]).marginals()[1]
        is_command = self.gate.probability(alignment)
        concepts = tuple(
            Concept(slot, values[value - 1], confidence=min(float(marginal[value]), 1.0) * is_command)
            for (slot, values), value, marginal in zip(self.schema.slots.items(), frame[1:], marginals[1:])
            if value != NULL
        )
        reading = Reading(words, concepts, min(math.exp(score - log_partition), 1.0), -score)
        labels = tuple(concept.name for concept in concepts)
        nbest = (Interpretation(labels, min(math.exp(labels_score - log_partition), 1.0), (reading,)),)
        intent, intents = self.schema.intents[frame[INTENT]] or None, _ranked(self.schema.intents, marginals[INTENT])
        intents.pop("", None)
        result = FrameResult(own_id if id is None else id, nbest, reading.probability * is_command, intent, intents)
        result.slots = {
            slot: _ranked(values, p[1:]) for (slot, values), p in zip(self.schema.slots.items(), marginals[1:])
        }
        result.is_command = is_command
        return result

    def with_formulas(self, formulas: str | Sequence[Formula]) -> FrameModel:
        """This model with more weighted or hard formulas between slots. Nothing is learned again."""
        model = self
        for formula in parse_formulas(formulas) if isinstance(formulas, str) else formulas:
            if read_link(formula, self.schema) or formula.weight is None:
                raise formula.error("only training can learn a weight; give one, or end a hard formula with '.'")
            factors = (*model.factors, ground(formula, self.schema).factor())
            try:
                network = MarkovNetwork([np.zeros(size) for size in self.schema.sizes], factors)
            except UsageError as error:
                raise formula.error(str(error)) from None
            if network.exact and network.best()[1] == -math.inf:
                raise formula.error("no frame can satisfy this hard formula together with those before it")
            model = replace(model, factors=factors, formulas=(*model.formulas, formula.text))
        return model

    def save(self, path: StrPath) -> None:
        archive.save(self, path)

    def check(self) -> None:
        sizes, weights = self.schema.sizes, self.weights
        streams, symbols = self.units.shape if self.units else (1, len(self.symbols))
        check_indices(np.array([*self.symbols.values()], int), symbols, "symbol")
        pairs = [
            (tuple(map(len, self.phrases.phrases)), sizes),
            (self.phrases.ratios.shape[:2], (streams, symbols)),
            (weights.sizes, sizes),
            (weights.symbols.shape, ((1 + POSITIONS) * streams * symbols, sum(sizes))),
            (weights.bias.shape + weights.trust.shape, (sum(sizes),) * 2),
            *((factor.table.shape, tuple(sizes[variable] for variable in factor.scope)) for factor in self.factors),
        ]
        if any(found != expected for found, expected in pairs):
            raise ValueError("the weights do not match the frames")

    def _observe(self, command: Command) -> tuple[Observations, tuple[str, ...], str]:
        """The evidence in `command`, its words and its id."""
        if self.units:
            if not isinstance(command, str | os.PathLike | tuple):
                raise UsageError("this model was trained on recordings, so it takes a path or (samples, rate)")
            evidence = speech_evidence(self.units, analyse(read_recording(cast(Recording, command))).features)
            return evidence, (), "" if isinstance(command, tuple) else file_id(command)
        if isinstance(command, str):
            command = Lattice.from_text(command)
        elif isinstance(command, list | tuple) and all(isinstance(word, str) for word in command):
            command = Lattice.from_words([str(word) for word in command])
        if not isinstance(command, Lattice):
            raise UsageError("this model was trained on words, so it takes text, a list of words or a Lattice")
        return lattice_evidence(command, self.symbols), command.best_path().words, command.id

    def _decide(self, unary: Sequence[Floats], marginals: Sequence[Floats]) -> tuple[Frame, float] | None:
        """The best frame with the slots that the setup finds filled; None to take the most likely frame of all."""
        if self.weights.setup == "null":
            return None
        masses = [slot[1:].max() if self.weights.setup == "threshold" else slot[1:].sum() for slot in marginals[1:]]
        frame, score = self._restricted(unary, [float(mass) > self.threshold for mass in masses]).best()
        return (frame, score) if score > -math.inf else None

    def _restricted(self, unary: Sequence[Floats], filled: Sequence[bool]) -> MarkovNetwork:
        slots = (
            np.where((np.arange(len(slot)) != NULL) == full, slot, -np.inf) for slot, full in zip(unary[1:], filled)
        )
        return MarkovNetwork([unary[INTENT], *slots], self.factors)


def load_frames(path: StrPath) -> FrameModel:
    """Read a model that `FrameModel.save` or `slufst frames train` wrote."""
    return archive.load(FrameModel, path)


def _ranked(names: Sequence[str], probabilities: Floats) -> dict[str, float]:
    return {names[index]: min(float(probabilities[index]), 1.0) for index in np.argsort(-probabilities, kind="stable")}
