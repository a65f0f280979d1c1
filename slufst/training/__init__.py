"""From corpora, lattices, grammars and lexicons to a Model."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from slufst.concepts.grammar import Grammar, Grammars, compile_grammar
from slufst.corpus.reading import Corpus, read_corpus
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError, UsageError, require
from slufst.files import StrPath
from slufst.lattice.lattice import Lattice
from slufst.lattice.reading import read_lattices
from slufst.model import Model, as_lattice
from slufst.progress import track
from slufst.taggers.neural import RECIPES, Recipe
from slufst.training.fitting import Fitting
from slufst.training.lists import Case
from slufst.training.preparation import Prepared, prepare
from slufst.training.tuning import FEW_CASES, Group, tune_neural_share, tune_on_lattices, tune_on_text

Lattices: TypeAlias = StrPath | Iterable[StrPath | Lattice]

TAGGERS = ("auto", "hmm", "crf", "rnn", "attention")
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
        lattices: recogniser output for utterances of `corpus` and `dev`, matched by id.
        language: "en" or "fr"; by default that of the grammars, else English.
        tagger: "auto" is the most accurate model that needs no extra: "crf" with a corpus, else the HMM and a rescorer.
        seed: the same seed gives the same model.
    """
    if not isinstance(tagger, Recipe) and tagger not in TAGGERS:
        raise UsageError(f"tagger is one of {', '.join(TAGGERS)}, not {tagger!r}")
    recipe = tagger if isinstance(tagger, Recipe) else RECIPES.get(tagger)
    if recipe:
        require("torch", "neural")
    grammar, lines, held_out = compile_grammar(grammars, lexicons, language), read_corpus(corpus), read_corpus(dev)
    if not grammar.phrases and not grammar.intents and not any(line.concepts or line.intent for line in lines):
        raise UsageError("nothing to learn from: give a corpus with concepts or intents, a grammar or a lexicon")
    recognised = _by_id(lattices, [*lines, *held_out])
    prepared = [prepare(line, grammar.language) for line in lines]
    parts = "hmm" if tagger == "hmm" or (tagger == "auto" and not lines) else "crf", tagger != "hmm"
    fitting = Fitting(prepared, grammar, seed)
    model = fitting.model(*parts)

    ordered = all(line.aligned for line in held_out)
    dev_text = [Case(as_lattice(line), line, ordered) for line in held_out if line.words]
    dev_lattices = [Case(recognised[line.id], line, ordered) for line in held_out if line.id in recognised]
    if dev_text and not recipe:
        model = tune_on_text(model, dev_text)
    groups = [Group(model, dev_lattices)] if dev_lattices else []
    if model.rescorer is not None or len(dev_lattices) < FEW_CASES // 2:
        groups += _jackknife(prepared, recognised, grammar, parts, seed)
    if groups:
        model = tune_on_lattices(model, groups)
    if recipe:
        spoken = [prepare(case.reference, grammar.language).normalised for case in dev_text if ordered]
        model = fitting.with_neural(model, spoken, recipe)
        model = tune_on_text(model, dev_text) if dev_text else model
        model = tune_neural_share(model, dev_lattices[:FEW_CASES], "integrated") if dev_lattices else model
    return model


def _jackknife(
    corpus: Sequence[Prepared], recognised: dict[str, Lattice], grammar: Grammar, parts: tuple[str, bool], seed: int
) -> list[Group]:
    """The training lattices in folds, each with a model that has not seen its sentences."""
    heard = [each.original for each in corpus if each.original.id in recognised]
    ordered, groups = all(each.original.aligned for each in corpus), []
    for fold in track(range(min(FOLDS, len(heard))), "Training without each fold"):
        own = heard[fold::FOLDS]
        ids = {line.id for line in own}
        if rest := [each for each in corpus if each.original.id not in ids]:
            cases = [Case(recognised[line.id], line, ordered) for line in own]
            groups.append(Group(Fitting(rest, grammar, seed).model(*parts), cases))
    return groups


def _by_id(lattices: Lattices, lines: Sequence[Utterance]) -> dict[str, Lattice]:
    """The lattices that belong to one of `lines`."""
    wanted, found, strangers = {line.id for line in lines}, {}, []
    sources = [lattices] if isinstance(lattices, str | os.PathLike) else lattices
    every = (
        each for source in sources for each in ([source] if isinstance(source, Lattice) else read_lattices(source))
    )
    for lattice in track(every, "Reading lattices"):
        if lattice.id in found:
            raise InputError(f"two lattices have the id {lattice.id!r}")
        if lattice.id in wanted:
            found[lattice.id] = replace(lattice, times=None)
        else:
            strangers.append(lattice.id)
    if strangers and not found:
        example = f"the corpus has {lines[0].id!r}" if lines else "there is no corpus"
        raise InputError(f"no lattice has the id of an utterance: the first is {strangers[0]!r}, and {example}")
    if found and len(wanted) < len(lines):
        repeated = next(id for id, count in Counter(line.id for line in lines).items() if count > 1)
        raise InputError(f"two utterances have the id {repeated!r}, so lattices cannot be matched to them")
    return found
