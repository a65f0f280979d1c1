from dataclasses import replace

import pytest

import slufst
from slufst.errors import InputError, UsageError
from slufst.ngram.arpa import write_arpa
from slufst.ngram.kneser_ney import estimate


def test_each_row_is_what_decoding_and_scoring_give(model, trial, tmp_path):
    lattices, reference = trial
    write_arpa(estimate([["for", "ten", "nights"]] * 9 + [["two"]]), tmp_path / "lm")
    found = slufst.compare(iter(lattices), iter(reference), model, lm=tmp_path / "lm")
    assert [(row.fusion, row.mode) for row in found.rows] == [
        (factor, mode) for factor in (0, 0.5, 0.8, 1) for mode in ("sequential", "integrated")
    ]
    for row in found.rows:
        results = model.decode_many(lattices, mode=row.mode, lm=slufst.read_lm(tmp_path / "lm"), fusion=row.fusion)
        assert row.score.to_json() == slufst.score(reference, results).to_json()
        assert row.cer_interval.low <= row.cer <= row.cer_interval.high
        assert not row.oracle
    assert found.rows[-2].cer < found.rows[0].cer


def test_without_an_lm_there_is_one_factor(model, trial):
    sequential, integrated = slufst.compare(*trial, model).rows
    assert (sequential.fusion, sequential.cer_gain) == (0, None)
    assert integrated.cer_gain.points == pytest.approx(sequential.cer - integrated.cer)
    assert integrated.wer_gain.points == pytest.approx(sequential.wer - integrated.wer)


def test_an_lm_from_the_reference_marks_what_it_touched(model, trial):
    found = slufst.compare(*trial, model, lm_from_reference=True, fusion=[1, 0])
    assert [row.oracle for row in found.rows] == [False, False, True, True]
    assert found.rows[2].wer == 0 < found.rows[0].wer
    assert not found.to_json()["lists_oracle"]
    assert slufst.compare(*trial, model, lm_from_reference=True, fusion=[1]).to_json()["lists_oracle"]


def test_one_factor_needs_no_list(model, trial):
    assert [row.fusion for row in slufst.compare(*trial, model, lm_from_reference=True, fusion=0.5).rows] == [0.5, 0.5]


def test_oracles(model, trial):
    found = slufst.compare(*trial, model, list_size=6)
    assert found.oracle_wer == 0
    assert found.lists["structured"][0].cer == pytest.approx(found.rows[1].cer)
    assert found.lists["structured"][-1].cer == found.lists["plain"][-1].cer == 0 < found.lists["sequential"][-1].cer
    assert found.structured_match(found.lists["plain"][-1]).size == 2


def test_two_jobs_give_the_same(model, trial):
    alone, shared = (slufst.compare(*trial, model, lm_from_reference=True, jobs=jobs) for jobs in (1, 2))
    assert alone.to_json() == shared.to_json()


def test_changes(model, trial):
    (change,) = slufst.compare(*trial, model).changes
    assert (change.integrated.id, change.errors_saved) == ("<i>mended</i>", 1)


def test_an_unreadable_lattice_counts_as_deletions(model, trial, tmp_path):
    lattices, reference = trial
    inputs = [*lattices[1:], tmp_path / "right.slf", replace(lattices[0], id="other")]
    found = slufst.compare(inputs, reference, model)
    assert [failure.id for failure in found.failures] == ["right"]
    assert (found.rows[1].score.missing, found.rows[1].score.extra) == (("right",), ("other",))
    assert found.oracle_wer == pytest.approx(100 * 4 / 11)
    assert found.lists["structured"][-1].cer == pytest.approx(100 / 3)


def test_lattices_without_ids_are_paired_in_order(model, trial):
    lattices, reference = trial
    anonymous = [replace(lattice, id="") for lattice in lattices]
    assert slufst.compare(anonymous, reference, model).to_json() == slufst.compare(*trial, model).to_json()


def test_the_reference_supplies_the_context(model, trial):
    lattices, reference = trial
    asked = (slufst.Concept("request", "city"),)
    found = slufst.compare(lattices, [replace(utterance, context=asked) for utterance in reference], model)
    assert found.rows[1].score.pairs[0].hypothesis.context == asked


def test_a_reference_without_transcripts_has_no_wer(model, trial):
    lattices, reference = trial
    labels = [slufst.Utterance(u.id, (), tuple(slufst.Concept(*c[:2]) for c in u.concepts)) for u in reference]
    found = slufst.compare(lattices, labels, model)
    assert (found.rows[1].wer, found.oracle_wer) == (None, None)
    assert found.rows[1].cer == slufst.compare(*trial, model).rows[1].cer
    with pytest.raises(UsageError, match="no transcripts"):
        slufst.compare(lattices, labels, model, lm_from_reference=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fusion": [0.5]}, "needs an LM"),
        ({"fusion": [1.5], "lm_from_reference": True}, "between 0 and 1"),
        ({"fusion": [float("nan")], "lm_from_reference": True}, "between 0 and 1"),
        ({"lm": "lm.arpa", "lm_from_reference": True}, "not both"),
        ({"list_size": 0}, "at least 1"),
    ],
)
def test_senseless_options_are_refused(model, trial, options, message):
    with pytest.raises(UsageError, match=message):
        slufst.compare(*trial, model, **options)


def test_the_wrong_reference_is_refused(model, trial):
    lattices, reference = trial
    with pytest.raises(InputError, match="the first lattice is 'right' and the first reference 'close'"):
        slufst.compare(lattices[:1], reference[2:], model)
