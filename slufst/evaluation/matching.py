"""Which hypothesis answers which reference, and what in the two counts as the same."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path

from slufst._plumbing.source import file_id
from slufst.corpus.corpus_files import Corpus, read_corpus
from slufst.corpus.formats.tagged import sequence_folder
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError
from slufst.evaluation.alignment import Edit, Key, align, align_unordered
from slufst.groups.trees import has_groups, leaves
from slufst.result import Concept, Result

type TreeMeaning = tuple[str, str, str, tuple[TreeMeaning, ...]]

_label = attrgetter("name")


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """Normalises case, spacing, and the Unicode form of accents and apostrophes."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())


def meaning(concept: Concept) -> tuple[str, str, str]:
    """What must be right for a concept to be right."""
    return concept.name, fold(concept.value), concept.mode


def tree_meaning(concept: Concept) -> TreeMeaning:
    """The same for a concept or a whole group, whose children may come in any order."""
    if not concept.children:
        return *meaning(concept), ()
    return concept.name, "", concept.mode, tuple(sorted(map(tree_meaning, concept.children)))


def align_concepts(reference: Sequence[Concept], hypothesis: Sequence[Concept], ordered: bool) -> list[Edit[Concept]]:
    """Align two sequences of concepts or, unless `ordered`, two sets. A group counts as the concepts inside it.

    Where the reference has groups, order never counts and repeats always do.
    """
    return _align(reference, hypothesis, meaning, ordered)


def _align(
    reference: Sequence[Concept], hypothesis: Sequence[Concept], key: Key[Concept], ordered: bool
) -> list[Edit[Concept]]:
    hypothesis = leaves(hypothesis)
    if has_groups(reference):
        return align_unordered(leaves(reference), hypothesis, key, _label)
    if ordered:
        return align(reference, hypothesis, key)
    return align_unordered(_distinct(reference), _distinct(hypothesis), key, _label)


def _distinct(concepts: Sequence[Concept]) -> list[Concept]:
    """Each meaning once, with the highest confidence given to it."""
    kept: dict[tuple[str, str, str], Concept] = {}
    for concept in concepts:
        if (concept.confidence or 0) > (kept.setdefault(meaning(concept), concept).confidence or 0):
            kept[meaning(concept)] = concept
    return list(kept.values())


@dataclass(frozen=True)
class Pair:
    """A reference, its hypothesis (empty if that is missing), and their alignments, made on first use."""

    reference: Utterance
    hypothesis: Utterance
    ordered: bool

    @property
    def id(self) -> str:
        return self.reference.id

    @cached_property
    def concepts(self) -> list[Edit[Concept]]:
        return align_concepts(self.reference.concepts, self.hypothesis.concepts, self.ordered)

    @cached_property
    def labels(self) -> list[Edit[Concept]]:
        """The alignment of the concepts by label alone."""
        return _align(self.reference.concepts, self.hypothesis.concepts, _label, self.ordered)

    @cached_property
    def words(self) -> list[Edit[str]]:
        """Empty for a reference that was labelled and not transcribed."""
        return align(self.reference.words, self.hypothesis.words, fold) if is_transcribed(self.reference) else []

    @cached_property
    def retrieved(self) -> list[Edit[Concept]]:
        """The concepts matched wherever they stand, as precision and recall count them."""
        if not self.ordered:
            return self.concepts
        return align_unordered(leaves(self.reference.concepts), leaves(self.hypothesis.concepts), meaning, _label)

    @cached_property
    def trees(self) -> list[Edit[Concept]]:
        """The alignment, in any order, of the outermost groups and concepts, each taken whole."""
        return align_unordered(self.reference.concepts, self.hypothesis.concepts, tree_meaning, _label)

    @cached_property
    def is_right(self) -> bool:
        """Whether there is no concept error and, if the reference has groups, none in the grouping."""
        edits = self.trees if has_groups(self.reference.concepts) else self.concepts
        return all(edit.kind == "correct" for edit in edits)


def is_transcribed(reference: Utterance) -> bool:
    """Whether the words are known. No words and no concepts is silence; concepts without words lack a transcript."""
    return bool(reference.words) or not reference.concepts


def pair_up(
    reference: Corpus, hypotheses: Corpus, format: str | None = None
) -> tuple[list[Pair], list[str], list[str]]:
    """A pair for each reference, the ids that have no hypothesis, and the ids that have no reference."""
    wanted, given = _Side(reference, "reference", format), _Side(hypotheses, "hypothesis", format)
    if not wanted.by_id:
        raise InputError("the reference holds no utterance", wanted.path)
    answers = given.by_id
    numbered_apart = wanted.by_id.keys().isdisjoint(answers) and (wanted.is_numbered or given.is_numbered)
    if answers and (wanted.is_anonymous or given.is_anonymous or numbered_apart):
        if len(answers) != len(wanted.by_id):
            counts = f"references: {len(wanted.by_id)}, hypotheses: {len(answers)}"
            raise InputError(f"without ids, utterances are paired in order, but the counts differ ({counts})")
        answers = dict(zip(wanted.by_id, answers.values()))
    # A reference with no concept shows no sign of whether it is a set, so it follows the rest of its corpus.
    all_aligned = all(utterance.aligned for utterance in wanted.by_id.values())
    pairs = [
        Pair(utterance, answers.get(id) or Utterance(id, ()), utterance.aligned if utterance.concepts else all_aligned)
        for id, utterance in wanted.by_id.items()
    ]
    return pairs, [id for id in wanted.by_id if id not in answers], [id for id in answers if id not in wanted.by_id]


class _Side:
    """The references or the hypotheses, by id.

    Attributes:
        is_anonymous: whether they came from memory with no id at all, as the results of decoding plain text do.
        is_numbered: whether their ids are those that a file without ids is given.
    """

    def __init__(self, corpus: Corpus, role: str, format: str | None) -> None:
        self.path = corpus if isinstance(corpus, str | os.PathLike) else None
        items = [corpus] if isinstance(corpus, str | os.PathLike | Mapping | Utterance | Result) else list(corpus)
        self.by_id: dict[str, Utterance] = {}
        keeps_own = self.path is None or self.path == "-" or {".json", ".jsonl"} & {*Path(self.path).suffixes}
        for utterance in read_corpus(items, None if keeps_own else format):
            if utterance.id in self.by_id:
                raise InputError(f"more than one {role} has the id {utterance.id!r}: give each its own", self.path)
            self.by_id[utterance.id] = utterance
        self.is_anonymous = all(_lacks_id(item) for item in items)
        folder = sequence_folder(Path(self.path)) if self.path else None
        name = folder.resolve().name if folder else file_id(self.path or "")
        numbered = [name] if len(self.by_id) == 1 else [f"{name}-{rank + 1}" for rank in range(len(self.by_id))]
        self.is_numbered = list(self.by_id) == numbered


def _lacks_id(item: object) -> bool:
    return (item.get("id") if isinstance(item, Mapping) else getattr(item, "id", item)) in ("", None)
