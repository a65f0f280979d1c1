"""N-best lists with each hypothesis's scores, features and errors: what the weights are tuned on."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from slufst._plumbing.arrays import Floats, Ints
from slufst.corpus.utterance import Utterance
from slufst.decoding.decoder import HYPOTHESES, Request, best_hypotheses, best_word_strings, mode_of
from slufst.evaluation.alignment import align
from slufst.evaluation.matching import align_concepts, fold
from slufst.lattice.lattice import Lattice
from slufst.model import Model
from slufst.result import Concept
from slufst.search.graph import Paths
from slufst.search.rescoring import BUCKETS, hypothesis_features, path_scores

SEQUENTIAL_STRINGS = 16


class Case(NamedTuple):
    """An input and what it meant. Unless `ordered`, the reference's concepts are a set."""

    lattice: Lattice
    reference: Utterance
    ordered: bool

    @property
    def request(self) -> Request:
        return Request(context=self.lattice.context or self.reference.context)

    def errors(self, concepts: Sequence[Concept]) -> int:
        return sum(edit.kind != "correct" for edit in align_concepts(self.reference.concepts, concepts, self.ordered))


class NbestList(NamedTuple):
    """One row a hypothesis. `rest` is the part of its cost that no weight changes: the mass of its other paths."""

    scores: Floats
    rest: Floats
    errors: Floats
    features: csr_array | None = None


def concept_list(model: Model, case: Case, with_features: bool = False) -> NbestList:
    """The hypotheses that the rescorer would be given."""
    search = model.decoder.search(case.lattice, case.request)
    builder = model.decoder.nbest_builder(search, case.lattice, None)
    graph, symbols, _, _ = builder.valued
    paths = best_hypotheses(graph, HYPOTHESES)
    strings = _strings(symbols, paths)
    errors = {string: case.errors([builder.concepts[symbol] for symbol in string]) for string in set(strings)}
    scores, features = path_scores(graph, paths), None
    if with_features:
        keys, offsets = hypothesis_features(graph, paths, search.words.table, model.decoder.concept_keys)
        counts = csr_array((np.ones(len(keys), np.float32), keys, offsets), (len(scores), BUCKETS))
        features = counts - counts[np.zeros(len(scores), int)]  # most features are the same in every hypothesis
    weights = model.weights_for(mode_of(search.kind), case.lattice.kind)
    return NbestList(scores, paths.costs - scores @ weights, np.array([errors[s] for s in strings], float), features)


def word_list(model: Model, case: Case) -> NbestList:
    """The word strings among which sequential decoding chooses, each with the sum of its word and concept errors."""
    graph, words = model.decoder.spelled(case.lattice)
    graph = model.decoder.with_language(graph, words, case.lattice.kind, Request(mode="sequential"))
    paths, errors = best_word_strings(graph, SEQUENTIAL_STRINGS), []
    for origins in _strings((graph["origin"] + 1) * (graph["token"] > 0), paths):
        tokens = [case.lattice.words[case.lattice.label[origin - 1]] for origin in dict.fromkeys(origins)]
        word_edits = align(case.reference.words, tokens, fold) if case.reference.words else []
        concepts = model.decode(tokens, context=case.request.context).concepts
        errors.append(case.errors(concepts) + sum(edit.kind != "correct" for edit in word_edits))
    return NbestList(path_scores(graph, paths), np.zeros(len(errors)), np.array(errors, float))


def _strings(symbols: Ints, paths: Paths) -> list[tuple[int, ...]]:
    along = symbols[paths.arcs]
    places = np.flatnonzero(along)
    kept, bounds = along[places].tolist(), np.searchsorted(places, paths.offsets).tolist()
    return [tuple(kept[start:stop]) for start, stop in pairwise(bounds)]
