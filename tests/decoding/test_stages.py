"""The exported stages, composed by OpenFst, against the search and against enumeration."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import slufst
from slufst.decoding import stages as stages_module
from slufst.errors import UsageError
from tests import toys
from tests.search import brute_force
from tests.search.strategies import SOURCES, WORDS, examples, models, small_lattices, written_model

pynini = pytest.importorskip("pynini")


pytestmark = pytest.mark.usefixtures("no_review")


def paths_of(fst):
    """Each path as (input symbols, output symbols, cost)."""
    paths = fst.paths(input_token_type=fst.input_symbols(), output_token_type=fst.output_symbols())
    return [(tuple(read.split()), tuple(written.split()), float(cost)) for read, written, cost in paths.items()]


def best_of(fst):
    return paths_of(pynini.shortestpath(fst))[0]


def composed(model, stages, lattice):
    """What the integrated mode searches."""
    weights = model.weights_for("integrated", lattice.has_lm)
    word_lm = stages.word_lm(weights.word_lm + weights.language * (not lattice.has_lm))
    concepts, tagger = stages.concepts(weights.hmm, weights.concepts), stages.tagger(weights.hmm)
    return stages.lattice(lattice, weights) @ word_lm @ concepts @ tagger


def has_rivals(lattice):
    return len(list(brute_force.lattice_paths(lattice))) > 1


def tags_of(written):
    return tuple(symbol if symbol[:2] in ("B-", "I-") else "O" for symbol in written)


@pytest.mark.parametrize("source", SOURCES)
@examples(max_examples=20)
@given(data=st.data(), lattice=small_lattices().filter(has_rivals), restricted=st.booleans())
def test_composed_stages_give_the_searchs_probabilities(source, data, lattice, restricted):
    model = data.draw(models(source))
    stages = model.stages.restricted_to(lattice) if restricted else model.stages
    paths, masses = paths_of(composed(model, stages, lattice)), {}
    least = min(cost for _, _, cost in paths)
    for _, written, cost in paths:
        labels = tuple(symbol[2:] for symbol in written if symbol.startswith("B-"))
        masses[labels] = masses.get(labels, 0.0) + math.exp(least - cost)
    result = model.decode(lattice, nbest=300, beam=math.inf, near=False)
    for entry in result.nbest[:8]:
        assert entry.probability == pytest.approx(masses[entry.labels] / sum(masses.values()), rel=1e-3, abs=1e-9)


@examples(max_examples=30)
@given(model=models("entries"), lattice=small_lattices().filter(has_rivals))
def test_whole_stages_compose_to_the_enumerated_best_path(model, lattice):
    _, written, cost = best_of(composed(model, model.stages, lattice))
    weights, costs = model.weights_for("integrated", lattice.has_lm), {}
    for tokens, base in brute_force.word_costs(model, lattice, weights):
        words, _ = brute_force.spoken(tokens, "en")
        for spans, hmm_tokens, emission in brute_force.segmentations(model, words):
            hmm = brute_force.token_cost(model.hmm.tokens, hmm_tokens) + emission
            costs[base + weights.hmm * hmm + weights.concepts * len(spans)] = [name for name, _, _ in spans]
    assert cost == pytest.approx(min(costs), abs=1e-3)
    tied = [labels for own, labels in costs.items() if own < cost + 1e-3]
    assert [symbol[2:] for symbol in written if symbol.startswith("B-")] in tied


def test_the_shortest_path_is_the_answer(trip_models):
    model, heard = trip_models["hmm"], toys.sausage("fly from Paris|pairs:1 uh to|two roam:6|new-york")
    words, written, cost = best_of(composed(model, model.stages, heard))
    assert words == ("fly", "from", "paris", "to", "new", "york")
    assert written == ("fly", "from", "B-origin", "to", "B-goal", "I-goal")
    assert cost == pytest.approx(model.decode(heard).nbest[0].readings[0].cost, abs=1e-3)


@examples(max_examples=30)
@given(model=models("entries"), words=st.lists(st.sampled_from([*WORDS, "zzyzx", "qq", "<unk>"]), max_size=6))
def test_the_word_lm_backs_off_only_where_nothing_matches(model, words):
    ((_, _, cost),) = paths_of(model.stages.lattice(words) @ model.stages.word_lm())
    assert cost == pytest.approx(brute_force.ngram_cost(model.word_lm, words), abs=1e-3)


def test_the_patterns_mark_a_sentence_as_the_search_does(tmp_path):
    rules = """
    public <intent:order> = <group:item>+ ["<unk>"];
    public <group:item> = (<count> | <NULL> {count=1}) pizza [(without <topping>) {mode=-}];
    public <count> = <slufst.cardinal>; public <topping> = ham | blue cheese;
    """
    stages = slufst.train(grammars=toys.write_grammar(tmp_path, rules)).stages
    parse = stages.lattice("pizza without blue cheese zzyzx") @ stages.concepts() @ stages.patterns()
    assert " ".join(best_of(parse)[1]) == (
        "{intent:order} {group:item} {count=1} pizza {mode=-} without B-topping I-topping {mode=+} {/group} <oov>"
    )
    assert (stages.lattice("ham pizza") @ stages.concepts() @ stages.patterns()).num_states() == 0
    assert best_of(stages.lattice("ham pizza") @ stages.concepts() @ stages.tagger())[1] == ("B-topping", "pizza")
    with pytest.raises(UsageError, match="no patterns"):
        written_model("lexicon").stages.patterns()


def test_the_entity_lattice_holds_every_segmentation():
    tagged = {
        tags_of(written) for _, written, _ in paths_of(written_model("lexicon").stages.entity_lattice("new york"))
    }
    assert tagged == {("O", "O"), ("O", "B-town"), ("B-town", "I-town")}


def test_an_unknown_word_keeps_its_spelling_only_in_restricted_stages(trip_model):
    assert best_of(trip_model.stages.lattice("to Zzyzx"))[0] == ("to", "<oov>")
    assert best_of(trip_model.stages.restricted_to("to Zzyzx").lattice("to Zzyzx"))[0] == ("to", "zzyzx")


def test_every_stage_carries_the_same_symbols(trip_model):
    stages = trip_model.stages
    fsts = [stages.lattice("hi"), stages.word_lm(), stages.concepts(), stages.entity_lattice(""), stages.tagger()]
    tables = [table for fst in fsts for table in (fst.input_symbols(), fst.output_symbols())]
    tables.append(stages.values("seats").input_symbols())
    assert {table.labeled_checksum() for table in tables} == {stages.symbols.labeled_checksum()}
    assert all(fst.verify() for fst in fsts)


@pytest.mark.parametrize("restricted", [False, True])
def test_the_value_transducer_reads_the_lattices_words(restricted):
    stages = written_model("grammar").stages
    stages = stages.restricted_to("New-York") if restricted else stages
    assert "{us}" in best_of(stages.lattice("New-York") @ stages.values("city"))[1]
    with pytest.raises(UsageError, match="planet"):
        stages.values("planet")


def test_a_stage_past_the_limit_is_refused_and_its_restricted_form_is_not(trip_model, monkeypatch):
    monkeypatch.setattr(stages_module, "MAX_ARCS", 500)
    for stage in ("word_lm", "concepts", "tagger"):
        with pytest.raises(UsageError, match="restricted_to"):
            getattr(trip_model.stages, stage)()
        assert getattr(trip_model.stages.restricted_to("to rome"), stage)().num_states() > 1
