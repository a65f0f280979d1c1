"""Respellings that give the rules for letters and digits one character a word.

Costs are negative natural logs, chosen on the EVI development calls. Some are set against what the search charges
for a word that nothing explains: about 3 for a function word and 10 for any other.
"""

import functools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from slufst.languages.normalise import ends_with_numeral, is_hesitation
from slufst.languages.word_classes import word_classes
from slufst.lattice.lattice import Lattice
from slufst.near.characters import MAX_TOKENS_KEPT, NUMBER_COST, CharacterReader, Successors, written
from slufst.near.respelling import Phrase, Respelling

RUN_COST = 0.3  # "XK47", "TW"
LOWER_CASE_RUN_COST = 1.5  # "tw"
HESITATION_RUN_COST = -5.0  # "ER" in capitals, which the search would otherwise skip for nothing
WORD_RUN_COST = 5.0  # "at" as A and T, which is tried only among repairs
PUNCTUATED_RUN_COST = 4.0  # "23/11/1961" is more often a date, and "1,500" an amount
CUT_NUMBER_COST = 3.0  # "twenty two" is seldom 20 and then 2
# A sound-alike beside an ordinary word is more often a word itself, as in "AB12 for the order".
EDGE_COSTS = {True: 2.5, False: 9.0}  # by whether it is a function word
LEADING_EDGE_SHARE = 0.6

# Repairs, which are tried only where a code of a stated format is expected.
REPAIR_COST = 3.5
USUAL_ERROR_COST, LESS_USUAL_COST = 4.2, 0.7
SIGN_COST = -1.5  # a lone sign is a misheard word, as "+" is "and" for N, but the search skips it for nothing
STUTTER_COST = 3.0  # the recogniser wrote a character twice
STRAY_COST = 6.5  # it added some other character
INITIAL_COST = 7.0  # among words of the spelling alphabet, any word may stand for its first letter
REPAIR_DOUBT = 0.1  # a repair leaves a confidence of exp(-REPAIR_DOUBT * cost)

LONGEST_RUN, LONGEST_LOWER_CASE_RUN = 40, 4
_UNPRONOUNCEABLE = re.compile(r"^[^aeiouy]+$|(?!ck)([^aeiouylmnrsw])(?!\1)[^aeiouyhlrstw]")
_LETTERS = frozenset(ascii_lowercase)
_TENS = re.compile(r"(?<=[4-9])0")  # "nine T" is written 90
_OTHER_NUMERAL = re.compile(r"\d[/:,]\d|[$€£¥%]")

type _Reading = tuple[str, float, bool]  # the characters, their cost, and whether they are a repair


class CodeUse(NamedTuple):
    """How a model's grammars use the rules for codes.

    Attributes:
        shortest: the fewest characters that any of those rules reads.
        only_digits: whether none of them reads a letter.
        writes_letters: whether a format has letters of its own, so that their names must be respelled too.
        has_numbers: whether a format has numbers of another kind, so that digits must be respelled as words. Otherwise
            they are figures, which no other rule reads: "to" may be 2 in a code, but is never a number of rooms.
    """

    shortest: int
    only_digits: bool
    writes_letters: bool
    has_numbers: bool


