"""With the beam open, the search gives what enumeration gives."""

import functools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slufst
from slufst.decoding.decoder import EXPECT_BONUS
from slufst.ngram.arpa import write_arpa
from slufst.ngram.classes import ClassNgram
from slufst.ngram.kneser_ney import estimate
from slufst.search.calibration import calibrated
from tests.search import brute_force
from tests.search.strategies import SOURCES, WORDS, examples, lattices, models, small_lattices

pytestmark = pytest.mark.usefixtures("no_review")

EVERY = 300  # a list this long is searched widely enough to be exact at its head
HEAD = 6
NEGLIGIBLE = 1e-9
modes = st.sampled_from(["integrated", "sequential"])
near = functools.partial(pytest.approx, rel=2e-4, abs=NEGLIGIBLE)
near_cost = functools.partial(pytest.approx, abs=2e-4)


def spans_of(reading):
    return tuple((c.name, c.value, c.mode, c.start, c.end) for c in reading.concepts)


def assert_ranked(probabilities, expected, count):
    """`probabilities` are the `count` highest of `expected`, in order."""
    highest = [share for share in sorted(expected, reverse=True)[:count] if share > NEGLIGIBLE]
    assert probabilities[: len(highest)] == near(highest)
    assert len(probabilities) <= len(expected)


def assert_is_best_of(reading, analyses):
    least = min(each.cost for each in analyses)
    assert reading.cost == near_cost(least)
    tied = [(each.tokens, each.concepts) for each in analyses if each.cost < least + 2e-4]
    assert (reading.words, spans_of(reading)) in tied


def assert_structured_nbest(result, found, paths_merged=False):
    labels, by_labels = brute_force.grouped(found, lambda each: each.labels)
    meanings, by_meaning = brute_force.grouped(found, lambda each: each.meaning)
    assert len({entry.labels for entry in result.nbest}) == len(result.nbest)
    assert_ranked([entry.probability for entry in result.nbest], labels.values(), HEAD)
    for entry in result.nbest[:HEAD]:
        assert entry.probability == near(labels[entry.labels])
        own = [tuple(span[:3] for span in spans_of(reading)) for reading in entry.readings]
        assert len(set(own)) == len(own)
        rivals = [meanings[meaning] for meaning in {each.meaning for each in by_labels[entry.labels]}]
        assert_ranked([reading.probability for reading in entry.readings], rivals, HEAD)
        for meaning, reading in zip(own[:HEAD], entry.readings):
            assert tuple(name for name, _, _ in meaning) == entry.labels
            assert reading.probability == near(meanings[meaning])
            if not paths_merged:  # else a cost includes the mass of all the paths that have its words
                assert_is_best_of(reading, by_meaning[meaning])


def assert_confidences(model, result, found, kind):
    """A concept's posterior is how often it is expected, shared among its repeats in the reading."""
    counts, calibration = brute_force.expected_counts(found), np.array(model.calibration(kind))
    for reading in (entry.readings[0] for entry in result.nbest[:HEAD]):
        repeats = Counter(span[:3] for span in spans_of(reading))
        expected = [calibrated(calibration[0], counts[span[:3]] / repeats[span[:3]], 0.0) for span in spans_of(reading)]
        assert [concept.confidence for concept in reading.concepts] == pytest.approx(expected, abs=2e-4)
    assert result.confidence == pytest.approx(calibrated(calibration[1], result.nbest[0].readings[0].probability, 0.0))


def assert_plain_nbest(readings, found):
    probabilities, members = brute_force.grouped(found, lambda each: each.tagged)
    assert_ranked([reading.probability for reading in readings], probabilities.values(), HEAD)
    for reading in readings[:HEAD]:
        alike = [key for key, share in probabilities.items() if share == near(reading.probability)]
        best = [min(each.cost for each in members[key]) for key in alike]
        assert near_cost(reading.cost) in best


