"""What the search must find, by listing every lattice path and every segmentation of it. No kernel is used here."""

import functools
import math
from collections import Counter, defaultdict
from typing import NamedTuple

from slufst.decoding.spell_out import HESITATION_COST
from slufst.fst.automaton import UNKNOWN
from slufst.languages.normalise import is_hesitation, normalise, pieces
from slufst.ngram.classes import NOVELTY_COST


class Analysis(NamedTuple):
    """One lattice path, one segmentation, and one class and value for each of its concepts."""

    tokens: tuple
    concepts: tuple  # of (name, value, mode, start, end)
    tagged: tuple  # of (token, rank of the word in it, tag)
    cost: float

    @property
    def labels(self):
        return tuple(concept[0] for concept in self.concepts)

    @property
    def meaning(self):
        return tuple(concept[:3] for concept in self.concepts)


def lattice_paths(lattice, state=0):
    """Each path as (tokens, acoustic cost, language cost)."""
    if state == lattice.num_states - 1:
        yield (), 0.0, 0.0
    for arc in (lattice.source == state).nonzero()[0]:
        token = (lattice.words[lattice.label[arc]],) if lattice.label[arc] else ()
        for tokens, acoustic, language in lattice_paths(lattice, lattice.target[arc]):
            yield token + tokens, acoustic + lattice.acoustic[arc], language + lattice.language[arc]


def follow(automaton, state, label):
    """The next state and its cost, backing off only where no arc matches; None if none ever does."""
    cost = 0.0
    while state >= 0:
        first, stop, fallback, backoff_cost, _ = automaton.states[state].tolist()
        for own, target, arc_cost in automaton.arcs[first:stop].tolist():
            if own == label:
                return target, cost + arc_cost
        state, cost = fallback, cost + backoff_cost
    return None


@functools.lru_cache(maxsize=1 << 14)
def token_cost(acceptor, tokens):
    state, total = acceptor.start, 0.0
    for token in tokens:
        state, cost = follow(acceptor.automaton, state, acceptor.labels.get(token, UNKNOWN))
        total += cost
    return total + float(acceptor.automaton.states["final"][state])


def emitted(ngram, word):
    """The token as which a class n-gram reads `word`, and the word's cost within it."""
    if word in ngram.members:
        return ngram.members[word]
    return (word, 0.0) if word in ngram.tokens.words and word != "<unk>" else ("<unk>", NOVELTY_COST)


def ngram_cost(ngram, words):
    read = [emitted(ngram, word) for word in words]
    return token_cost(ngram.tokens, tuple(token for token, _ in read)) + sum(cost for _, cost in read)


@functools.lru_cache(maxsize=1 << 14)
def phrase_costs(union, name, words):
    """The cost of `words` in each class of the concept that takes them. The classes are equally likely."""
    starts = union.classes["start"][union.classes["concept"] == union.names.index(name)]
    costs = [_class_cost(union, state, words) + math.log(len(starts)) for state in starts]
    return [cost for cost in costs if cost < math.inf]


def _class_cost(union, state, words):
    total = 0.0
    for word in words:
        known = word in union.words and word != "<unk>"
        move = follow(union.phrases, state, union.words.index(word)) if known else None
        if move is None:
            move, total = follow(union.phrases, state, UNKNOWN), total + NOVELTY_COST
        if move is None:
            return math.inf
        state, total = move[0], total + move[1]
    return total + float(union.phrases.states["final"][state])


def segmentations(model, words, start=0):
    """Each way to cut `words[start:]`, as (spans of (name, start, end), the HMM's tokens, the cost of emitting)."""
    if start == len(words):
        return [((), (), 0.0)]
    token, cost = emitted(model.hmm, words[start])
    rests = {end: segmentations(model, words, end) for end in range(start + 1, len(words) + 1)}
    found = [(spans, (token, *tokens), cost + rest) for spans, tokens, rest in rests[start + 1]]
    for end, own_rests in rests.items():
        for name in model.concepts.names:
            for cost in phrase_costs(model.concepts, name, words[start:end]):
                found += [
                    (((name, start, end), *spans), (f"<B {name}>", *tokens), cost + rest)
                    for spans, tokens, rest in own_rests
                ]
    return found


