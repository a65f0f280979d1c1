import json
import random

import pytest

from slufst.corpus.formats.tagged import concepts_from_tags
from slufst.corpus.utterance import Utterance
from slufst.errors import InputError
from slufst.evaluation.alignment import Counts
from slufst.evaluation.scoring import Confusion, score
from slufst.result import Concept, Interpretation, Reading, Result


def said(id, text, intent=None, **concepts):
    """An utterance in which each value is one of the words."""
    words = tuple(text.split())
    found = [Concept(name, value, words.index(value), words.index(value) + 1) for name, value in concepts.items()]
    return Utterance(id, words, tuple(found), intent)


def meant(id, *concepts):
    return Utterance(id, (), tuple(Concept(*concept.split("=")) for concept in concepts))


def result(utterance, id=""):
    reading = Reading(utterance.words, utterance.concepts, 1.0)
    return Result(id, (Interpretation((), 1.0, (reading,)),), 1.0)


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


REFERENCE = [
    said("a", "two nights in paris", "book", nights="two", city="paris"),
    said("b", "a double room", "book", room="double"),
]


def test_rates_and_their_counts():
    hypotheses = [
        said("b", "a double room spa", "ask", room="double", service="spa"),
        said("a", "ten nights paris", "book", nights="ten", city="paris"),
    ]
    scored = score(REFERENCE, hypotheses)
    assert scored.concepts == Counts(correct=2, substitutions=1, insertions=1)
    assert scored.words == Counts(correct=5, substitutions=1, deletions=1, insertions=1)
    assert (scored.cer, scored.label_cer, scored.wer) == pytest.approx((200 / 3, 100 / 3, 300 / 7))
    assert scored.f1 == pytest.approx(400 / 7)
    assert (scored.intent_accuracy, scored.utterance_accuracy, scored.segment_f1, scored.ece) == (50, 0, None, None)
    assert scored.by_concept["nights"] == Counts(substitutions=1)
    assert scored.by_concept["service"] == Counts(insertions=1)
    assert scored.confusions == [Confusion("nights=two", "nights=ten", 1), Confusion(None, "service=spa", 1)]
    assert json.loads(json.dumps(scored.to_json()))["concepts"]["errors"] == 2


def test_a_negated_concept_is_another_concept():
    negated = Utterance("b", REFERENCE[1].words, (REFERENCE[1].concepts[0]._replace(mode="-"),))
    scored = score(REFERENCE[1:], [negated])
    assert (scored.cer, scored.label_cer, scored.f1) == (100, 0, 0)
    assert scored.confusions == [Confusion("room=double", "room≠double", 1)]


def test_case_and_the_encoding_of_accents_are_no_errors():
    scored = score([said("a", "l'hôtel", place="l'hôtel")], [said("a", "L’HO\u0302TEL", place="L’HO\u0302TEL")])
    assert (scored.cer, scored.wer) == (0, 0)


def test_order_counts_only_where_the_reference_has_spans():
    swapped = [said("a", "paris two two", city="paris", nights="two", again="two")]
    assert score(REFERENCE[:1], swapped).concepts.errors == 2
    assert score([meant("a", "nights=two", "city=paris")], swapped).concepts == Counts(correct=2, insertions=1)


def test_repeats_in_a_set_count_once_even_against_an_empty_reference():
    scored = score([meant("a", "food=thai"), meant("b")], [meant("a", *["food=thai"] * 2), meant("b", "bye", "bye")])
    assert scored.concepts == Counts(correct=1, insertions=1)
    assert scored.retrieval == (1, 1, 2)


def test_a_missing_hypothesis_is_deleted_and_an_extra_one_left_out(tmp_path):
    lines = [result(REFERENCE[0], "a").to_json(), {"id": "b", "error": "damaged"}, {"id": "z", "text": "hello"}]
    scored = score(REFERENCE, write(tmp_path / "out.jsonl", lines))
    assert (scored.missing, scored.extra) == (("b",), ("z",))
    assert (scored.concepts, scored.words) == (Counts(correct=2, deletions=1), Counts(correct=4, deletions=3))
    assert score(REFERENCE, []).cer == 100


