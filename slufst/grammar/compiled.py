"""JSGF files, FSTs and lexicons, compiled together into concepts, their values, and sentences to train on."""

import functools
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from slufst._plumbing.files import StrPath
from slufst.corpus.utterance import Utterance
from slufst.errors import GrammarError, UsageError, require
from slufst.fst.acceptor import Acceptor
from slufst.grammar.bounded import TooLargeError, determinise
from slufst.grammar.compiler import Compiler
from slufst.grammar.foreign import Foreign, foreign_from_pynini, read_foreign
from slufst.grammar.hassil_files import holds_templates
from slufst.grammar.hassil_module import HassilGrammar, read_hassil
from slufst.grammar.jsgf import read_jsgf
from slufst.grammar.lexicon import Lexicon, lexicon_files, read_lexicon
from slufst.grammar.linking import Definition, Links, is_slot
from slufst.grammar.lint import warn_of_dead_rules
from slufst.grammar.pattern_compiler import compile_patterns
from slufst.grammar.phrase_classes import acceptor_from_fst, forgiving, normalised, tempered, uniform
from slufst.grammar.sampling import Sampler
from slufst.grammar.syntax import Module, Rule
from slufst.languages.registry import language_code, language_tag
from slufst.languages.word_classes import word_classes
from slufst.values.values import Values

type Grammars = Iterable[StrPath | Mapping[str, Any]] | Mapping[str, Any] | StrPath

DEFAULT_LANGUAGE = "en"
MAX_TOTAL_FORGIVING_ARCS = 300_000


class Grammar:
    """What grammars and lexicons give to a model.

    Attributes:
        definitions: the rules, lexicons and FSTs that define each concept. The first is its usual form.
        exact: the phrases of each definition, with probabilities that sum to one.
        patterns: has a slot for each definition, in the order of `exact`.
        lexicons: the concepts that are plain lists.
        hassil: the templates, if some of the files hold any.
    """

    def __init__(
        self, modules: Sequence[Module], lists: dict[str, Lexicon], foreign: list[Foreign], language: str,
        hassil: HassilGrammar | None = None,
    ) -> None:  # fmt: skip
        self.hassil = hassil
        self.language, self._links = language, Links(modules, lists, language)
        public = [rule for module in modules for rule in module.rules.values() if rule.public]
        patterns = _patterns(public, self._links)
        self.definitions = _concepts(public, patterns, [*lists.values(), *foreign], self._links)
        if modules and not (self.definitions or patterns):
            raise GrammarError("there is no public rule, so no concept; write: public <name> = ...;", modules[0].path)
        sources = [source for own in self.definitions.values() for source in own]
        self._compiler = Compiler(self._links, language)
        self._compiler.compile([source for source in sources if isinstance(source, Rule)])
        self.exact = {source: _probabilities([source], self._compiler) for source in sources}
        self.values = functools.reduce(Values.merged, (_values(each, self._compiler) for each in sources), Values())
        self.lexicons = {name: lists[name] for name, own in self.definitions.items() if own == [lists.get(name)]}
        self.intents = tuple(dict.fromkeys(pattern.intent for pattern in patterns if pattern.intent))
        self.patterns = compile_patterns(patterns, self.exact, self._links, language)
        self.sampler = Sampler(patterns, self.exact, self._links, language)
        warn_of_dead_rules(modules, patterns, self.exact, self._links)

    @functools.cached_property
    def phrases(self) -> dict[str, Acceptor]:
        """Each concept's phrase class for a tagger: all its definitions, with edits."""
        return {
            name: self.forgiving(tempered(_probabilities(own, self._compiler) if own[1:] else self.exact[own[0]]), own)
            for name, own in self.definitions.items()
        }

    @property
    def inner_lists(self) -> dict[str, tuple[str, ...]]:
        """For each concept that has lexicons inside its rules, their phrases."""
        lists = {}
        for name, own in self.definitions.items():
            used = self._links.reachable(each for each in own if isinstance(each, Rule))
            if entries := [entry for each in used if isinstance(each, Lexicon) for entry in each.entries]:
                lists[name] = tuple(dict.fromkeys(" ".join(entry.pieces) for entry in entries))
        return lists

    def forgiving(self, phrases: Acceptor, sources: Sequence[Definition]) -> Acceptor:
        """`phrases`, which are those of `sources`, with edits."""
        if len(phrases.automaton.arcs) > self._largest_forgiving:
            return phrases
        return forgiving(phrases, self._compiler.literals(sources), word_classes(self.language).negators)

    @functools.cached_property
    def _largest_forgiving(self) -> float:
        """Edits triple a phrase class, so in a very large grammar only the smaller classes get them."""
        sizes = sorted(len(own.automaton.arcs) for source, own in self.exact.items() if isinstance(source, Rule))
        return next(
            (size - 1 for size, total in zip(sizes, accumulate(sizes)) if total > MAX_TOTAL_FORGIVING_ARCS), math.inf
        )

    def sample(self, count: int, seed: int = 0) -> list[Utterance]:
        """Sentences of normalised words, in which a concept's value is its words. An intent may be None."""
        return list(islice(self.sampler.sentences(seed, with_intents=True), count))


