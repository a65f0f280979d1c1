"""Near matches in lists, as respellings.

A few entries are shortlisted and aligned with each of the input's best paths, and their evidence is added up. Entries
that match the same words are rivals. Costs are negative natural logs, chosen on the EVI development calls.
"""

import functools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain
from operator import add, attrgetter
from typing import NamedTuple

import numpy as np

from slufst._plumbing.arrays import Bools, Ints
from slufst.languages.normalise import matching_words, pieces
from slufst.languages.word_classes import word_classes
from slufst.lattice.lattice import Lattice
from slufst.near.edit_costs import UNIT
from slufst.near.edit_search import EDITS, END, START
from slufst.near.entry_index import EntryIndex, Shortlist, aligned_forms
from slufst.near.hypotheses import LONGEST_SPELLED_RUN, HypothesisEncoder, TokenPath, best_token_paths
from slufst.near.odds import Match, expected_log_odds, log_odds_against_chance, probability, unexpected_log_odds
from slufst.near.respelling import Phrase, Respelling
from slufst.near.sounds import may_be_other_word
from slufst.near.written_numbers import number_words

EXPECTED = Shortlist(size=30, least_share=0.0, most_edits=40 * UNIT, may_be_cut=1)
UNEXPECTED = Shortlist(size=12, least_share=0.35, most_edits=8 * UNIT, may_be_cut=0)
# How many paths are matched, by whether a list is expected and whether the recogniser's LM has ranked them.
HYPOTHESES = {(True, True): 20, (True, False): 8, (False, True): 8, (False, False): 1}
RIVALS = 4  # how many entries the search is offered for the same words
LARGE_LIST = 2000  # one this long has an index of its own, which outlasts `with_entries`

PATH_SCALE = 0.3  # of the recogniser's scores: it knows less than a list about which names there are
INEXACT_COST = 0.7
JOIN_COST = 0.7  # for each word that is split or joined
LEAST_IF_CLOSED, LEAST_IF_OPEN = 0.02, 0.6  # how likely an expected answer must be to be an entry
LEAST_LOG_ODDS, LEAST_RIVAL_LOG_ODDS = 0.0, -3.0  # the same where the list is not expected
LEAST_SHARE = 0.002  # of the rivals' probability, for one of them to be offered
# What a match costs where it was not expected, less its log odds; by whether the model has patterns, which can vouch
# for it. An unexplained word costs the search 10. Chosen on off-topic text.
UNEXPECTED_COSTS = {False: 5.0, True: 7.5}
OTHER_WORD = 0.45  # the most confidence of a match with a word that may be meant as it stands: "Joan" for "John"
_EXACT_MARGIN = 0.1  # by which a respelling that repeats an exact match beats the lattice's own path


class _Candidate(NamedTuple):
    """An entry, with its best alignment. `cost` and `edits` sum over all hypotheses; `spans` has one for each."""

    cost: float
    edits: float
    unexplained: float
    phrase: str
    characters: int
    list_size: int
    hypothesis: int
    spans: Ints
    is_exact: bool = False


