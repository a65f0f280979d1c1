"""What the fields of an SLF file mean, which depends on who wrote it."""

import enum
import math
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints
from slufst._plumbing.jit import lean_kernel
from slufst.errors import InputError
from slufst.lattice.arcs import KALDI_ACOUSTIC_SCALE, MAX_COST
from slufst.lattice.building import build_lattice
from slufst.lattice.formats import slf_body as body
from slufst.lattice.formats.common import Settings, number
from slufst.lattice.lattice import Lattice

# PocketSphinx's defaults: -bestpathlw finds its hypothesis, and -ascale gives its posteriors.
POCKETSPHINX_LM_WEIGHT = 9.5
POCKETSPHINX_POSTERIOR_WEIGHT = 20.0
# Its posteriors let a path dodge a bigram through a filler. This price for one was tuned on ATIS dev lattices.
POCKETSPHINX_FILLER_COST = 2.5
LEAST_POSTERIOR = 1e-30
# How our own files record `Lattice.has_lm`, which the presence of l= does not always show.
LM_NAMES = {True: "included", False: "absent"}


class Producer(enum.Enum):
    HTK = enum.auto()
    POCKETSPHINX = enum.auto()
    KALDI = enum.auto()


class Fields(NamedTuple):
    """One parsed lattice. The tables have `slf_body`'s rows; the masks have a bit for each row that the file gave."""

    header: dict[str, str]
    producer: Producer
    words: list[str]
    nodes: Floats
    links: Floats
    node_mask: int
    link_mask: int

    def on_nodes(self, row: int) -> bool:
        return bool(self.node_mask >> row & 1)

    def on_links(self, row: int) -> bool:
        return bool(self.link_mask >> row & 1)

    def setting(self, name: str, default: float) -> float:
        value = number(self.header[name], f"a number in {name}=") if name in self.header else default
        if math.isinf(value):
            raise InputError(f"{name}= is infinite")
        return value


class _Costs(NamedTuple):
    acoustic: Floats
    language: Floats
    has_lm: bool
    scale: float


def interpret(fields: Fields, settings: Settings) -> Lattice:
    """The lattice, with a node's word on the links that enter it and costs in the units of the language model."""
    id = fields.header.get("UTTERANCE", "")
    if not fields.nodes.shape[1]:
        return Lattice.from_words([], id)
    if fields.header.get("dir", "f") != "f":
        raise InputError("backward lattices (dir=b) are not read")
    source, target = fields.links[body.START : body.END + 1].astype(np.int32)
    start, finals = _start(fields, source, target), _finals(fields, source, target)
    node_label = fields.nodes[body.WORD].astype(np.int32)
    label = node_label[target]
    if fields.on_links(body.WORD):
        label = np.where(fields.links[body.WORD] > 0, fields.links[body.WORD].astype(np.int32), label)
    with np.errstate(all="ignore"):  # `build_lattice` reports any NaN
        acoustic, language, has_lm, scale = _costs(fields, source, label, settings)
        times = _times(fields, source, target, start)
    if fields.words[node_label[start]] not in ("!NULL", "!SENT_START"):  # no link enters the start to carry its word
        source, target = np.append(source, np.int32(len(node_label))), np.append(target, np.int32(start))
        label, acoustic, language = np.append(label, node_label[start]), np.append(acoustic, 0), np.append(language, 0)
        start = len(node_label)
    times = None if times is None else times[: len(source)]
    arcs = source, target, label, acoustic, language
    return build_lattice(
        fields.words, *arcs, start=start, finals=finals, times=times, has_lm=has_lm, id=id, cost_scale=scale
    )


def _start(fields: Fields, source: Ints, target: Ints) -> int:
    candidates = _end_nodes(fields, "start", source, target, -1.0)
    if len(candidates) > 1:
        raise InputError(f"nodes {candidates[0]} and {candidates[1]} could both be the start; add start= to the header")
    return candidates[0]


def _finals(fields: Fields, source: Ints, target: Ints) -> list[int]:
    return _end_nodes(fields, "end", target, source, 1.0)


def _end_nodes(fields: Fields, name: str, near: Ints, far: Ints, direction: float) -> list[int]:
    """The start or end that the header names; else, of the nodes with no link in or out, the earliest or latest."""
    count = fields.nodes.shape[1]
    if name in fields.header:
        if not 0 <= (node := fields.setting(name, 0)) < count:
            raise InputError(f"{name}={fields.header[name]} is not one of the {count} nodes")
        return [int(node)]
    open_ended = np.zeros(count, bool)
    open_ended[near], open_ended[far] = True, False
    nodes = np.flatnonzero(open_ended) if count > 1 else np.zeros(1, int)
    if not len(nodes):
        raise InputError(f"no node is the {name}: the links form a cycle, or there are none")
    time = direction * fields.nodes[body.TIME, nodes]
    outermost: list[int] = nodes[time == time.max()].tolist()
    return outermost


