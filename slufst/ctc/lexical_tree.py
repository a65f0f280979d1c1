"""A vocabulary as a prefix tree of letters, with an edge for every way in which a model's tokens can spell it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Ints, Records
from slufst._plumbing.jit import kernel
from slufst.ctc.growing import grown
from slufst.ctc.token_table import TokenTable
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import step
from slufst.fst.trie import build_trie
from slufst.languages.normalise import pieces

# A word may start at OPEN with any token. After a word, at CLOSED, a word boundary has to come first.
CLOSED, OPEN = 0, 1
NO_WORD = -1

# `word` ends at a node, and the search then goes on from `after`. `tokens` is the fewest that spell so far.
TREE_NODE = np.dtype(
    [("first", "i4"), ("stop", "i4"), ("word", "i4"), ("after", "i4"), ("parent", "i4"), ("tokens", "i4")]
)
TREE_EDGE = np.dtype([("token", "i4"), ("target", "i4")])

# Scripts that put no space between words: Thai, Lao, Burmese, Khmer, kana and Chinese characters.
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_APOSTROPHES = "'’‘ʼ"
_SIGNS = "%&"  # punctuation to Unicode, but spoken


class LexicalTree(NamedTuple):
    """A node's edges are `edges[first:stop]`."""

    nodes: Records
    edges: Records
    ends: Ints  # the node of each word
    lengths: Ints  # its letters


def build_tree(words: Sequence[str], table: TokenTable, language: str) -> LexicalTree:
    """The tree of distinct normalised `words`. A node has a higher number than its parent."""
    texts = folded_texts(table, language)
    letters = build_trie([" " + word for word in words] or [" "])  # so its first states are CLOSED and OPEN
    usable = [column for column, text in enumerate(texts) if text and " " not in text[1:]]
    tokens = build_trie([texts[column] for column in usable] or [" "])
    ends = _ends(tokens, [texts[column] for column in usable])
    order = np.argsort(ends, kind="stable")
    columns = np.array(usable, np.int32)[order]
    offsets = np.searchsorted(ends[order], np.arange(len(tokens.automaton.states) + 1))
    relabel = np.array([tokens.labels.get(letter, 0) for letter in letters.words], np.int32)
    firsts, edges = _spell(*letters.automaton, *tokens.automaton, relabel, offsets, columns)

    nodes = np.zeros(len(letters.automaton.states), TREE_NODE)
    nodes["word"], word_ends = NO_WORD, _ends(letters, [" " + word for word in words])
    nodes["word"][word_ends] = np.arange(len(words))
    spaced = any(text.startswith(" ") for text in texts)
    nodes["after"] = CLOSED if spaced else OPEN
    nodes["after"][word_ends[[_needs_no_space(word) for word in words]]] = OPEN
    nodes["first"], nodes["stop"] = firsts[:-1], firsts[1:]
    nodes["first"][OPEN] = 0  # it has the edges of CLOSED too, since a boundary may come twice
    _measure(*letters.automaton, nodes, edges)
    return LexicalTree(nodes, edges, word_ends, np.fromiter(map(len, words), np.int64, len(words)))


@lru_cache(maxsize=16)
def folded_texts(table: TokenTable, language: str) -> tuple[str, ...]:
    """What each token adds to a normalised word: no case, accents or punctuation, but figures as they are."""
    return tuple(re.sub(" +", " ", "".join([_folded(run, language) for run in _runs(text)])) for text in table.texts)


def _runs(text: str) -> list[str]:
    """`text` cut into runs of letters with their marks, and single other characters."""
    kinds = "".join("w" if unicodedata.category(character)[0] in "LM" else "." for character in text)
    return [text[slice(*run.span())] for run in re.finditer(r"w+|\.", kinds)]


def _folded(run: str, language: str) -> str:
    category = unicodedata.category(run[0])
    if run in _APOSTROPHES:
        return "'"
    if category == "Pd" or run.isspace():
        return " "
    if category[0] in "LM":
        return "".join(pieces(run, language))
    return "" if category[0] == "P" and run not in _SIGNS else run


def _needs_no_space(word: str) -> bool:
    """Whether the next word may follow at once, as it does after the French `l'`."""
    return word.endswith("'") or (not word.isascii() and UNSPACED.match(word[-1]) is not None)


def _ends(trie: Acceptor, texts: Sequence[str]) -> Ints:
    """The state in which each of `texts` ends."""
    labels = np.fromiter(map(trie.labels.__getitem__, "".join(texts)), np.int32)
    return _walk(*trie.automaton, labels, np.fromiter(map(len, texts), np.int32, len(texts)))


@kernel
def _walk(states: Records, arcs: Records, labels: Ints, lengths: Ints) -> Ints:
    ends, position = np.zeros(len(lengths), np.int32), 0
    for text in range(len(lengths)):
        for _ in range(lengths[text]):
            ends[text], position = step(states, arcs, ends[text], labels[position])[0], position + 1
    return ends


@kernel
def _measure(states: Records, arcs: Records, nodes: Records, edges: Records) -> None:
    """Set each node's `parent` and `tokens`. A word's boundary counts, but only once the word has begun."""
    for state in range(OPEN, len(nodes)):
        for arc in arcs[states[state].first : states[state].stop]:
            nodes[arc.target].parent = state
    for state in range(len(nodes)):
        is_reached = state <= OPEN or nodes[state].tokens > 0
        for edge in edges[nodes[state].first : nodes[state].stop * is_reached]:
            target = nodes[edge.target]
            if not 0 < target.tokens <= nodes[state].tokens + 1:
                target.tokens = nodes[state].tokens + 1
    nodes[OPEN].tokens = 0


@kernel
def _spell(
    states: Records, arcs: Records, token_states: Records, token_arcs: Records, relabel: Ints, offsets: Ints,
    columns: Ints,
) -> tuple[Ints, Records]:  # fmt: skip
    """Walk the trie of tokens from each state of the trie of words. Returns each state's first edge, and the edges.

    The tokens that end in state `i` of their trie are `columns[offsets[i]:offsets[i + 1]]`.
    """
    stack, firsts = np.empty((len(token_states), 2), np.int32), np.zeros(len(states) + 1, np.int32)
    edges, size = np.empty(2 * len(states), TREE_EDGE), 0
    for source in range(len(states)):
        stack[0, 0], stack[0, 1], depth = source, 0, 1
        while depth:
            depth -= 1
            state, spelled = stack[depth, 0], stack[depth, 1]
            for token in columns[offsets[spelled] : offsets[spelled + 1]]:
                edges = grown(edges, size + 1)
                edges[size].token, edges[size].target, size = token, state, size + 1
            for arc in arcs[states[state].first : states[state].stop]:
                longer = step(token_states, token_arcs, spelled, relabel[arc.label])[0]
                if longer >= 0:
                    stack[depth, 0], stack[depth, 1], depth = arc.target, longer, depth + 1
        firsts[source + 1] = size
    return firsts, edges[:size]