def test_results_without_ids_are_paired_in_order():
    reference = [said("2", "paris", city="paris"), said("1", "lyon", city="lyon")]
    assert score(reference, (result(utterance) for utterance in reference)).cer == 0
    with pytest.raises(InputError, match="references: 2, hypotheses: 1"):
        score(reference, [result(reference[0])])


def test_files_without_ids_are_paired_in_order(tmp_path):
    (tmp_path / "gold.txt").write_text("in [paris](city)\nto [lyon](city)\n")
    (tmp_path / "guess.txt").write_text("in [paris](city)\nto [nice](city)\n")
    assert score(tmp_path / "gold.txt", tmp_path / "guess.txt").cer == 50


def test_different_ids_are_never_paired():
    assert score(REFERENCE[:1], [result(REFERENCE[0], "other")]).missing == ("a",)


def test_a_repeated_id_and_an_empty_reference_are_refused():
    with pytest.raises(InputError, match="more than one hypothesis has the id 'a'"):
        score(REFERENCE, [REFERENCE[0]] * 2)
    with pytest.raises(InputError, match="no utterance"):
        score([], REFERENCE)


def test_words_are_scored_only_where_there_is_a_transcript():
    hypotheses = [said("a", "thai food", food="thai"), said("b", "uh"), said("c", "yes")]
    assert score([meant("a", "food=thai")], hypotheses).wer is None
    assert score([meant("a", "food=thai"), said("b", ""), said("c", "yes")], hypotheses).words == Counts(1, 0, 0, 1)


def test_a_reference_with_no_concept():
    assert (score([said("a", "hi")], [said("a", "hi")]).cer, score([said("a", "hi")], [said("a", "hi")]).f1) == (0, 100)
    assert score([said("a", "hi")], [said("a", "hi", name="hi")]).cer == 100


def test_calibration_error():
    def guess(id, value, confidence):
        return Utterance(id, (), (Concept("city", value, confidence=confidence),))

    guesses = [guess("a", "paris", 0.9), guess("b", "nice", 1.0), guess("c", "paris", 0.25), guess("d", "nice", 0.25)]
    scored = score([meant(id, "city=paris") for id in "abcd"], guesses)
    assert scored.ece == pytest.approx(100 * (0.5 * abs(0.95 - 0.5) + 0.5 * abs(0.25 - 0.5)))


def test_segment_f1_equals_conlleval():
    metrics = pytest.importorskip("seqeval.metrics")
    rng = random.Random(0)
    tags = ["O", "O", "B-x", "I-x", "B-y", "I-y"]
    gold = [rng.choices(tags, k=rng.randint(1, 9)) for _ in range(200)]
    guessed = [[rng.choice(tags) if rng.random() < 0.2 else tag for tag in row] for row in gold]

    def corpus(rows):
        return [Utterance("", ("w",) * len(row), concepts_from_tags(("w",) * len(row), row)) for row in rows]

    assert score(corpus(gold), corpus(guessed)).segment_f1 == pytest.approx(100 * metrics.f1_score(gold, guessed))


def item(*values, name="item", mode="+"):
    children = tuple(each if isinstance(each, Concept) else Concept("part", each) for each in values)
    return Concept(name, mode=mode, children=children)


@pytest.mark.parametrize(
    ("given", "tree_accuracy", "errors"),
    [
        ([item("c", "a"), item(item("c", "b"), "a")], 100, 0),
        ([item("a", "c"), item("a", "b", "c")], 0, 0),
        ([item("a", "a"), item("c", item("b", "c"))], 0, 0),
        ([item("a", "c", name="other"), item("a", item("b", "c"))], 0, 0),
        ([item("a", "c", mode="-"), item("a", item("b", "c"))], 0, 0),
        ([item("a", item("b", "c"))], 0, 2),
    ],
)
def test_a_tree_is_right_in_any_order_and_cer_counts_its_leaves_with_repeats(given, tree_accuracy, errors):
    wanted = (item("a", item("b", "c")), item("a", "c"))
    scored = score([Utterance("u", (), wanted)], [Utterance("u", (), tuple(given))])
    assert (scored.tree_accuracy, scored.concepts.errors, scored.concepts.reference) == (tree_accuracy, errors, 5)