class ListMatcher:
    """Matches `lists` of normalised phrases, each with the concepts that use it.

    `is_known` is true of the model's words. If `is_open`, words that no list has may be a value too.
    """

    def __init__(
        self,
        lists: Mapping[tuple[str, ...], Collection[int]],
        language: str,
        is_known: Callable[[str], bool],
        is_open: bool,
        has_patterns: bool,
    ) -> None:
        self._language, self._is_known, self._is_open = language, is_known, is_open
        self._unexpected_cost = UNEXPECTED_COSTS[has_patterns]
        self._function_words = word_classes(language).function_words
        small = [phrases for phrases in lists if len(phrases) < LARGE_LIST]
        self._indexes = [_large_index(phrases, language) for phrases in lists if len(phrases) >= LARGE_LIST]
        self._indexes += [EntryIndex(small, language)] if small else []
        self._users = [[frozenset(lists[phrases]) for phrases in index.lists] for index in self._indexes]
        self._encoder = HypothesisEncoder(language, self.is_ordinary)
        self._wanted = functools.lru_cache(64)(self._lists_wanted)
        self._is_plain = functools.lru_cache(1 << 14)(self._needs_no_match)

    def is_ordinary(self, word: str) -> bool:
        """Whether the model knows `word` apart from its lists."""
        return word in self._function_words or (self._is_known(word) and not self._is_listed(word))

    def respellings(self, lattice: Lattice, expect: tuple[int, ...]) -> list[Respelling]:
        expected, others = self._wanted(expect)
        if not expected and self._has_nothing_near(lattice.words):
            return []
        found: list[Respelling] = []
        windows = best_token_paths(lattice, HYPOTHESES[bool(expected), lattice.has_lm])
        spans = self._encoder.spans(lattice, chain.from_iterable(windows), bool(expected))
        for hypotheses in windows:
            if not expected and all(self._has_nothing_near(each.tokens) for each in hypotheses):
                continue
            heard = self._encoder.rows(hypotheses, spans)
            candidates = self._candidates(expected, heard, hypotheses, EXPECTED) if expected else []
            if candidates:
                rivals, candidates = self._rivals(candidates, hypotheses)
                found += self._for_expected(rivals, hypotheses, lattice.has_lm)
                candidates = [each for each in candidates if each.edits * UNIT < UNEXPECTED.most_edits]
            candidates += self._candidates(others, heard, hypotheses, UNEXPECTED)
            while candidates:
                rivals, candidates = self._rivals(candidates, hypotheses)
                found += self._for_unexpected(rivals, hypotheses)
        return [*dict.fromkeys(found)]

    def _candidates(
        self,
        wanted: Sequence[tuple[EntryIndex, Bools]],
        heard: Ints,
        hypotheses: Sequence[TokenPath],
        shortlist: Shortlist,
    ) -> list[_Candidate]:
        candidates, path_costs = [], np.array([PATH_SCALE * each.cost for each in hypotheses])
        for index, lists in wanted:
            summaries, alignments = aligned_forms(index.arrays, heard, path_costs, lists, shortlist)
            for rank, (form, cost, edits, unexplained, characters, size, best) in enumerate(summaries):
                phrase = index.phrases[form]
                candidates.append(
                    _Candidate(cost, edits, unexplained, phrase, characters, size, best, alignments[rank])
                )
        return candidates

    def _rivals(
        self, candidates: list[_Candidate], hypotheses: Sequence[TokenPath]
    ) -> tuple[list[_Candidate], list[_Candidate]]:
        """The best candidate and those that overlap it, best first; and the others."""
        candidates.sort(key=_cost_of)
        place = candidates[0].hypothesis
        start, end = candidates[0].spans[place, START:].tolist()
        rivals: dict[str, _Candidate] = {}
        others = []
        for each in candidates:
            if each.spans.item(place, START) >= end or each.spans.item(place, END) <= start:
                others.append(each)
            elif each.phrase not in rivals:
                rivals[each.phrase] = self._checked(each, hypotheses) if len(rivals) < RIVALS else each
        return sorted(rivals.values(), key=_cost_of), others

    def _checked(self, candidate: _Candidate, hypotheses: Sequence[TokenPath]) -> _Candidate:
        """The edit search does not see word boundaries or apostrophes, so an exact match is told apart here."""
        tokens = _tokens(candidate, hypotheses)
        words, listed = matching_words(tokens, self._language), candidate.phrase.split()
        if words == listed or (words[1:] == listed and words[0].endswith("'")):
            return candidate._replace(is_exact=True)
        extra = INEXACT_COST + JOIN_COST * (len(words) != len(listed) and min(map(len, tokens)) > 1)
        return candidate._replace(cost=candidate.cost + extra, edits=candidate.edits + extra)

    def _for_expected(
        self, rivals: Sequence[_Candidate], hypotheses: Sequence[TokenPath], has_lm: bool
    ) -> list[Respelling]:
        """The search is to rank the rivals as they are ranked here, wherever in the lattice they were found."""
        best = rivals[0]
        if best.is_exact and (best.hypothesis == 0 or not has_lm):
            return []
        if self._is_all_ordinary(best, hypotheses):
            return self._for_unexpected(rivals, hypotheses)
        match = _match(best, hypotheses)
        listed = probability(expected_log_odds(match))
        limit = listed if best.is_exact else min(listed, probability(log_odds_against_chance(match)))
        if not best.is_exact and (limit < LEAST_IF_OPEN if self._is_open else listed < LEAST_IF_CLOSED):
            return []
        offered, share = _offered(rivals)
        costs = [each.cost - best.cost - hypotheses[each.hypothesis].cost - math.log(listed) for each in offered]
        shift = max([0.0, *(cost + _EXACT_MARGIN for cost, each in zip(costs, offered) if each.is_exact)])
        return [
            respelling
            for each, cost in zip(offered, costs)
            for respelling in self._respellings(each, hypotheses, cost - shift, share * limit)
        ]

    def _for_unexpected(self, rivals: Sequence[_Candidate], hypotheses: Sequence[TokenPath]) -> list[Respelling]:
        if rivals[0].is_exact:
            return []
        rated = [(each, unexpected_log_odds(_match(each, hypotheses))) for each in rivals]
        rated = [(each, odds) for each, odds in rated if each.is_exact or odds >= LEAST_RIVAL_LOG_ODDS]
        if not rated or rated[0][0].is_exact or rated[0][1] < LEAST_LOG_ODDS:
            return []
        (best, odds), rivals = rated[0], [each for each, _ in rated]
        if self._is_all_ordinary(best, hypotheses) and best.spans[best.hypothesis, EDITS]:
            return []
        offered, share = _offered(rivals)
        cost = max(INEXACT_COST, self._unexpected_cost - odds) - best.cost
        return [
            respelling
            for each in offered
            if not each.is_exact
            for respelling in self._respellings(each, hypotheses, cost + each.cost, share * probability(odds))
        ]

    def _respellings(
        self, candidate: _Candidate, hypotheses: Sequence[TokenPath], cost: float, confidence: float
    ) -> list[Respelling]:
        """An elided word that opens the span is kept, as it was said and in full."""
        start, end = candidate.spans[candidate.hypothesis, START:].tolist()
        path = hypotheses[candidate.hypothesis]
        words, openings = tuple(candidate.phrase.split()), list[Phrase]([()])
        if (first := "".join(pieces(path.tokens[start], self._language)[:1])).endswith("'") and first != words[0]:
            elisions = word_classes(self._language).elisions
            openings = [(word,) for word in (first, *elisions) if elisions.get(word, word) == first]
        if not candidate.is_exact and self._has_other_word(path.tokens[start:end], words):
            confidence = min(confidence, OTHER_WORD)
        arcs = tuple(path.arcs[start:end])
        return [Respelling(arcs, (*own, *words), cost, confidence, not candidate.is_exact) for own in openings]

    def _has_other_word(self, tokens: Sequence[str], listed: Phrase) -> bool:
        """The words that agree are no evidence for one that does not: "Joan Smith" is as common as "John Smith"."""
        said, numbers = matching_words(tokens, self._language), number_words(self._language)
        pairs = zip(said, listed) if len(said) == len(listed) else ()
        return any(own not in numbers and may_be_other_word(word, own, self._language) for word, own in pairs)

    def _is_all_ordinary(self, candidate: _Candidate, hypotheses: Sequence[TokenPath]) -> bool:
        return all(
            len(token) > 1 and token.isalpha() and self.is_ordinary(token.lower())
            for token in _tokens(candidate, hypotheses)
        )

    def _is_listed(self, word: str) -> bool:
        return any(word in index.words for index in self._indexes)

    def _needs_no_match(self, token: str) -> bool:
        words = pieces(token, self._language)
        return all(self.is_ordinary(word) and (len(word) > 1 or word in self._function_words) for word in words)

    def _has_nothing_near(self, tokens: Sequence[str]) -> bool:
        """Whether all `tokens` are ordinary words, and no two neighbours make a listed word."""
        if not all(map(self._is_plain, tokens)):
            return False
        joined = [*map(str.lower, map(add, tokens, tokens[1:]))]
        return all(index.words.isdisjoint(joined) for index in self._indexes)

    def _lists_wanted(self, expect: tuple[int, ...]) -> list[list[tuple[EntryIndex, Bools]]]:
        """For the expected lists and then for the others: each index that has some, and a mask of its lists."""
        masks = [np.array([not own.isdisjoint(expect) for own in users]) for users in self._users]
        return [
            [(index, mask == expected) for index, mask in zip(self._indexes, masks) if expected in mask]
            for expected in (True, False)
        ]