def assert_exact(model, lattice, mode="integrated", cost_in_lm=None, **options):
    found = brute_force.analyses(model, lattice, mode, cost_in_lm, options.get("fusion", 0.0))
    options |= {"mode": mode, "beam": math.inf}
    result = model.decode(lattice, nbest=EVERY, values=EVERY // 3, **options)
    assert_structured_nbest(result, found)
    assert_confidences(model, result, found, mode if len(list(brute_force.lattice_paths(lattice))) > 1 else "text")
    assert_plain_nbest(model.plain_nbest(lattice, EVERY, **options), found)


@pytest.mark.parametrize("source", SOURCES)
@examples(max_examples=40)
@given(data=st.data(), lattice=small_lattices(), mode=modes)
def test_lists_and_confidences_equal_enumeration(source, data, lattice, mode):
    assert_exact(data.draw(models(source)), lattice, mode)


@pytest.fixture(scope="module")
def outside_lm(tmp_path_factory):
    path = tmp_path_factory.mktemp("lm") / "outside.arpa"
    write_arpa(estimate([line.split() for line in ("to new york", "zzyzx two", "to rome", "new new york")]), path)
    return slufst.read_lm(path)


@pytest.mark.parametrize("fusion", [0.0, 0.3, 0.8, 1.0])
@examples(max_examples=20)
@given(model=models("corpus"), lattice=small_lattices(), mode=modes)
def test_fusion_mixes_the_costs_of_two_language_models(outside_lm, fusion, model, lattice, mode):
    cost_in_lm = functools.partial(brute_force.ngram_cost, ClassNgram(outside_lm))
    assert_exact(model, lattice, mode, cost_in_lm, lm=outside_lm, fusion=fusion)


@examples(max_examples=25)
@given(model=models("corpus", "crf"), lattice=small_lattices([*WORDS, "", "zzyzx"]), mode=modes)
def test_the_crf_scores_each_path_as_it_scores_that_text(model, lattice, mode):
    @functools.cache
    def costs_as_text(words):
        readings = model.plain_nbest(words, 10_000, beam=math.inf)
        return {tuple((c.name, c.start, c.end) for c in each.concepts): each.scores["tagger"] for each in readings}

    found = brute_force.analyses(
        model, lattice, mode, tag_cost=lambda words, spans: costs_as_text(words).get(spans, 1e3)
    )
    result = model.decode(lattice, mode=mode, nbest=EVERY, values=EVERY // 3, beam=math.inf)
    assert_structured_nbest(result, found, paths_merged=mode == "integrated")


@examples(max_examples=25)
@given(model=models("corpus"), lattice=small_lattices())
def test_expected_concepts_get_one_bonus_and_nothing_else_changes(model, lattice):
    found = brute_force.analyses(
        model, lattice, tag_cost=lambda _, spans: -EXPECT_BONUS[0] * any(name == "city" for name, _, _ in spans)
    )
    assert_structured_nbest(
        model.decode(lattice, expect=["city"], nbest=EVERY, values=EVERY // 3, beam=math.inf), found
    )


@examples(max_examples=60)
@given(model=models("corpus"), lattice=small_lattices(), count=st.integers(1, 4))
def test_short_lists_are_the_head_of_the_ranking(model, lattice, count):
    labels, _ = brute_force.grouped(brute_force.analyses(model, lattice), lambda each: each.labels)
    result = model.decode(lattice, nbest=count, beam=math.inf)
    assert len(result.nbest) == min(count, len(labels))
    assert_ranked([entry.probability for entry in result.nbest], labels.values(), count)


@examples(max_examples=60)
@given(model=models("corpus"), lattice=small_lattices(), mode=modes)
def test_a_readings_scores_add_up_to_its_cost(model, lattice, mode):
    is_text = len(list(brute_force.lattice_paths(lattice))) == 1
    weights = model.weights_for("sequential" if is_text else mode, lattice.has_lm)
    for reading in model.plain_nbest(lattice, 5, mode=mode):
        assert sum(getattr(weights, name) * score for name, score in reading.scores.items()) == near_cost(reading.cost)


@examples(max_examples=60)
@given(data=st.data(), lattice=lattices(), mode=modes, beam=st.sampled_from([0.0, 0.5, 3.0]))
def test_a_narrow_beam_still_gives_a_true_path(data, lattice, mode, beam):
    model = data.draw(models(data.draw(st.sampled_from(SOURCES))))
    result = model.decode(lattice, mode=mode, beam=beam, nbest=3, values=2)
    paths = {tokens for tokens, _, _ in brute_force.lattice_paths(lattice)}
    assert all(reading.words in paths for entry in result.nbest for reading in entry.readings)
    assert 0 < sum(entry.probability for entry in result.nbest) < 1 + 1e-6
