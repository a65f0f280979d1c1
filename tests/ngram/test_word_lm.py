from slufst.ngram.word_lm import train_word_lm, with_list_words
from tests import toys


def test_a_listed_word_scores_as_a_word_that_is_a_whole_phrase():
    corpus = toys.corpus(*["with [four cheese](topping) please"] * 3, "with [ham](topping) please")
    word_lm = with_list_words(train_word_lm(corpus), "topping", ["", "<unk>", "chorizo"])
    assert word_lm.members["chorizo"][0] == "ham"