def compile_grammar(
    grammars: Grammars = (), lexicons: Iterable[StrPath] | StrPath = (), language: str | None = None
) -> Grammar:
    """Compile `grammars` (JSGF, hassil, OpenFst or FAR files, or a mapping of concept to `pynini.Fst`) and lexicons.

    `language` defaults to the one in the JSGF headers, else English. Definitions that share a name are one concept.
    Lexicons alone need no pynini.
    """
    given = [grammars] if isinstance(grammars, str | os.PathLike | Mapping) else list(grammars)
    templates = [*filter(holds_templates, given)]
    modules, foreign = _read_grammars([grammar for grammar in given if not holds_templates(grammar)])
    if hassil := read_hassil(templates, language) if templates else None:
        modules.append(hassil.module)
    language = _declared_language(modules) if language is None else language_tag(language)
    lists = _read_lexicons(lexicons, language)
    return Grammar(modules, lists, foreign, language, hassil)


def _read_grammars(grammars: Iterable[StrPath | Mapping[str, Any]]) -> tuple[list[Module], list[Foreign]]:
    modules: dict[Path, Module] = {}
    foreign: list[Foreign] = []
    for grammar in grammars:
        if isinstance(grammar, Mapping):
            foreign += [foreign_from_pynini(name, fst) for name, fst in grammar.items()]
        elif not isinstance(grammar, str | os.PathLike):
            raise UsageError("a grammar is the path of a file, or a mapping such as {'concept': fst}")
        elif (fsts := read_foreign(Path(grammar))) is not None:
            foreign += fsts
        else:
            modules[Path(grammar).resolve()] = read_jsgf(Path(grammar))
    return list(modules.values()), foreign


def _declared_language(modules: Sequence[Module]) -> str:
    declared = [module for module in modules if module.language]
    for module in declared:
        if language_code(str(module.language)) != language_code(str(declared[0].language)):
            cause = f"it is in {module.language!r} but {declared[0].path.name} is in {declared[0].language!r}"
            raise GrammarError(f"{cause}; a model has one language", module.path, 1)
    return max((str(module.language) for module in declared), key=len, default=DEFAULT_LANGUAGE)  # with a region


def _read_lexicons(paths: Iterable[StrPath] | StrPath, language: str) -> dict[str, Lexicon]:
    """Files of one name, from different folders, are one lexicon."""
    lexicons: dict[str, Lexicon] = {}
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    for path in [file for each in given for file in lexicon_files(each)]:
        lexicon = read_lexicon(path, language)
        earlier = lexicons[lexicon.name].entries if lexicon.name in lexicons else ()
        lexicons[lexicon.name] = Lexicon(lexicon.name, earlier + lexicon.entries)
    return lexicons


def _patterns(public: Sequence[Rule], links: Links) -> list[Rule]:
    """The rules of intents, and each group that nothing uses: that is a pattern of its own, with no intent."""
    used = {each for rule in links.reachable(public) if isinstance(rule, Rule) for each in links.uses(rule)}
    return [rule for rule in public if rule.intent or (rule.group and rule not in used)]


def _concepts(
    public: Sequence[Rule], patterns: Sequence[Rule], others: Sequence[Lexicon | Foreign], links: Links
) -> dict[str, list[Definition]]:
    """The concepts are the public rules, all that patterns use, and the lexicons that are no part of another."""
    in_patterns = links.reachable(patterns, stop_at=is_slot)
    found = [each for each in (*public, *in_patterns) if is_slot(each)]
    inside = set(links.reachable(each for each in found if isinstance(each, Rule)))
    concepts: dict[str, list[Definition]] = {}
    for definition in dict.fromkeys([*found, *(each for each in others if each not in inside)]):
        concepts.setdefault(definition.name, []).append(definition)
    return concepts


def _probabilities(sources: Sequence[Definition], compiler: Compiler) -> Acceptor:
    first = sources[0]
    if len(sources) == 1 and isinstance(first, Lexicon):
        return first.acceptor()
    try:
        union = require("pynini").union(*map(compiler.acceptor, sources))
        # How an author happens to bracket a rule says nothing about which of its phrases are common.
        weigh = uniform if compiler.plain.issuperset(sources) else normalised
        return weigh(
            acceptor_from_fst(determinise(compiler.with_free_text(union).project("input")), compiler.words.names)
        )
    except TooLargeError as error:
        raise error.about(first.name, getattr(first, "path", None), getattr(first, "line", None)) from None


def _values(source: Definition, compiler: Compiler) -> Values:
    if isinstance(source, Lexicon):
        return Values.from_entries(source.name, source.entries)
    return Values.from_transducer(
        source.name, compiler.with_free_text(compiler.transducer(source)), compiler.words, compiler.outputs
    )
