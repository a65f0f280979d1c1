"""What the fields of an SLF file mean, which depends on who wrote it."""

import enum
import math
from typing import NamedTuple

import numpy as np

from slufst.arrays import Floats, Ints
from slufst.errors import InputError
from slufst.jit import kernel
from slufst.lattice.building import build_lattice
from slufst.lattice.formats import slf_body as body
from slufst.lattice.formats.common import KALDI_ACOUSTIC_SCALE, Settings, number
from slufst.lattice.lattice import Lattice

# PocketSphinx's defaults: -bestpathlw finds its hypothesis, and -ascale gives its posteriors.
POCKETSPHINX_LM_WEIGHT = 9.5
POCKETSPHINX_POSTERIOR_WEIGHT = 20.0
LEAST_POSTERIOR = 1e-30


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
    label = node_label.take(target)
    if fields.on_links(body.WORD):
        label = np.where(fields.links[body.WORD] > 0, fields.links[body.WORD].astype(np.int32), label)
    with np.errstate(all="ignore"):  # the builder names whatever is not a number
        acoustic, language, has_lm, scale = _costs(fields, source, label, start, settings)
        times, first_times = _times(fields, source, target, start)
    if fields.words[node_label[start]] not in ("!NULL", "!SENT_START"):  # no link enters the start to carry its word
        source, target = np.append(source, np.int32(len(node_label))), np.append(target, np.int32(start))
        label, acoustic, language = np.append(label, node_label[start]), np.append(acoustic, 0), np.append(language, 0)
        start, times = len(node_label), None if times is None else np.vstack([times, first_times])
    arcs = source, target, label, acoustic, language
    return build_lattice(
        fields.words, *arcs, start=start, finals=finals, times=times, has_lm=has_lm, id=id, cost_scale=scale
    )


def _start(fields: Fields, source: Ints, target: Ints) -> int:
    candidates = _extremes(fields, "start", source, target, -1.0)
    if len(candidates) > 1:
        raise InputError(f"nodes {candidates[0]} and {candidates[1]} could both be the start; add start= to the header")
    return candidates[0]


def _finals(fields: Fields, source: Ints, target: Ints) -> list[int]:
    return _extremes(fields, "end", target, source, 1.0)


def _extremes(fields: Fields, name: str, near: Ints, far: Ints, direction: float) -> list[int]:
    """The node that the header names, or else the dead ends on that side. Of those only the outermost in time count."""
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


def _costs(fields: Fields, source: Ints, label: Ints, start: int, settings: Settings) -> _Costs:
    base = fields.setting("base", math.e)
    if base < 0:
        raise InputError("base= is negative")

    def cost(row: int, weight: float) -> Floats:
        if not fields.on_links(row) or not weight:
            return np.zeros(len(source))
        if base == 0:  # plain probabilities, where an absent field stands for 1
            return -weight * np.log(np.where(fields.links[row] == 0, 1.0, fields.links[row]))
        return fields.links[row] * (-weight * (math.log(base) or 1.0))

    has_lm = fields.on_links(body.LANGUAGE) and bool(fields.links[body.LANGUAGE].any())
    is_pocketsphinx = not has_lm and _is_pocketsphinx(fields)
    lm_weight = fields.setting("lmscale", POCKETSPHINX_LM_WEIGHT if is_pocketsphinx else 1.0)
    unit = lm_weight if lm_weight > 0 else 1.0
    unscaled_kaldi = fields.producer is Producer.KALDI and not {"lmscale", "acscale"} & fields.header.keys()
    usual = KALDI_ACOUSTIC_SCALE if unscaled_kaldi else fields.setting("acscale", 1.0) / unit
    acoustic = cost(body.ACOUSTIC, settings.scale(usual))
    if fields.on_links(body.PRONUNCIATION):
        acoustic += cost(body.PRONUNCIATION, fields.setting("prscale", 1.0) / unit)
    if penalty := fields.setting("wdpenalty", 0.0):
        acoustic -= penalty / unit * np.array([word != "!NULL" for word in fields.words])[label]
    file_scale = unit if settings.acoustic_scale is None else 1.0
    if has_lm or (choice := _choice_costs(fields, source, start)) is None:
        return _Costs(acoustic, cost(body.LANGUAGE, lm_weight / unit), has_lm and lm_weight > 0, file_scale)
    if not fields.on_links(body.ACOUSTIC):
        return _Costs(choice, np.zeros(len(source)), True, 1.0)
    share = 1 / POCKETSPHINX_POSTERIOR_WEIGHT if is_pocketsphinx else usual
    return _Costs(acoustic, choice - np.nan_to_num(cost(body.ACOUSTIC, share), posinf=0), False, 1.0)


def _is_pocketsphinx(fields: Fields) -> bool:
    """By its comment, or without it by the layout: posteriors, words on nodes, and the end numbered first."""
    laid_out_so = fields.header.get("end") == "0" and fields.on_links(body.POSTERIOR) and fields.on_nodes(body.WORD)
    return fields.producer is Producer.POCKETSPHINX or laid_out_so


def _choice_costs(fields: Fields, source: Ints, start: int) -> Floats | None:
    """The cost of choosing each link at its source node, if the file has posteriors and they are sound."""
    if not fields.on_links(body.POSTERIOR):
        return None
    posterior = fields.links[body.POSTERIOR]
    posterior = np.maximum(np.exp(posterior) if posterior.min() < 0 else posterior, LEAST_POSTERIOR)
    leaving = np.bincount(source, posterior, fields.nodes.shape[1])
    if not (leaving.max() < 1.5 and leaving[start] > 1e-20):
        return None
    choice: Floats = np.log(leaving.take(source) / posterior)
    return choice


def _times(fields: Fields, source: Ints, target: Ints, start: int) -> tuple[Floats | None, Floats | None]:
    """The times of each link's word, and those of the start node's word."""
    time = fields.nodes[body.TIME] * fields.setting("tscale", 1.0)
    if not fields.on_nodes(body.TIME) or not time.any() or not np.isfinite(time).all():
        return None, None
    is_sphinx4 = fields.header.get("base") == "1.0001" and fields.header.get("end") == "1"
    if fields.on_links(body.WORD) or not (is_sphinx4 or _is_pocketsphinx(fields)):
        return np.column_stack([time.take(source), time.take(target)]), np.array([0.0, time[start]])
    spans = np.empty((len(time), 3))
    _node_spans(time, source, target, np.ascontiguousarray(fields.links[body.POSTERIOR]), spans)
    return spans[:, :2].take(target, axis=0), spans[start, :2]


@kernel
def _node_spans(time: Floats, source: Ints, target: Ints, posterior: Floats, spans: Floats) -> None:
    """Sphinx gives a word's start only. It ends where its likeliest successor starts; column 2 is that posterior."""
    for node in range(len(time)):
        spans[node, 0], spans[node, 1], spans[node, 2] = time[node], time[node], -math.inf
    for link in range(len(source)):
        if posterior[link] > spans[source[link], 2]:
            spans[source[link], 1], spans[source[link], 2] = time[target[link]], posterior[link]
