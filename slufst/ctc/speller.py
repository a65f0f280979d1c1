"""From CTC posteriors to a compact word lattice over one model's vocabulary."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from slufst._plumbing.arrays import Floats, Ints, Records
from slufst._plumbing.jit import kernel
from slufst._plumbing.jit.pinning import pinned
from slufst.ctc.beam_search import SpellingGraph, search
from slufst.ctc.default_weights import CTC_DEFAULTS, Family
from slufst.ctc.determinise import word_arcs
from slufst.ctc.emissions import CTC, Posteriors
from slufst.ctc.greedy import Transcriber
from slufst.ctc.lexical_tree import NO_WORD, build_tree, folded_texts
from slufst.ctc.look_ahead import pruning_lm
from slufst.ctc.search_options import SearchOptions
from slufst.ctc.token_table import TokenTable
from slufst.ctc.trellis import highest_best_word
from slufst.languages.normalise import matching_words
from slufst.lattice.lattice import Lattice
from slufst.ngram.classes import ClassNgram

LEAST_WIDENING = 0.4  # under that, the search may keep no path that completes a word
EXPECTING_WIDENING = 1.3
# A best path with a word outside the vocabulary may have pushed a poor match out of the beam, so that is searched
# again with a beam this much wider. Few utterances in the domain need it.
SECOND_WIDENING = 1.35
# The pruning counts only this much of a list word's cost within its list, or one name in 100,000 would be past the beam
# at its first token. Chosen on coffee orders with the drinks hidden among random names.
LIST_COST_SHARE = 0.5
ARCS_PER_FRAME, SPARE_ARCS = 2, 1000  # bound the size of a lattice under the default beam
LARGEST_FIGURE = 100  # numbers in figures are searched up to this; larger ones come only from the greedy transcript


class Speller:
    """Spells a `vocabulary` of normalised words in any model's tokens. Safe to share between threads."""

    def __init__(self, vocabulary: Sequence[str], word_lm: ClassNgram, language: str, family: Family) -> None:
        options = CTC_DEFAULTS[family].search
        self._for_table = lru_cache(maxsize=4)(partial(_TableSpeller, vocabulary, word_lm, language, options))

    def lattice(self, posteriors: Posteriors, widening: float = 1.0, expecting: bool = False) -> Lattice:
        """The likely word strings, each once, with the cost of its best CTC alignment as `acoustic`.

        Words of the greedy transcript that the vocabulary lacks are there too, with their price as `language`. The
        word LM only prunes, and its costs are left out. Every beam is multiplied by `widening`. If the decoder is
        `expecting` a concept, they are wider still, since a bare answer is rare among whole sentences.
        """
        widening = max(widening, LEAST_WIDENING) * (EXPECTING_WIDENING if expecting else 1.0)
        return self._for_table(posteriors.tokens).lattice(posteriors, widening)


@lru_cache(maxsize=16)
def _pinned_options(usual: SearchOptions, widening: float) -> tuple[SearchOptions, SearchOptions]:
    """For the first search and for the second."""
    first = usual.widened(widening)
    return pinned(first), pinned(first._replace(beam=SECOND_WIDENING * first.beam))


class _TableSpeller:
    def __init__(
        self, vocabulary: Sequence[str], word_lm: ClassNgram, language: str, options: SearchOptions, table: TokenTable
    ) -> None:
        self._word_lm, self._language, self._options = word_lm, language, options
        self._folded, self._emissions = folded_texts(table, language), word_lm.emissions.copy()
        self._emissions["cost"] *= LIST_COST_SHARE
        self._emissions["cost"][0] = options.novelty
        self._words = [word for word in vocabulary if word.isalpha() or _is_spoken(word, language)]
        self._numbers = dict(zip(self._words, range(len(self._words))))
        rows = [[row] for row in word_lm.rows(self._words).tolist()]
        if any(text.strip().isdigit() for text in self._folded):
            rows += self._add_figures()
        self._graph = pinned(self._spelling_graph(table, rows))
        self._transcriber = Transcriber(table, self._numbers, word_lm, language)

    def lattice(self, posteriors: Posteriors, widening: float) -> Lattice:
        spellings, spans, rows = self._transcriber.words(posteriors.greedy)
        scores, seconds = posteriors.log_probabilities, posteriors.frame_seconds
        heard = scores, posteriors.greedy, spans, self._emissions.take(rows), self._graph
        first, second = _pinned_options(self._options, widening)
        points = search(*heard, first)
        if len(spans) and highest_best_word(points) >= len(self._words):
            points = search(*heard, second)
        max_arcs = int(SPARE_ARCS * min(max(widening, 1.0), 7.0) ** 2) + ARCS_PER_FRAME * len(scores)
        words, arcs, costs, frames = _columns(
            points, self._options.kept * widening, max_arcs, len(self._words) + len(spans)
        )
        used = "", *[spellings.get(word) or self._words[word] for word in words.tolist()]
        times = None if seconds is None else frames * seconds
        return Lattice(used, arcs[0], arcs[1], arcs[2], costs[0], costs[1], False, times, posteriors.id, origin=CTC)

    def _add_figures(self) -> list[list[int]]:
        """Add the numbers in figures whose words are known, and return the LM rows of each."""
        rows = []
        for figure in map(str, range(LARGEST_FIGURE + 1)):
            words = matching_words([figure], self._language)
            if figure not in self._numbers and all(word in self._numbers for word in words):
                self._numbers[figure] = len(self._words)
                self._words.append(figure)
                rows.append(list(map(self._word_lm.row, words)))
        return rows

    def _spelling_graph(self, table: TokenTable, rows: Sequence[Sequence[int]]) -> SpellingGraph:
        tree = build_tree(self._words, table, self._language)
        emissions = self._emissions.take(np.array([row for own in rows for row in own], np.int64))
        lm = pruning_lm(self._word_lm, np.cumsum([0, *map(len, rows)]), emissions, tree)
        mask = -np.array([not text for text in self._folded], np.int32)
        return SpellingGraph(tree.nodes, tree.edges, np.flatnonzero(mask).astype(np.int32), mask, lm)


def _is_spoken(word: str, language: str) -> bool:
    """False for the marks in a vocabulary, such as `<unk>` and the break between two numerals."""
    return word[0] != "<" and any(map(str.isalnum, word)) and matching_words([word], language) == [word]


@kernel
def _columns(points: Records, beam: float, max_arcs: int, word_count: int) -> tuple[Ints, Ints, Floats, Floats]:
    """The words in use; and each arc's source, target and label, its acoustic cost and price, and its frames."""
    arcs = word_arcs(points, beam, max_arcs)
    labels, words, count = np.zeros(word_count, np.int32), np.empty(len(arcs), np.int32), 0
    numbers, costs, frames = np.empty((3, len(arcs)), np.int32), np.empty((2, len(arcs))), np.empty((len(arcs), 2))
    for index in range(len(arcs)):
        arc = arcs[index]
        if arc.word != NO_WORD and not labels[arc.word]:
            labels[arc.word], words[count], count = count + 1, arc.word, count + 1
        label = 0 if arc.word == NO_WORD else labels[arc.word]
        numbers[0, index], numbers[1, index], numbers[2, index] = arc.source, arc.target, label
        costs[0, index], costs[1, index] = arc.acoustic, arc.price
        frames[index, 0], frames[index, 1] = (float(arc.began), float(arc.ended)) if label else (np.nan, np.nan)
    return words[:count], numbers, costs, frames