class SpelledCodes:
    """`is_known` is true of the model's words."""

    def __init__(self, reader: CharacterReader, language: str, is_known: Callable[[str], bool], use: CodeUse) -> None:
        self._reader, self._language, self._is_known, self._use = reader, language, is_known, use
        self._respelled_kinds = ("number", "accented", *["name"] * use.writes_letters)
        self._function_words = word_classes(language).function_words
        self._names = {str(digit): reader.codes.spelling.units[digit] for digit in range(10) if use.has_numbers}
        self._readings = functools.lru_cache(MAX_TOKENS_KEPT)(self._token_readings)
        self._length = functools.lru_cache(MAX_TOKENS_KEPT)(self._most_characters)

    def respellings(self, lattice: Lattice, repair: bool) -> list[Respelling]:
        if not (repair or self._may_hold_code(lattice)):
            return []
        tokens, successors = lattice.words, Successors(lattice)
        is_all_capitals = len(tokens) > 3 and all(token == token.upper() for token in tokens)
        readings = [self._readings(token.lower() if is_all_capitals else token, repair) for token in tokens]
        found = [
            self._respelling((arc,), *reading)
            for arc, label in enumerate(successors.labels)
            for reading in readings[label]
        ]
        found = self._with_spans(found, lattice, repair)
        spelled = {arc for each in found if not each.near for arc in each.arcs}
        found += self._sound_alikes(tokens, successors, spelled, repair)
        found += self._figures_after_figures(tokens, successors)
        if repair:
            found += self._stutters(tokens, successors)
            found += self._initials(tokens, successors.labels)
        if self._use.only_digits:
            return [each for each in found if _LETTERS.isdisjoint(each.words)]
        return found

    def _may_hold_code(self, lattice: Lattice) -> bool:
        """Whether some path has a long enough run of tokens that may spell."""
        lengths = [*map(self._length, lattice.words)]
        runs = [0] * lattice.num_states
        for source, target, label in zip(lattice.source.tolist(), lattice.target.tolist(), lattice.label.tolist()):
            if (length := lengths[label]) is not None and (run := runs[source] + length) > runs[target]:
                runs[target] = run
        return max(runs) >= self._use.shortest

    def _most_characters(self, token: str) -> int | None:
        """None for a token that ends a code."""
        words = self._reader.words_of(token)
        texts = [each.text for each in self._reader.of_token(token) if each.kind != "misheard"]
        texts += [text for text, _, _ in self._readings(token, False)] + [written(token)] * (len(written(token)) == 1)
        if lengths := [len(text) for text in texts if not (self._use.only_digits and text.isalpha())]:
            return max(lengths)
        if all(is_hesitation(word, self._language) for word in words):
            return 0
        return 1 if self._reader.inner_words.issuperset(words) else None

    def _with_spans(self, found: list[Respelling], lattice: Lattice, repair: bool) -> list[Respelling]:
        """`found` and the respellings of several tokens. Any that ends inside a number costs more."""
        spans = [span for span in self._reader.spans(lattice) if repair or span.characters.kind != "misheard"]
        found += [self._respelling(arcs, text, cost, kind == "misheard") for arcs, (text, cost, kind) in spans]
        numbers = (arcs for arcs, (_, cost, kind) in spans if kind == "number" and cost <= NUMBER_COST)
        inside = {arc for arcs in numbers for arc in arcs[:-1]}
        return [each._replace(cost=each.cost + CUT_NUMBER_COST) if each.arcs[-1] in inside else each for each in found]

    def _token_readings(self, token: str, repair: bool) -> list[_Reading]:
        """Those that do not depend on the neighbours."""
        known, text = self._reader.of_token(token), written(token)
        readings = [
            (each.text, each.cost, False) for each in known if each.kind in self._respelled_kinds and each.text != text
        ]
        run_cost = None if any(each.kind == "name" for each in known) and not token.isupper() else self._run_cost(token)
        if run_cost is not None and (repair or run_cost < WORD_RUN_COST):
            readings.append(("+" * token.startswith("+") + text, run_cost, False))
        if repair:
            cost = SIGN_COST if is_hesitation(token, self._language) and not text else REPAIR_COST
            readings += [(each.text, cost, True) for each in known if each.kind == "misheard"]
            readings += [(meant, cost, True) for meant, cost in self._meant(text)]
            readings += [("", STRAY_COST, True)] * (0 < len(text) <= 2)
            if run_cost is not None and len(text) <= LONGEST_LOWER_CASE_RUN:
                readings += [(variant, run_cost + cost, True) for variant, cost in self._repaired_runs(text)]
            elif len(text) == 3 and text.isascii() and not known:
                readings.append((text, STRAY_COST, True))
        return readings

    def _run_cost(self, token: str) -> float | None:
        """What it costs to read `token` as the characters that it is written with; None if it is no such run."""
        text = written(token)
        if not (2 <= len(text) + token.startswith("+") <= LONGEST_RUN and text.isascii()) or "'" in token:
            return None
        if not text.isalpha():
            return PUNCTUATED_RUN_COST if _OTHER_NUMERAL.search(token) else RUN_COST * (not text.isdigit())
        if token.isupper():
            return HESITATION_RUN_COST if is_hesitation(text, self._language) else RUN_COST
        if len(text) > LONGEST_LOWER_CASE_RUN or (len(text) > 2 and not _UNPRONOUNCEABLE.search(text)):
            return None
        return WORD_RUN_COST if text in self._function_words or self._is_known(text) else LOWER_CASE_RUN_COST

    def _repaired_runs(self, text: str) -> Iterator[tuple[str, float]]:
        """Runs in which one character was added, or a letter and a digit were confused."""
        for place, character in enumerate(text):
            before, after = text[:place], text[place + 1 :]
            yield before + after, STUTTER_COST if after[:1] == character else STRAY_COST
            others = [each.text for each in self._reader.of_token(character) if each.kind != "name"]
            for other in others + ["t"] * bool(_TENS.match(text, place)):
                if other.isdigit() != character.isdigit():
                    yield before + other + after, REPAIR_COST
            for other, cost in self._meant(character):
                yield before + other + after, cost

    def _meant(self, character: str) -> list[tuple[str, float]]:
        known = self._reader.meant.get(character, ())
        return [(meant, USUAL_ERROR_COST + LESS_USUAL_COST * rank) for meant, rank in known]

    def _sound_alikes(
        self, tokens: Sequence[str], successors: Successors, spelled: set[int], repair: bool
    ) -> Iterator[Respelling]:
        labels = successors.labels
        known = [[each for each in self._reader.of_token(token) if each.kind != "misheard"] for token in tokens]
        alike = [arc for arc, label in enumerate(labels) if any(each.kind == "sound-alike" for each in known[label])]
        if not alike:
            return
        spells = [arc in spelled or bool(known[label]) or tokens[label].isdigit() for arc, label in enumerate(labels)]
        after_word = {
            each for arc, label in enumerate(labels) if label and not spells[arc] for each in successors.after(arc)
        }
        runs = [len(token) > 2 and token[-1].isdigit() for token in tokens]
        after_run = {each for arc, label in enumerate(labels) if runs[label] for each in successors.after(arc)}
        for arc in alike:
            following = successors.after(arc)
            before_word = bool(following) and not any(spells[each] for each in following)
            edge = EDGE_COSTS[self._function_words.issuperset(self._reader.words_of(tokens[labels[arc]]))]
            extra = edge * max(before_word, LEADING_EDGE_SHARE * (arc in after_word))
            if arc in after_run and not repair and any(each.text.isdigit() for each in known[labels[arc]]):
                continue  # the recogniser would have written it into the run, so "7946 for 2" has no 4
            if any(each.kind == "name" for each in known[labels[arc]]):  # "o" is more often O than 0
                extra = EDGE_COSTS[True]
            for text, cost, kind in known[labels[arc]]:
                if kind == "sound-alike":
                    yield self._respelling((arc,), text, cost + extra, False)

    def _figures_after_figures(self, tokens: Sequence[str], successors: Successors) -> list[Respelling]:
        """The search would put a numeral break between them, which a grammar reads only at a cost."""
        labels, ends = successors.labels, [*map(ends_with_numeral, tokens)]
        following = sorted({each for arc, label in enumerate(labels) if ends[label] for each in successors.after(arc)})
        texts = ((arc, written(tokens[labels[arc]])) for arc in following)
        return [self._respelling((arc,), text, 0.0, False) for arc, text in texts if len(text) == 1 and text.isdigit()]

    def _stutters(self, tokens: Sequence[str], successors: Successors) -> Iterator[Respelling]:
        texts, labels = [*map(written, tokens)], successors.labels
        for arc, label in enumerate(labels):
            if len(texts[label]) == 1 and any(
                texts[labels[each]][:1] == texts[label] for each in successors.after(arc)
            ):
                yield self._respelling((arc,), "", STUTTER_COST, True)

    def _initials(self, tokens: Sequence[str], labels: Sequence[int]) -> Iterator[Respelling]:
        texts = [*map(written, tokens)]
        if not self._reader.codes.alphabet_words.keys().isdisjoint(texts):
            for arc, label in enumerate(labels):
                text = texts[label]
                if len(text) > 2 and text.isalpha() and text.isascii() and not self._reader.of_token(tokens[label]):
                    yield self._respelling((arc,), text[0], INITIAL_COST, True)

    def _respelling(self, arcs: tuple[int, ...], text: str, cost: float, is_repair: bool) -> Respelling:
        words: Phrase = tuple([self._names.get(character, character) for character in text])
        return Respelling(arcs, words, cost, math.exp(-REPAIR_DOUBT * abs(cost) * is_repair), is_repair)
