"""A frame-synchronous Viterbi beam search through the lexical tree, pruned with the word LM.

Hypotheses recombine if they have the same LM history, tree node and last token. The better goes on, and the trellis
keeps the other, so no word string within the beam is lost, and each keeps the cost of its own best alignment.
"""

from typing import Any, NamedTuple

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.hashing import HASH_MULTIPLIER
from slufst._plumbing.jit import kernel, lean_kernel, vector_kernel
from slufst.ctc.growing import grown
from slufst.ctc.lexical_tree import CLOSED, NO_WORD, OPEN
from slufst.ctc.look_ahead import PruningLm, look_ahead
from slufst.ctc.search_options import SearchOptions
from slufst.ctc.trellis import NO_POINT, POINT, START
from slufst.fst.automaton import step

MAX_ACTIVE = 600  # hypotheses carried to the next frame; the beam narrows to fit
MAX_POINTS = 4_000_000  # about 150 MB, shared out over the frames of a long input
MAX_FRAME_COST = 100.0  # stands for a probability of zero, so that some path always reaches the end
_CAPACITY = 4096  # hypotheses made in one frame, and points
_BLANK = -1

# A word of the greedy transcript that the tree cannot spell. It fills the frames from `began` to `last`, and its LM
# tokens are `emissions[first:stop]`. It may follow a word at once if it `opens` with a boundary of its own. A number
# in figures, or a hesitation, is such a span too, but is not priced as unknown.
UNKNOWN_SPAN = np.dtype(
    [("began", "i8"), ("last", "i8"), ("word", "i8"), ("first", "i8"), ("stop", "i8"), ("opens", "i8"),
     ("after", "i8"), ("tokens", "i8"), ("is_unknown", "i8")]
)  # fmt: skip

# `score` leaves the look-ahead out, `rank` has it. `acoustic` is the cost since `point`.
_HYPOTHESIS = np.dtype(
    [("history", "i4"), ("node", "i4"), ("token", "i4"), ("point", "i4"), ("began", "i4"), ("acoustic", "f4"),
     ("score", "f8"), ("rank", "f8")],
    align=True,
)  # fmt: skip
_COUNTS = np.dtype(
    [("frame", "i4"), ("size", "i4"), ("points", "i4"), ("last_point", "i4"), ("waiting", "i4"), ("best", "f8"),
     ("beam", "f8")],
    align=True,
)  # fmt: skip


class SpellingGraph(NamedTuple):
    """The lexical tree and its LM."""

    nodes: Records
    edges: Records
    silent: Ints  # the columns that count as the blank
    mask: Ints  # all bits set for those columns, none for the others
    lm: PruningLm


class _Frame(NamedTuple):
    new: Records  # the hypotheses of the frame being built, and a spare one
    slots: Ints  # a hash table over them, in which each entry also holds its frame
    points: Records
    counts: Records  # one record, so that kernels can change it


