import itertools
import pickle

import numpy as np
import pytest

import slufst
from slufst.errors import GrammarError, InputError, UsageError
from slufst.frames import train_frames
from slufst.lattice.formats.json_lines import lattice_from_record
from tests.units.voices import CARDS, card_game, meaning

BAG_ONLY = "HasAUD(+a, u) => From(+v, u)\nHasAUD(+a, u) => To(+v, u)"
UNSURE = lattice_from_record({"confusion": [{"ace": 1.0}, {"ace": 0.6, "ten": 0.4}]})


def line(text, **slots):
    return {"text": text, "concepts": [{"concept": slot, "value": value} for slot, value in slots.items()]}


def slots_of(result):
    return meaning(result.to_json())[1]


@pytest.fixture(scope="module")
def model():
    return train_frames(card_game())


@pytest.mark.parametrize("setup", ["threshold", "null", "hierarchical"])
def test_every_setup_finds_intents_order_and_empty_slots(setup):
    model = train_frames(card_game(), setup=setup)
    for command in card_game():
        result = model.decode(command["words"])
        assert meaning(result.to_json()) == meaning(command)
        assert result.confidence > 0.5


def test_the_threshold_decides_what_is_filled():
    strict = train_frames(card_game(), setup="threshold", threshold=0.8)
    assert slots_of(strict.decode(UNSURE)) == {"from": "ace"}


def test_a_bag_cannot_tell_order_and_position_can():
    bag = train_frames(card_game(), formulas=BAG_ONLY)
    assert bag.decode("two ace").slots == bag.decode("ace two").slots
    placed = train_frames(card_game(), formulas=BAG_ONLY.replace("HasAUD(+a", "HasAUDAt(+a, +p"))
    assert slots_of(placed.decode("Two, ace!")) == {"from": "two", "to": "ace"}


def test_lead_in_words_tell_slots_apart_in_any_order():
    corpus = [
        line(text.format(a, b), source=a, target=b)
        for a, b in itertools.product(CARDS, CARDS)
        for text in ("move from {} to {}", "to {1} from {0} please")
        if {a, b} != {"ace", "ten"}
    ]
    model = train_frames(corpus)
    for text in ("move from ace to ten", "to ten from ace please", "well now move from ace to ten"):
        assert slots_of(model.decode(text)) == {"source": "ace", "target": "ten"}


def test_one_word_may_fill_two_slots():
    corpus = [line("lumos", light="on", room="hall"), line("nox", light="off", room="hall"), line("bath", room="bath")]
    model = train_frames(corpus * 3)
    assert [slots_of(model.decode(item["text"])) for item in corpus] == [meaning(item)[1] for item in corpus]


def test_intents_need_no_slots():
    model = train_frames([{"text": "yes please", "intent": "yes"}, {"text": "no thanks", "intent": "no"}])
    assert [model.decode(text).intent for text in ("yes", "no")] == ["yes", "no"]


def test_a_result_has_the_probability_of_every_value(model):
    result = pickle.loads(pickle.dumps(model.decode(UNSURE)))
    assert result.words == ("ace", "ace")
    assert list(result.slots["to"])[:2] == ["ace", "ten"]
    assert set(result.slots["from"]) == set(CARDS)
    assert sum(result.intents.values()) == pytest.approx(1)
    assert result.confidence <= result.nbest[0].readings[0].probability <= result.slots["to"]["ace"] < 0.8
    assert result.nbest[0].probability == pytest.approx(sum(result.slots["to"].values()), abs=0.01)
    assert slufst.score([line("", **{"from": "ace", "to": "ace"})], [result]).f1 == 100


@pytest.mark.parametrize("text", ["", "what a lovely day", "ace two ten king ace two"])
def test_what_is_no_command_has_low_confidence(model, text):
    assert model.decode(text).confidence < 0.5


@pytest.mark.parametrize("setup", ["threshold", "null", "hierarchical"])
def test_a_hard_formula_outweighs_evidence_and_corpus(setup, capsys):
    model = train_frames(card_game(), formulas="From(x, u) => !To(x, u).\nMoveCard(u) => To(u).", setup=setup)
    assert "formulas:1: 4 utterance(s) break this hard formula" in capsys.readouterr().err
    assert slots_of(model.decode(UNSURE)) == {"from": "ace", "to": "ten"}
    for text in ("ace ace", "king"):
        slots = slots_of(model.decode(text))
        assert not slots or slots["from"] != slots["to"]


def test_a_weight_shifts_the_log_odds_by_itself(model):
    results = model.decode(UNSURE), model.with_formulas("1.5 To(ten, u)").decode(UNSURE)
    before, after = (np.log(result.slots["to"]["ten"] / result.slots["to"]["ace"]) for result in results)
    assert after - before == pytest.approx(1.5)


def test_a_formula_with_no_weight_learns_one():
    corpus = [line(card, said=card, implied=card) for card in CARDS] * 3
    evidence = "HasAUD(+a, u) => Said(+v, u)\n"
    alone, tied = (train_frames(corpus, formulas=evidence + more) for more in ("", "Said(x, u) ^ Implied(x, u)"))
    assert alone.decode("ten").slots["implied"]["ten"] < 0.3
    assert tied.decode("ten").slots["implied"]["ten"] > 0.5


def test_formulas_that_cannot_be_added(model):
    with pytest.raises(GrammarError, match=":2: no frame can satisfy"):
        model.with_formulas("DealCard(u).\nFrom(u).")
    with pytest.raises(GrammarError, match="only training can learn"):
        model.with_formulas("From(u)")


def test_lattices_teach_what_their_best_paths_do_not():
    corpus = [line("", card=card) | {"id": card} for card in CARDS]
    lattices = [lattice_from_record({"id": card, "confusion": [{"um": 0.6, card: 0.4}]}) for card in CARDS]
    model = train_frames(corpus, lattices=lattices)
    assert [slots_of(model.decode(lattice))["card"] for lattice in lattices] == list(CARDS)


def test_lattices_may_be_given_by_their_path(tmp_path):
    (tmp_path / "ace.jsonl").write_text('{"id": "a", "confusion": [{"um": 0.6, "ace": 0.4}]}')
    assert "ace" in train_frames([line("", card="ace") | {"id": "a"}], lattices=tmp_path / "ace.jsonl").symbols


@pytest.mark.parametrize(
    ("corpus", "cause"),
    [
        ([], "not 0"),
        ([{"text": "hello"}], "nothing to learn"),
        ([line("", card="ace")], 'no "audio", "words" or "text"'),
        ([{"text": "a b", "concepts": [{"concept": "card", "value": value} for value in "ab"]}], "2 values for 'card'"),
        ([{"text": "no ace", "concepts": [{"concept": "card", "value": "ace", "mode": "-"}]}], "negates 'card'"),
        ([line("ace", card="ace"), line("", card="two") | {"audio": "two.wav"}], 'utterance 1 has no "audio"'),
    ],
)
def test_corpora_that_hold_no_frames(corpus, cause):
    with pytest.raises(InputError, match=cause):
        train_frames(corpus)


def test_bad_arguments(model):
    with pytest.raises(UsageError, match="one of threshold, null, hierarchical"):
        train_frames(card_game(), setup="flat")
    with pytest.raises(UsageError, match="trained on words"):
        model.decode((np.zeros(8000), 8000))
