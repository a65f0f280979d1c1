"""Estimating the parts of a model. Its weights stay at their defaults."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slufst._plumbing.arrays import Bytes, Floats
from slufst._plumbing.hashing import text_key
from slufst.corpus.utterance import Utterance
from slufst.decoding.parts import MODES
from slufst.grammar.compiled import Grammar
from slufst.languages.normalise import UNKNOWN_WORD, word_categories
from slufst.model import Model
from slufst.ngram.word_lm import train_word_lm, with_list_words
from slufst.review.knowledge import Conventions
from slufst.search.rescoring import BUCKETS, repeat_bucket
from slufst.taggers.crf import train_crf
from slufst.taggers.features import Text, context_table, hash_words
from slufst.taggers.hmm import ORDER, train_hmm
from slufst.taggers.intents import NO_INTENT, train_intents
from slufst.taggers.neural import Recipe, train_neural
from slufst.taggers.sentences import Example, Sentences
from slufst.training.conventions import learned_cues
from slufst.training.defaults import CRF_CALIBRATIONS, CRF_WEIGHTS, HMM_CALIBRATIONS, HMM_WEIGHTS
from slufst.training.inventory import Inventory, matches_in
from slufst.training.preparation import Prepared
from slufst.values.learning import learn_values
from slufst.values.values import Values

GRAMMAR_SAMPLES = 20_000  # with no corpus; a corpus takes their place as it grows
MIN_LINES_PER_INTENT = 40  # for an intent that only the corpus has, or the grammar's samples drown it
PADDED_COPIES = 40  # the most sentences that are copied with unknown words added
REPEAT_WEIGHT = 0.5  # on the log probability that a concept repeats, in an untrained rescorer
NEURAL_SHARE = 0.7  # of the tag costs, beside the CRF, until it is tuned
GRAMMAR_ORDER = 4  # sampled sentences are plentiful, so they support a longer history


class Fitting:
    """Everything that is estimated from one corpus and one grammar."""

    def __init__(self, corpus: Sequence[Prepared], grammar: Grammar, seed: int) -> None:
        self._corpus, self._grammar, self._seed = corpus, grammar, seed
        spoken = [each.normalised for each in corpus]
        self.inventory = Inventory(spoken, grammar)
        samples = self._samples()
        self.utterances = spoken + _with_unknown_words(spoken, seed) + samples + _oversampled_intents(spoken, samples)
        self.intent_names = sorted({each.intent for each in self.utterances if each.intent is not None})

    def model(self, with_crf: bool, with_rescorer: bool) -> Model:
        """The model with the HMM alone, or with the CRF too."""
        grammar, inventory = self._grammar, self.inventory
        word_lm = train_word_lm(self.utterances)
        for name, phrases in grammar.phrases.items():
            word_lm = with_list_words(word_lm, inventory.categories.get(name, (name,))[0], phrases.words)
        values = self._values()
        cues = learned_cues((each.normalised for each in self._corpus), grammar.language, values)
        model = Model(
            language=grammar.language,
            normaliser_version=2,
            concepts=inventory.union(),
            hmm=train_hmm(self.utterances, word_categories(grammar.language), ORDER if self._corpus else GRAMMAR_ORDER),
            word_lm=word_lm,
            values=values,
            weights=CRF_WEIGHTS if with_crf else HMM_WEIGHTS,
            calibrations=CRF_CALIBRATIONS if with_crf else HMM_CALIBRATIONS,
            rescorer=self._cost_of_repeats() if with_rescorer else None,
            categories=inventory.categories,
            conventions=Conventions(cues, inventory.closed),
            inner_lists=grammar.inner_lists,
        )
        if not with_crf and not self.intent_names:
            return model
        examples = self.examples()
        sentences, intents = Sentences.of(examples), np.array([example.intent for example in examples], np.int32)
        contexts = context_table([utterance.context for utterance in self.utterances])
        text = Text(hash_words(sentences.vocabulary), sentences.words, sentences.offsets, sentences.matches, contexts)
        if self.intent_names:
            model = replace(
                model, intents=train_intents(text, self.intent_names, intents, self._seed, not self._corpus)
            )
        if with_crf:
            if model.intents:  # a sentence that came without an intent takes the likeliest
                likeliest = model.intents.probabilities(text).argmax(axis=1)
                intents = np.where(intents < 0, likeliest, intents).astype(np.int32)
            tags = np.array([tag for example in examples for tag in example.tags], np.int32)
            model = replace(model, crf=train_crf(text, tags, intents, inventory.names, inventory.columns, self._seed))
        return model

    def with_neural(self, model: Model, dev: Sequence[Utterance], recipe: Recipe) -> Model:
        """`model` with a neural tagger added. `dev` is normalised."""
        names, intent_count = self.inventory.names, len(self.intent_names)
        held_out = self.examples(dev, matches_in(dev, model.concepts)) if dev else []
        neural = train_neural(self.examples(), held_out, names, intent_count, recipe, self._seed)
        return replace(model, neural=neural, neural_shares=dict.fromkeys(MODES, NEURAL_SHARE))

    def examples(self, utterances: Sequence[Utterance] = (), matches: Sequence[Bytes] = ()) -> list[Example]:
        """Normalised `utterances` with their `matches`, as taggers read them; by default the training sentences."""
        if not utterances:
            utterances, matches = self.utterances, self.inventory.held_out_matches(self.utterances)
        begins = {name: 1 + 2 * number for number, name in enumerate(self.inventory.names)}
        intents = {name: number for number, name in enumerate(self.intent_names)}
        return [
            Example(
                _with_unique_oovs(each.words, rank),
                _tags(each, begins),
                -1 if each.intent is None else intents.get(each.intent, -1),
                own,
            )
            for rank, (each, own) in enumerate(zip(utterances, matches))
        ]

    def _samples(self) -> list[Utterance]:
        grammar, size = self._grammar, len(self._corpus)
        count = max(size // 10, GRAMMAR_SAMPLES // (1 + size // 10))
        in_corpus = {concept.name for line in self._corpus for concept in line.normalised.concepts}
        if not grammar.intents and in_corpus.issuperset(self.inventory.names):
            return []
        samples = [self.inventory.renamed(sample) for sample in grammar.sample(count, self._seed)]
        return [replace(each, intent=each.intent or NO_INTENT) for each in samples] if grammar.intents else samples

    def _values(self) -> Values:
        examples = [example for each in self._corpus for example in each.values]
        values = learn_values(examples, self._grammar.language, self.inventory.kinds).merged(self._grammar.values)
        seen = {example[1] for example in examples}
        for name, concepts in self.inventory.categories.items():
            entries = [entry for entry in self._grammar.lexicons[name].entries if entry.pieces not in seen]
            for concept in concepts:
                values = values.merged(Values.from_entries(concept, entries))
        return values

    def _cost_of_repeats(self) -> Floats:
        """What the rescorer knows before it has seen a lattice: how rarely each concept comes twice."""
        counts = [Counter(concept.name for concept in utterance.concepts) for utterance in self.utterances]
        present = Counter(name for count in counts for name in count)
        repeated = Counter(name for count in counts for name, times in count.items() if times > 1)
        usual = (repeated.total() + 1) / (present.total() + 2)
        weights = np.zeros(BUCKETS, np.float32)
        for name in self.inventory.names:
            weights[repeat_bucket(name)] = -REPEAT_WEIGHT * math.log((repeated[name] + 5 * usual) / (present[name] + 5))
        return weights


def _with_unknown_words(corpus: Sequence[Utterance], seed: int) -> list[Utterance]:
    """Copies of a few sentences with unknown words beside a concept.

    A small corpus never shows that, and a model of it would take every unknown word into the value next to it.
    """
    random, copies = np.random.default_rng(seed), []
    labelled = [utterance for utterance in corpus if utterance.concepts]
    for index in random.permutation(len(labelled))[: min(PADDED_COPIES, (len(labelled) + 1) // 2)]:
        own = labelled[index]
        place = random.choice([0, *(concept.end or 0 for concept in own.concepts), len(own.words)])
        added = (UNKNOWN_WORD,) * int(random.integers(1, 4))
        concepts = tuple(
            each._replace(start=each.start + len(added), end=each.end + len(added))
            if each.start is not None and each.end is not None and each.start >= place
            else each
            for each in own.concepts
        )
        copies.append(replace(own, words=own.words[:place] + added + own.words[place:], concepts=concepts))
    return copies


def _oversampled_intents(corpus: Sequence[Utterance], samples: Sequence[Utterance]) -> list[Utterance]:
    """Copies of the few lines of each intent that the grammar lacks."""
    if not (sampled := {sample.intent for sample in samples} - {None}):
        return []
    counts = Counter[str | None](line.intent for line in corpus if line.intent and line.intent not in sampled)
    return [
        line for line in corpus if line.intent in counts for _ in range(MIN_LINES_PER_INTENT // counts[line.intent] - 1)
    ]


def _with_unique_oovs(words: tuple[str, ...], sentence: int) -> tuple[str, ...]:
    """To a tagger, an unknown word is not `<unk>` but a word that it has seen nowhere else."""
    return tuple(
        f"{text_key(f'{sentence} {place}'):x}" if word == UNKNOWN_WORD else word for place, word in enumerate(words)
    )


def _tags(utterance: Utterance, begins: dict[str, int]) -> tuple[int, ...]:
    tags = [0] * len(utterance.words)
    for concept in utterance.concepts:
        if (begin := begins.get(concept.name)) and concept.start is not None and concept.end is not None:
            tags[concept.start : concept.end] = [begin] + [begin + 1] * (concept.end - concept.start - 1)
    return tuple(tags)
