import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst.concepts.union import BEGINS, CONTINUES, ENDS, ConceptUnion
from slufst.fst.acceptor import Acceptor
from slufst.fst.trie import build_trie
from slufst.ngram.kneser_ney import estimate

VOCABULARY = ["a", "b", "c", "zzyzx", "<unk>"]
COLUMNS = 2
phrases = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple), min_size=1, max_size=4)
classes = st.lists(st.tuples(phrases, st.integers(-1, COLUMNS - 1)), max_size=4)
sentences = st.lists(st.lists(st.sampled_from(VOCABULARY), max_size=6).map(tuple), min_size=1, max_size=3)


def longest_matches(listed, sentence):
    bits = np.zeros((len(sentence), COLUMNS), np.uint8)
    for own, column in listed:
        for start in range(len(sentence) if column >= 0 else 0):
            if ends := [end for end in range(start + 1, len(sentence) + 1) if sentence[start:end] in own]:
                bits[start, column] |= BEGINS
                bits[start + 1 : max(ends), column] |= CONTINUES
                bits[max(ends) - 1, column] |= ENDS
    return bits


@given(classes, sentences)
def test_matches_are_the_longest_phrase_of_each_class_from_each_word(listed, batch):
    union = ConceptUnion((), (), COLUMNS).with_classes([(build_trie(own), -1, column) for own, column in listed])
    words = np.array([VOCABULARY.index(word) for sentence in batch for word in sentence], np.int32)
    found = union.matches(union.labels(VOCABULARY), words, np.cumsum([0, *map(len, batch)], dtype=np.int32))
    assert found.tolist() == [row for sentence in batch for row in longest_matches(listed, sentence).tolist()]


@given(phrases, phrases, sentences)
def test_a_class_keeps_its_costs_beside_others_and_the_original_union_its_size(listed, seen, batch):
    parts = [estimate(seen), build_trie(listed), estimate(listed)]
    first = ConceptUnion(("x",), (0,), 1).with_classes([(parts[0], 0, -1)])
    union = first.with_classes([(part, 0, -1) for part in parts[1:]])
    assert len(first.classes) == 1
    for part, start in zip(parts, union.classes["start"], strict=True):
        inside = Acceptor(union.words, union.phrases, start)
        assert [inside.cost(words) for words in batch] == pytest.approx([part.cost(words) for words in batch])
