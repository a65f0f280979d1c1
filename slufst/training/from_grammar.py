"""A model from grammars and lexicons alone, and the patterns of any model that has a grammar."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from slufst.concepts.patterns import SLOT, Patterns
from slufst.concepts.union import ConceptUnion
from slufst.corpus.utterance import Utterance
from slufst.fst.acceptor import Acceptor
from slufst.fst.automaton import UNKNOWN
from slufst.grammar.compiled import Grammar
from slufst.grammar.lexicon import Lexicon
from slufst.grammar.phrase_classes import least_cost, opens_with_any_word, tempered, with_free_wildcards
from slufst.grammar.syntax import Rule
from slufst.languages.word_classes import word_classes
from slufst.model import Model
from slufst.ngram.word_lm import train_word_lm, with_list_words
from slufst.review.knowledge import Conventions
from slufst.search.pattern_moves import CONTENT_WORD_COST
from slufst.training.defaults import GRAMMAR_CALIBRATIONS, GRAMMAR_WEIGHTS

SPOTTED_COST = 2.5  # for a concept outside any pattern
LATER_FORM_COST = 4.0  # added for a concept's second and later rules, which are meant for patterns
# A slot refunds most of its cheapest phrase's cost. Some is left, or two short phrases would tie with one long one.
MIN_PHRASE_COST, MAX_REFUND = 1.0, 4.0
LM_WORDS, LM_SENTENCES_PER_PATTERN = 100_000, 8  # at least, to train the word LM


def grammar_model(grammar: Grammar) -> Model:
    """The model of a grammar with no corpus. Only its word LM, which guides lattices, is trained, on samples."""
    names = tuple(grammar.definitions)
    concepts, patterns = with_patterns(ConceptUnion(names, (0,) * len(names), 1), grammar, {}, with_edits=True)
    word_lm = train_word_lm(_lm_sentences(grammar))
    for source, phrases in grammar.exact.items():
        word_lm = with_list_words(word_lm, source.name, phrases.words)
    return Model(
        grammar.language, concepts, None, word_lm, grammar.values, GRAMMAR_WEIGHTS, GRAMMAR_CALIBRATIONS,
        normaliser_version=2, patterns=patterns, inner_lists=grammar.inner_lists, conventions=Conventions(),
    )  # fmt: skip


def _lm_sentences(grammar: Grammar) -> list[Utterance]:
    sentences, words = [], 0
    for sentence in grammar.sampler.sentences(seed=0, with_intents=False):
        sentences.append(sentence)
        words += 1 + len(sentence.words)
        if words >= LM_WORDS and len(sentences) >= LM_SENTENCES_PER_PATTERN * len(grammar.sampler.patterns):
            break
    return sentences


def with_templates(model: Model, grammar: Grammar) -> Model:
    """`model` with what its hassil templates need at decoding, if it has any."""
    if grammar.hassil is None:
        return model
    data, patterns = grammar.hassil.data, model.patterns
    for name in grammar.hassil.lists:
        for source in grammar.definitions.get(name, ()):
            data = data.with_entries([name], source.entries) if isinstance(source, Lexicon) else data
    # Templates mark every word that may be left out, and one as closed_class as "on" decides a command.
    patterns = patterns and replace(patterns, drop_costs=np.maximum(patterns.drop_costs, CONTENT_WORD_COST))
    return replace(model, categories=model.categories | grammar.hassil.lists, templates=data, patterns=patterns)


def with_patterns(
    union: ConceptUnion, grammar: Grammar, categories: Mapping[str, tuple[str, ...]], with_edits: bool
) -> tuple[ConceptUnion, Patterns]:
    """`union` with the words and the phrase classes that the patterns need; and the patterns, which point into it.

    `with_edits` is for a model with no tagger, whose concepts have no other classes.
    """
    numbers = {name: number for number, name in enumerate(union.names)}
    slots = np.zeros(len(grammar.exact), SLOT)
    classes: dict[tuple[Acceptor, int], int] = {}
    for slot, (source, phrases) in zip(slots, grammar.exact.items()):
        concept = slot["concept"] = numbers[categories.get(source.name, (source.name,))[0]]
        exact = with_free_wildcards(tempered(phrases))
        forgiving = grammar.forgiving(exact, [source]) if with_edits else exact
        slot["forgiving"] = classes.setdefault((forgiving, concept if with_edits else -1), len(classes))
        slot["exact"] = slot["forgiving"] if forgiving is exact else classes.setdefault((exact, -1), len(classes))
        slot["has_text"] = UNKNOWN in exact.automaton.arcs["label"]
        if isinstance(source, Rule):
            slot["refund"] = max(0.0, least_cost(exact, MAX_REFUND + MIN_PHRASE_COST) - MIN_PHRASE_COST)
        is_later = isinstance(source, Rule) and source is not grammar.definitions[source.name][0]
        slot["cost"] = math.inf if opens_with_any_word(exact) else SPOTTED_COST + LATER_FORM_COST * is_later
    first, union = len(union.classes), union.with_classes([(phrases, concept, -1) for phrases, concept in classes])
    for form in ("exact", "forgiving"):
        slots[form] = union.classes["start"][first + slots[form]]
    closed_class = word_classes(grammar.language)
    words = (*union.words, *grammar.patterns.words, *sorted(closed_class.function_words | closed_class.negators))
    patterns = replace(grammar.patterns, slots=slots, class_count=len(union.classes))
    return replace(union, words=tuple(dict.fromkeys(words))), patterns
