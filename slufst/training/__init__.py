"""From corpora, lattices, grammars and lexicons to a Model."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from slufst._plumbing.files import StrPath
from slufst.corpus.corpus_files import Corpus, read_corpus
from slufst.corpus.label_spans import align
from slufst.corpus.overlaps import warn_of_overlaps
from slufst.corpus.utterance import Utterance
from slufst.ctc.array_files import InputReader
from slufst.ctc.emissions import Posteriors
from slufst.decoding.inputs import as_lattice
from slufst.errors import InputError, UsageError, require
from slufst.grammar.compiled import Grammar, Grammars, compile_grammar
from slufst.groups.group_training import learn_groups
from slufst.lattice.lattice import Lattice
from slufst.model import Model
from slufst.progress import track
from slufst.taggers.neural import RECIPES, Recipe
from slufst.taggers.sets import SetClassifier
from slufst.training.fitting import Fitting
from slufst.training.from_grammar import grammar_model, with_patterns, with_templates
from slufst.training.grammar_sentences import group_samples
from slufst.training.lists import Case
from slufst.training.preparation import prepare
from slufst.training.tuning import FEW_CASES, Fold, train_sets, tune_neural_share, tune_on_lattices, tune_on_text

type Recognised = Lattice | Posteriors
type Lattices = StrPath | Recognised | Iterable[StrPath | Recognised]

TAGGERS = ("auto", "hmm", "crf", *RECIPES)
FOLDS = 5


def train(
    corpus: Corpus = (),
    *,
    dev: Corpus = (),
    lattices: Lattices = (),
    grammars: Grammars = (),
    lexicons: Iterable[StrPath] | StrPath = (),
    language: str | None = None,
    tagger: str | Recipe = "auto",
    seed: int = 0,
) -> Model:
    """Build a model from any mix of an annotated corpus, grammars and lexicons.

    Args:
        dev: utterances on which weights and confidences are tuned.
        lattices: lattices or CTC posteriors for utterances of `corpus` and `dev`, matched by id.
        language: a tag such as "en", "en-GB" or "de"; by default that of the grammars, else English.
        tagger: "auto" is the most accurate model that needs no extra: "crf" with a corpus, else the patterns alone.
        seed: the same seed gives the same model.
    """
    if not isinstance(tagger, Recipe) and tagger not in TAGGERS:
        raise UsageError(f"tagger is one of {', '.join(TAGGERS)}, not {tagger!r}")
    recipe = tagger if isinstance(tagger, Recipe) else RECIPES.get(tagger)
    if recipe:
        require("torch", "neural")
    grammar, lines, held_out = compile_grammar(grammars, lexicons, language), read_corpus(corpus), read_corpus(dev)
    if not grammar.definitions and not grammar.intents and not any(line.concepts or line.intent for line in lines):
        raise UsageError("nothing to learn from: give a corpus with concepts or intents, a grammar or a lexicon")
    recognised = _by_id(lattices, [*lines, *held_out])
    samples = group_samples(grammar, lines, seed) if lines or tagger not in ("auto", "hmm") else []
    lines, held_out, grouper = learn_groups(lines, held_out, grammar.lexicons.values(), grammar.language, seed, samples)
    warn_of_overlaps(lines, grammar.language)
    return replace(_Training(lines, held_out, recognised, grammar, tagger, seed).run(recipe), grouper=grouper)


class _Training:
    """The steps from read inputs to a tuned model."""

    def __init__(
        self, lines: Sequence[Utterance], dev: Sequence[Utterance], recognised: dict[str, Recognised], grammar: Grammar,
        tagger: str | Recipe, seed: int,
    ) -> None:  # fmt: skip
        self.lines, self.dev, self.recognised, self.grammar, self.seed = lines, dev, recognised, grammar, seed
        self.prepared = [prepare(line, grammar.language) for line in align(lines, grammar.language)]
        self.with_crf = tagger != "hmm" and not (tagger == "auto" and not lines)
        labelled = [line.aligned for line in lines if line.concepts]
        self.with_sets = self.with_crf and 2 * sum(labelled) < len(labelled)
        self.with_rescorer = tagger != "hmm" and not self.with_sets

    def run(self, recipe: Recipe | None) -> Model:
        fitting = Fitting(self.prepared, self.grammar, self.seed) if self.lines or self.with_crf else None
        model = fitting.model(self.with_crf, self.with_rescorer) if fitting else grammar_model(self.grammar)
        model = with_templates(model, self.grammar)
        dev_text, dev_lattices = self._cases(model, self.dev)
        if dev_text:
            model = tune_on_text(model, dev_text)
        text, lattices = [Fold(model, dev_text)], [Fold(model, dev_lattices)]
        if self.with_rescorer or self.with_sets or len(dev_lattices) < FEW_CASES // 2:
            for own, lines in self._jackknife():
                for folds, cases in zip((text, lattices), self._cases(own, lines)):
                    folds.append(Fold(own, cases))
        text, lattices = ([fold for fold in folds if fold.cases] for folds in (text, lattices))
        for folds in _by_kind(lattices):
            model = tune_on_lattices(model, folds)
        if self.with_sets:
            sets = SetClassifier.untrained([concept for line in self.lines for concept in line.concepts])
            model = train_sets(model, sets, text, lattices, self.seed)
        if recipe and fitting:
            language = self.grammar.language
            spoken = [prepare(line, language).normalised for line in self.dev if line.words and line.aligned]
            model = fitting.with_neural(model, spoken if all(line.aligned for line in self.dev) else [], recipe)
            model = tune_on_text(model, dev_text) if dev_text and not self.with_sets else model
            model = tune_neural_share(model, dev_lattices[:FEW_CASES], "integrated") if dev_lattices else model
        if fitting and self.grammar.patterns.marks:  # last, so that the taggers are tuned on their own answers
            concepts, patterns = with_patterns(model.concepts, self.grammar, model.categories, with_edits=False)
            model = replace(model, concepts=concepts, patterns=patterns)
        return model

    def _cases(self, model: Model, lines: Sequence[Utterance]) -> tuple[list[Case], list[Case]]:
        """The text cases of `lines`, and their lattice cases. `model` turns posteriors into lattices."""
        ordered = all(line.aligned for line in lines)
        text = [Case(as_lattice(line), line, ordered) for line in lines if line.words]
        heard = [line for line in lines if line.id in self.recognised]
        return text, [Case(model.lattice(self.recognised[line.id]), line, ordered) for line in heard]

    def _jackknife(self) -> Iterator[tuple[Model, list[Utterance]]]:
        """The training lines that later steps learn from, in folds, each with a model that has not seen it."""
        used = [index for index, line in enumerate(self.lines) if self.with_sets or line.id in self.recognised]
        for fold in track(range(min(FOLDS, len(used))), "Training without each fold"):
            own = set(used[fold::FOLDS])
            rest = [each for index, each in enumerate(self.prepared) if index not in own] or self.prepared
            model = Fitting(rest, self.grammar, self.seed).model(self.with_crf, self.with_rescorer)
            yield model, [self.lines[index] for index in used[fold::FOLDS]]


def _by_kind(folds: Sequence[Fold]) -> list[list[Fold]]:
    """The cases of each kind of lattice, the commonest last."""
    kinds = [
        [Fold(model, own) for model, cases in folds if (own := [c for c in cases if c.lattice.kind == kind])]
        for kind in sorted({case.lattice.kind for _, cases in folds for case in cases})
    ]
    return sorted(filter(None, kinds), key=lambda kind: sum(len(fold.cases) for fold in kind))


def _by_id(lattices: Lattices, lines: Sequence[Utterance]) -> dict[str, Recognised]:
    """The lattices that belong to one of `lines`."""
    wanted, found, unmatched = {line.id for line in lines}, {}, []
    sources = [lattices] if isinstance(lattices, str | os.PathLike | Lattice | Posteriors) else lattices
    read = InputReader().read
    every = (each for one in sources for each in ([one] if isinstance(one, Lattice | Posteriors) else read(one)))
    for lattice in track(every, "Reading lattices"):
        if lattice.id in found:
            raise InputError(f"two lattices have the id {lattice.id!r}")
        if lattice.id in wanted:
            found[lattice.id] = replace(lattice, times=None) if isinstance(lattice, Lattice) else lattice
        else:
            unmatched.append(lattice.id)
    if unmatched and not found:
        example = f"the corpus has {lines[0].id!r}" if lines else "there is no corpus"
        raise InputError(f"no lattice has the id of an utterance: the first is {unmatched[0]!r}, and {example}")
    if found and len(wanted) < len(lines):
        repeated = next(id for id, count in Counter(line.id for line in lines).items() if count > 1)
        raise InputError(f"two utterances have the id {repeated!r}, so lattices cannot be matched to them")
    return found