def spoken(tokens, language):
    """The words that are searched, and the token that each comes from."""
    kept = [pair for pair in zip(*normalise(tokens, language)) if not is_hesitation(pair[0])]
    return tuple(word for word, _ in kept), [owner for _, owner in kept]


def word_costs(model, lattice, weights, lm=None, fusion=0.0):
    """Each lattice path as (tokens, its cost before any concept). `lm` gives the fused cost of a word string."""
    paths = list(lattice_paths(lattice))
    for tokens, acoustic, own_lm in paths:
        words, _ = spoken(tokens, model.language)
        word_lm = ngram_cost(model.word_lm, words) if len(paths) > 1 else 0.0
        fused = lm(words) if lm and len(paths) > 1 else 0.0
        language = (1 - fusion) * (own_lm if lattice.has_lm else word_lm) + fusion * fused
        cost = weights.acoustic * acoustic + weights.language * language + weights.word_lm * word_lm
        if not lattice.has_lm:
            hesitations = sum(any(map(is_hesitation, pieces(token, model.language))) for token in tokens)
            cost += weights.posterior_lm * own_lm + HESITATION_COST * hesitations
        yield tokens, cost + weights.words * len(words)


def analyses_of(model, tokens, base, weights, tag_cost=None):
    """The analyses of one path that has cost `base` so far. `tag_cost` prices (words, spans) for the tagger."""
    words, owners = spoken(tokens, model.language)
    found = []
    for spans, hmm_tokens, emission in segmentations(model, words):
        cost = base + weights.hmm * (token_cost(model.hmm.tokens, hmm_tokens) + emission)
        cost += weights.concepts * len(spans) + (weights.tagger * tag_cost(words, spans) if tag_cost else 0.0)
        tags, readings = ["O"] * len(words), [((), cost)]
        for name, start, end in spans:
            tags[start:end] = [f"B-{name}"] + [f"I-{name}"] * (end - start - 1)
            first, stop = owners[start], owners[end - 1] + 1
            readings = [
                ((*concepts, (name, value.text, value.mode, first, stop)), so_far - math.log(value.probability))
                for concepts, so_far in readings
                for value in model.values.resolve(name, words[start:end], tokens[first:stop])
            ]
        tagged = tuple(zip((tokens[owner] for owner in owners), words, tags))
        found += [Analysis(tokens, concepts, tagged, total) for concepts, total in readings]
    return found


def analyses(model, lattice, mode="integrated", lm=None, fusion=0.0, tag_cost=None):
    """Every analysis. A single path is weighed as in the sequential mode, which keeps only the best path."""
    mode = mode if len(list(lattice_paths(lattice))) > 1 else "sequential"
    weights = model.weights_for(mode, lattice.has_lm)
    moved = fusion * (weights.word_lm + weights.hmm * (mode == "integrated"))  # a fused LM shares in all language
    weights = weights._replace(language=weights.language + moved, word_lm=weights.word_lm - moved)
    paths = sorted(word_costs(model, lattice, weights, lm, fusion), key=lambda path: path[1])
    kept = paths if mode == "integrated" else paths[:1]
    return [each for tokens, cost in kept for each in analyses_of(model, tokens, cost, weights, tag_cost)]


def shares(found):
    least = min(each.cost for each in found)
    masses = [math.exp(least - each.cost) for each in found]
    total = sum(masses)
    return [mass / total for mass in masses]


def grouped(found, key):
    """For each value of `key`: its summed probability, and its analyses."""
    probabilities, members = Counter(), defaultdict(list)
    for each, share in zip(found, shares(found)):
        probabilities[key(each)] += share
        members[key(each)].append(each)
    return probabilities, members


def expected_counts(found):
    counts = Counter()
    for each, share in zip(found, shares(found)):
        for concept in each.meaning:
            counts[concept] += share
    return counts