@kernel
def search(
    scores: Floats, greedy: Ints, spans: Records, span_emissions: Records, graph: SpellingGraph, options: SearchOptions
) -> Records:
    """The trellis of log probabilities `scores`. Its last point is the end of every path."""
    old, new = np.empty(MAX_ACTIVE + 1, _HYPOTHESIS), np.empty(_CAPACITY + 1, _HYPOTHESIS)
    waiting = np.empty(MAX_ACTIVE + 1, _HYPOTHESIS)
    slots, points, counts = np.zeros(2 * _CAPACITY, np.int32), np.empty(2 * _CAPACITY, POINT), np.zeros(1, _COUNTS)
    blanks, bests = np.empty(len(scores), np.float32), np.empty(len(scores), np.float32)
    _frame_costs(scores, scores.view(np.int32), graph, blanks, bests.view(np.int32))
    state = counts[0]
    _begin(old[0], points[START], graph.lm.start)
    size, state.points, state.beam, span, frame = 1, 1, options.beam, 0, 0
    while frame < len(scores):
        blank, stop = blanks[frame], frame + 1
        certain = bests[frame] > blank + options.blank
        while certain and stop < len(scores) and bests[stop] > blanks[stop] + options.blank:
            blank, stop = blank + blanks[stop], stop + 1
        points = grown(points, state.points + _CAPACITY)
        state.last_point = state.points + min(_CAPACITY, (MAX_POINTS - state.points) // (len(scores) - frame))
        state.frame, state.size, state.best = frame, 0, state.best + options.scale * blank
        work = _Frame(new, slots, points, counts)
        _advance(old[:size], scores[frame], blank, np.inf if certain else bests[frame], graph, options, work)
        if span < len(spans):
            _follow_span(old[:size], waiting, spans[span], span_emissions, scores, greedy, graph, options, work)
            span += frame == spans[span].last
        size, state.beam = _prune(new[: state.size], old, state.best, options.beam)
        frame = stop
    points = grown(points, state.points + 2 * size + 1)
    _finish(old[:size], graph, options, _Frame(new, slots, points, counts))
    return points[: state.points]


@vector_kernel
def _frame_costs(scores: Floats, bits: Ints, graph: SpellingGraph, blanks: Floats, best_bits: Ints) -> None:
    """The cost of the blank in each frame, and that of the best other token. Floats compare faster as integers."""
    mask = graph.mask
    for frame in range(len(scores)):
        least, blank = np.int32(0x7FFFFFFF), np.float32(MAX_FRAME_COST)
        for token in range(bits.shape[1]):
            least = min(least, np.int32((bits[frame, token] | mask[token]) & 0x7FFFFFFF))
        for token in graph.silent:
            blank = min(blank, -scores[frame, token])
        blanks[frame], best_bits[frame] = blank, least


@lean_kernel
def _begin(hypothesis: Any, point: Any, history: int) -> None:
    hypothesis.history, hypothesis.node, hypothesis.token, hypothesis.point = history, OPEN, _BLANK, START
    hypothesis.began, hypothesis.acoustic, hypothesis.score, hypothesis.rank = 0, 0.0, 0.0, 0.0
    point.first, point.second, point.word = NO_POINT, NO_POINT, NO_WORD
    point.began, point.ended, point.price = 0, 0, 0.0


@lean_kernel
def _advance(
    old: Records, row: Floats, blank: float, least: float, graph: SpellingGraph, options: SearchOptions, work: _Frame
) -> None:
    """Extend each hypothesis by the blank, by its last token again, and by each edge. No token costs under `least`."""
    state, scale = work.counts[0], options.scale
    beam, allowed = state.beam, max(1, state.last_point - state.points)
    for index in range(len(old)):
        source = old[index]
        # As the frame's room runs out, the beam narrows, so that what is left goes to the best.
        free = min(1 - state.size / _CAPACITY, (state.last_point - state.points) / allowed)
        state.beam = beam if free > 0.6 else min(beam, MAX_FRAME_COST) * free
        # The first is the best one between words. Its blank is never pruned, so a path always reaches the end.
        if index == 0 or source.rank + scale * blank <= state.best + state.beam:
            _add(_extended(source, source.node, _BLANK, blank, scale, work), options, work)
        room = min((state.best + state.beam - source.rank) / scale, options.token, MAX_FRAME_COST)
        if least > room:
            continue
        if source.token != _BLANK and -row[source.token] <= room:
            _add(_extended(source, source.node, source.token, -row[source.token], scale, work), options, work)
        node = graph.nodes[source.node]
        for edge in graph.edges[node.first : node.stop]:
            if -row[edge.token] <= room and edge.token != source.token:
                _take_edge(source, edge, -row[edge.token], graph, options, work)


@lean_kernel
def _take_edge(source: Any, edge: Any, cost: float, graph: SpellingGraph, options: SearchOptions, work: _Frame) -> None:
    state, target, lm = work.counts[0], graph.nodes[edge.target], graph.lm
    if edge.target == OPEN:
        _add(_extended(source, OPEN, edge.token, cost, options.scale, work), options, work)
        return
    history, paid, least = look_ahead(lm, source.history, edge.target)
    paid -= options.token_bonus * (target.tokens - graph.nodes[source.node].tokens)
    paid -= options.word_bonus * (source.node <= OPEN)
    score, began = source.score + options.scale * cost + paid, state.frame if source.node <= OPEN else source.began
    if score + least > state.best + state.beam:
        return
    if target.stop > target.first:
        extended = _extended(source, edge.target, edge.token, cost, options.scale, work)
        extended.history, extended.began, extended.score, extended.rank = history, began, score, score + least
        _add(extended, options, work)
    if target.word != NO_WORD:
        extended = _extended(source, target.after, edge.token, cost, options.scale, work)
        extended.history, extended.began, extended.score = history, began, score
        emissions = lm.emissions[lm.offsets[target.word] : lm.offsets[target.word + 1]]
        price = -options.token_bonus * target.tokens
        _end_word(extended, target.word, emissions, price, lm, options, work)


@lean_kernel
def _extended(source: Any, node: int, token: int, cost: float, scale: float, work: _Frame) -> Any:
    """`source` one frame on, in the spare record."""
    work.new[-1] = source
    extended = work.new[-1]
    extended.node, extended.token = node, token
    extended.acoustic += cost
    extended.score += scale * cost
    extended.rank += scale * cost
    return extended


@lean_kernel
def _end_word(
    hypothesis: Any, word: int, emissions: Records, price: float, lm: PruningLm, options: SearchOptions, work: _Frame
) -> None:
    """Pay the LM for a word. Its `price` has been paid, and is only noted."""
    state, history = work.counts[0], hypothesis.history
    for emission in emissions:
        history, cost = step(lm.states, lm.arcs, history, emission.label)
        hypothesis.score += cost + emission.cost
    if hypothesis.score <= state.best + state.beam and state.points < state.last_point:
        point = _new_point(hypothesis, work)
        point.word, point.price, point.began, point.ended = word, price, hypothesis.began, state.frame + 1
        hypothesis.history, hypothesis.rank = history, hypothesis.score
        _add(hypothesis, options, work)


@lean_kernel
def _new_point(hypothesis: Any, work: _Frame) -> Any:
    """A point with no word, to which `hypothesis` is moved."""
    state = work.counts[0]
    point = work.points[state.points]
    point.first, point.second, point.word, point.acoustic = hypothesis.point, NO_POINT, NO_WORD, hypothesis.acoustic
    hypothesis.point, hypothesis.acoustic = state.points, 0.0
    state.points += 1
    return point


@lean_kernel
def _add(hypothesis: Any, options: SearchOptions, work: _Frame) -> None:
    state = work.counts[0]
    key = (np.int64(hypothesis.history) << 40) + (np.int64(hypothesis.node) << 16) + hypothesis.token
    slot, stamp = key * HASH_MULTIPLIER >> 40, (state.frame + 1) * _CAPACITY
    while True:
        slot &= len(work.slots) - 1
        if work.slots[slot] < stamp:  # left over from an earlier frame
            if state.size == _CAPACITY:
                return
            work.new[state.size], work.slots[slot] = hypothesis, stamp + state.size
            state.size += 1
            break
        rival = work.new[work.slots[slot] - stamp]
        if rival.node == hypothesis.node and rival.history == hypothesis.history and rival.token == hypothesis.token:
            if hypothesis.score < rival.score:
                _join(hypothesis, rival, options, work)
                work.new[work.slots[slot] - stamp] = hypothesis
            else:
                _join(rival, hypothesis, options, work)
            break
        slot += 1
    state.best = min(state.best, hypothesis.rank)


@lean_kernel
def _join(better: Any, worse: Any, options: SearchOptions, work: _Frame) -> None:
    """Recombine: note in the trellis that the paths of `worse` continue through `better`."""
    state, behind = work.counts[0], worse.score - better.score
    if behind <= options.kept and better.point != worse.point and state.points < state.last_point:
        point = _new_point(better, work)
        point.second, point.second_acoustic, point.behind = worse.point, worse.acoustic, behind


@lean_kernel
def _follow_span(
    old: Records, waiting: Records, span: Any, emissions: Records, scores: Floats, greedy: Ints, graph: SpellingGraph,
    options: SearchOptions, work: _Frame,
) -> None:  # fmt: skip
    """Set aside, unpruned, the hypotheses between words where `span` begins, and extend them by it where it ends."""
    state = work.counts[0]
    if state.frame == span.began:
        state.waiting = 0
        for source in old:
            if (source.node == OPEN or (source.node == CLOSED and span.opens)) and source.token != greedy[span.began]:
                waiting[state.waiting] = source
                state.waiting += 1
    if state.frame == span.last:
        state.beam = options.beam
        cost = 0.0
        for frame in range(span.began, span.last + 1):
            cost -= scores[frame, greedy[frame]]
        price = options.unknown_price + options.token_price * span.tokens
        price = price * span.is_unknown - options.token_bonus * span.tokens
        for source in waiting[: state.waiting]:
            extended = _extended(source, span.after, greedy[span.last], cost, options.scale, work)
            extended.began, extended.score = span.began, extended.score + price - options.word_bonus
            _end_word(extended, span.word, emissions[span.first : span.stop], price, graph.lm, options, work)


@lean_kernel
def _prune(new: Records, old: Records, best: float, beam: float) -> tuple[int, float]:
    """Copy the best hypotheses to `old`, the best one between words first. Returns their count and the next beam."""
    first, limit = 0, best + beam
    for index in range(len(new)):
        if new[index].node <= OPEN and new[index].rank < new[first].rank:
            first = index
    while len(new) > MAX_ACTIVE and _count_within(new, limit) > MAX_ACTIVE and limit > best + 0.01:
        limit = best + min(0.85 * (limit - best), MAX_FRAME_COST)
    old[0], size = new[first], 1
    for index in range(len(new)):
        if new[index].rank <= limit and index != first and size <= MAX_ACTIVE:
            old[size], size = new[index], size + 1
    return size, min(beam, 1.2 * (limit - best))


@lean_kernel
def _count_within(hypotheses: Records, limit: float) -> int:
    count = 0
    for hypothesis in hypotheses:
        count += hypothesis.rank <= limit
    return count


@lean_kernel
def _finish(old: Records, graph: SpellingGraph, options: SearchOptions, work: _Frame) -> None:
    """Join the hypotheses that stand between words, with the cost of the sentence's end, in one last point."""
    work.counts[0].last_point, best = len(work.points), 0
    for index in range(len(old)):
        if old[index].node <= OPEN:
            old[index].score += graph.lm.states[old[index].history].final
            if old[index].score < old[best].score:
                _join(old[index], old[best], options, work)
                best = index
            elif index != best:
                _join(old[best], old[index], options, work)
    _new_point(old[best], work)