_cost_of = attrgetter("cost")


@functools.lru_cache(maxsize=8)
def _large_index(phrases: tuple[str, ...], language: str) -> EntryIndex:
    return EntryIndex([phrases], language)


def _tokens(candidate: _Candidate, hypotheses: Sequence[TokenPath]) -> Sequence[str]:
    start, end = candidate.spans[candidate.hypothesis, START:].tolist()
    return hypotheses[candidate.hypothesis].tokens[start:end]


def _match(candidate: _Candidate, hypotheses: Sequence[TokenPath]) -> Match:
    tokens = _tokens(candidate, hypotheses)
    spelled = sum(len(token) <= LONGEST_SPELLED_RUN for token in tokens) / len(tokens)
    characters = min(candidate.characters, sum(map(len, tokens)) + 1)
    return Match(candidate.edits, candidate.unexplained, characters, candidate.list_size, spelled)


def _offered(rivals: Sequence[_Candidate]) -> tuple[list[_Candidate], float]:
    """The first rivals, and their share of the probability of all. The search divides that among their values.

    Near ones take the span of the best, since the search would favour a longer span over a better match.
    """
    best = rivals[0]
    masses = [math.exp(best.cost - each.cost) for each in rivals]
    total = sum(masses)
    return [
        each if each.is_exact else each._replace(hypothesis=best.hypothesis, spans=best.spans)
        for each, mass in zip(rivals[:RIVALS], masses)
        if mass >= LEAST_SHARE * total or each.is_exact
    ], sum(masses[:RIVALS]) / total