def _costs(fields: Fields, source: Ints, label: Ints, settings: Settings) -> _Costs:
    base = fields.setting("base", math.e)
    if base < 0:
        raise InputError("base= is negative")

    def cost(row: int, weight: float) -> Floats:
        if not fields.on_links(row) or not weight:
            return np.zeros(len(source))
        scores: Floats = fields.links[row]
        if base == 0:  # plain probabilities; a writer that has none of some kind fills the field with 0
            return -weight * np.log(scores if scores.any() else np.ones(len(scores)))
        return scores * (-weight * (math.log(base) or 1.0))

    has_lm = fields.on_links(body.LANGUAGE) and bool(
        cost(body.LANGUAGE, 1.0).any() if base == 0 else fields.links[body.LANGUAGE].any()
    )
    is_pocketsphinx = not has_lm and _is_pocketsphinx(fields)
    lm_weight = fields.setting("lmscale", POCKETSPHINX_LM_WEIGHT if is_pocketsphinx else 1.0)
    unit = lm_weight if lm_weight > 0 else 1.0
    unscaled_kaldi = fields.producer is Producer.KALDI and not {"lmscale", "acscale"} & fields.header.keys()
    usual = KALDI_ACOUSTIC_SCALE if unscaled_kaldi else fields.setting("acscale", 1.0) / unit
    acoustic = cost(body.ACOUSTIC, settings.scale(usual))
    if fields.on_links(body.PRONUNCIATION):
        acoustic += cost(body.PRONUNCIATION, fields.setting("prscale", 1.0) / unit)
    if penalty := fields.setting("wdpenalty", 0.0):
        acoustic -= _word_costs(fields, label, penalty / unit, 0.0)
    file_scale = unit if settings.acoustic_scale is None else 1.0
    if has_lm or (choice := _choice_costs(fields, source)) is None:
        name = fields.header.get("lmname")
        has_lm = name == LM_NAMES[True] if name in LM_NAMES.values() else has_lm and lm_weight > 0
        return _Costs(acoustic, cost(body.LANGUAGE, lm_weight / unit), has_lm, file_scale)
    if not fields.on_links(body.ACOUSTIC):
        return _Costs(choice, np.zeros(len(source)), True, 1.0)
    choice -= np.minimum(
        cost(body.ACOUSTIC, 1 / POCKETSPHINX_POSTERIOR_WEIGHT if is_pocketsphinx else usual), MAX_COST / 2
    )
    if is_pocketsphinx:
        choice += _word_costs(fields, label, 0.0, POCKETSPHINX_FILLER_COST)
    return _Costs(acoustic, choice, False, 1.0)


def _word_costs(fields: Fields, label: Ints, word: float, null: float) -> Floats:
    return np.array([null if token == "!NULL" else word for token in fields.words], np.float64).take(label)


def _is_pocketsphinx(fields: Fields) -> bool:
    """By its comment, or without it by the layout: posteriors, words on nodes, and the end numbered first."""
    laid_out_so = fields.header.get("end") == "0" and fields.on_links(body.POSTERIOR) and fields.on_nodes(body.WORD)
    return fields.producer is Producer.POCKETSPHINX or laid_out_so


def _choice_costs(fields: Fields, source: Ints) -> Floats | None:
    """The cost of choosing each link at its source node, if the file has posteriors and they are sound."""
    if not fields.on_links(body.POSTERIOR):
        return None
    odds = np.empty(len(source))
    are_posteriors = _inverse_shares(source, fields.links[body.POSTERIOR], np.zeros(fields.nodes.shape[1]), odds)
    return np.log(odds) if are_posteriors else None


def _times(fields: Fields, source: Ints, target: Ints, start: int) -> Floats | None:
    """The times of each link's word, then those of the start node's word."""
    if not fields.on_nodes(body.TIME):
        return None
    is_sphinx4 = fields.header.get("base") == "1.0001" and fields.header.get("end") == "1"
    are_starts = not fields.on_links(body.WORD) and (is_sphinx4 or _is_pocketsphinx(fields))
    time, times = fields.nodes[body.TIME], np.empty((len(source) + 1, 2))
    time = time * fields.setting("tscale", 1.0) if "tscale" in fields.header else time
    posterior, successors = fields.links[body.POSTERIOR], np.empty((len(time), 2))
    return times if _word_times(time, source, target, posterior, start, are_starts, successors, times) else None


@lean_kernel
def _inverse_shares(source: Ints, posterior: Floats, leaving: Floats, odds: Floats) -> bool:
    """Fill `odds` with the mass leaving each link's source over the link's own. False if they are not posteriors."""
    are_logs, most = False, 0.0
    for link in range(len(source)):
        are_logs |= posterior[link] < 0
    for link in range(len(source)):
        odds[link] = max(math.exp(posterior[link]) if are_logs else posterior[link], LEAST_POSTERIOR)
        leaving[source[link]] += odds[link]
        most = max(most, leaving[source[link]])
    for link in range(len(source)):
        odds[link] = leaving[source[link]] / odds[link]
    return 1e-20 < most < 1.5


@lean_kernel
def _word_times(
    time: Floats, source: Ints, target: Ints, posterior: Floats, start: int, are_starts: bool, after: Floats,
    times: Floats,
) -> bool:  # fmt: skip
    """Fill `times`, and say whether the nodes' times are of use.

    HTK's are ends of words. Sphinx's are starts, so a word ends where its likeliest successor starts: `after` holds
    that time and the successor's posterior.
    """
    total = 0.0
    for node in range(len(time)):
        after[node, 0], after[node, 1] = time[node], -math.inf
        total += abs(time[node])
    for link in range(len(source)):
        if posterior[link] > after[source[link], 1]:
            after[source[link], 0], after[source[link], 1] = time[target[link]], posterior[link]
    for link in range(len(times)):
        begin, node = (time[source[link]], int(target[link])) if link < len(source) else (0.0, start)
        times[link, 0], times[link, 1] = (time[node], after[node, 0]) if are_starts else (begin, time[node])
    return 0 < total < math.inf
