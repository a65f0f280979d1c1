import slufst
from tests import toys


def test_phrases_with_one_meaning_keep_their_own_sources():
    model = slufst.train(toys.corpus(*["to [rome](goal: R)", "to [oslo](goal: O) now"] * 3), tagger="hmm")
    model = model.with_entries("goal", [("roma", "R")])
    for heard, source in (("to rome|roma:20", "corpus"), ("to rome:20|roma", "lexicon")):
        (concept,) = model.decode(toys.sausage(heard), beam=50).concepts
        assert (concept.value, concept.source) == ("R", source)
