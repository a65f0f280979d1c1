"""Random lattices, weights and models, all small enough to enumerate."""

import functools
import random
import tempfile
from dataclasses import replace
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st

import slufst
from slufst.search.weights import Weights
from tests import toys
from tests.search import brute_force

WORDS = ["to", "new", "york", "rome", "two", "may"]
# Epsilon, a token of two words, a second spelling, punctuation, a hesitation, a new word, the recogniser's unknown.
TOKENS = [*WORDS, "", "new-york", "Rome", "?", "uh", "zzyzx", "<unk>"]
MAX_WORDS = 4
SOURCES = ["corpus", "mixed", "entries"]  # those that have an HMM

# `rome` is in both concepts, `york` has two values, `new york` two derivations, and `count` loops.
RULES = """
public <city> = /3/ rome | /1/ york {uk} | /2/ york {us} | /1/ [new] york {us} | /1/ new [to] york {us};
public <count> = two+ [may] | rome {mode=-};
"""
LEXICON = "rome\tRome\t2\nyork\tuk\t1\nyork\tus\t3\nnew york\tus\t1\n"

# Shrinking would train a model at every step, which takes minutes.
examples = functools.partial(settings, phases=[Phase.generate])
seeds = st.integers(0, 2**32).map(random.Random)


@st.composite
def lattices(draw, tokens=TOKENS):
    """A chain with arcs across it. Costs come from a generator, since Hypothesis would choose ties."""
    last, noise, token = draw(st.integers(1, 4)), draw(seeds), st.sampled_from(tokens)
    spans = [(state, state + 1) for state in range(last)]
    extra = st.tuples(st.integers(0, last - 1), st.integers(1, 3))
    spans += [(source, min(last, source + length)) for source, length in draw(st.lists(extra, max_size=4))]
    arcs = [(*span, draw(token), noise.uniform(-1, 4), noise.uniform(0, 3)) for span in spans]
    return toys.lattice(arcs, has_lm=draw(st.booleans()))


def small_lattices(tokens=TOKENS):
    def is_small(lattice):
        return all(
            len(brute_force.spoken(path[0], "en")[0]) <= MAX_WORDS for path in brute_force.lattice_paths(lattice)
        )

    return lattices(tokens).filter(is_small)


def random_weights(noise):
    ranges = dict.fromkeys(("acoustic", "language", "posterior_lm", "hmm", "tagger"), (0.2, 1.2))
    ranges |= {"word_lm": (-0.5, 0.5), "words": (-1, 1), "concepts": (-2, 1)}
    return Weights(**{name: noise.uniform(*bounds) for name, bounds in ranges.items()})


def random_corpus(noise, names):
    """Few words and few values, so that phrases recur with another concept or another value."""

    def segment():
        phrase = " ".join(noise.choices(WORDS, k=noise.randint(1, 2)))
        return noise.choice([phrase, f"[{phrase}]({noise.choice(names)}{noise.choice(['', ': x', ': y'])})"])

    lines = [" ".join(segment() for _ in range(noise.randint(1, 3))) for _ in range(noise.randint(0, 12))]
    return toys.corpus(f"to [rome]({names[0]}: x)", f"[rome]({names[0]}: y)", *lines)


@functools.cache
def written_model(source):
    with tempfile.TemporaryDirectory() as name:
        lexicon, grammar = Path(name, "town.tsv"), toys.write_grammar(Path(name), RULES)
        lexicon.write_text(LEXICON)
        parts = {
            "grammar": {"grammars": grammar},
            "lexicon": {"lexicons": lexicon},
            "mixed": {"grammars": grammar, "lexicons": lexicon, "corpus": random_corpus(random.Random(1), ["city"])},
        }
        return slufst.train(tagger="hmm", **parts[source])


@st.composite
def models(draw, source, tagger="hmm"):
    noise = draw(seeds)
    if source in ("corpus", "entries"):
        model = slufst.train(random_corpus(noise, ["city", "count"]), tagger=tagger)
    else:
        model = written_model(source)
    if source == "entries":
        model = model.with_entries("city", [("zzyzx", "z"), "new zzyzx", ("rome", "r")])
    return replace(model, weights={mode: random_weights(noise) for mode in model.weights}, rescorer=None)
