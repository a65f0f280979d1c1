import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.ngram.backoff import backoff_acceptor

words = st.sampled_from("abc")
histories = st.tuples(st.sampled_from([(), ("<s>",)]), st.lists(words, max_size=3)).map(lambda p: (*p[0], *p[1]))
ngrams = st.tuples(histories, st.sampled_from(["a", "b", "c", "</s>"])).map(lambda pair: (*pair[0], pair[1]))
UNIGRAMS = {("a",): 1.0, ("b",): 2.0, ("c",): 3.0, ("</s>",): 1.5}


def by_definition(costs, backoffs, ngram):
    if ngram in costs:
        return costs[ngram]
    return backoffs.get(ngram[:-1], 0.0) + by_definition(costs, backoffs, ngram[1:])


@given(st.dictionaries(ngrams, st.floats(0, 9)), st.dictionaries(histories.filter(len), st.floats(-2, 5)))
def test_any_table_scores_as_back_off_is_defined(costs, backoffs):
    costs = UNIGRAMS | costs
    model = backoff_acceptor(costs, backoffs)
    model.check()
    model.automaton.check()
    for sentence in itertools.chain.from_iterable(itertools.product("abc", repeat=n) for n in range(5)):
        marked = ("<s>", *sentence, "</s>")
        expected = sum(by_definition(costs, backoffs, marked[:end]) for end in range(2, len(marked) + 1))
        assert model.cost(sentence) == pytest.approx(expected, abs=1e-4)


def test_a_listed_ngram_cannot_be_dodged_by_backing_off():
    assert backoff_acceptor(UNIGRAMS | {("a", "b"): 50.0}, {}).cost("ab") == 1.0 + 50.0 + 1.5


def test_an_unknown_word_is_refused_unless_the_model_has_unk():
    assert backoff_acceptor(UNIGRAMS, {}).cost("z") == math.inf
    assert backoff_acceptor(UNIGRAMS | {("<unk>",): 7.0}, {}).cost("z") == 8.5


def test_an_empty_table_accepts_only_the_empty_sentence():
    model = backoff_acceptor({}, {})
    assert (model.cost(""), model.cost("a")) == (0.0, math.inf)
