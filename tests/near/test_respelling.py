import numpy as np

from slufst.lattice.formats.alternatives import lattice_from_slots
from slufst.near.respelling import RespelledToken, Respelling, restored, with_respellings
from slufst.result import Concept, Parse, PatternEdit, Reading


def test_a_respelling_is_one_more_path_with_the_scores_of_its_arcs():
    lattice = lattice_from_slots([[("a", 0.6), ("b", 0.4)], [("c", 0.7), ("d", 0.3)], [("e", 1.0)]])
    respelled, origins = with_respellings(lattice, [Respelling((1, 2), ("x",)), Respelling((0,), ())])
    assert respelled.words[len(lattice.words) :] == ("b c", "a") and (np.diff(respelled.target) >= 0).all()
    (arc,) = np.flatnonzero(respelled.label == len(lattice.words))
    assert (respelled.source[arc], respelled.target[arc], origins[arc]) == (0, 2, 1)
    assert np.isclose(respelled.acoustic[arc], -np.log(0.4 * 0.7))


def test_every_span_is_restored():
    token = RespelledToken(("m", "a", "x"), Respelling((1, 2, 3), ("max",), 1.0, 0.8, True), 2.5)
    name, day = Concept("name", "Max", 1, 2, confidence=0.9), Concept("day", "", 3, 4, confidence=0.9)
    group = Concept("call", "", 1, 4, confidence=0.9, children=(name, day))
    parse = Parse("call", "", (PatternEdit("added", 2, 3),))
    reading = restored(Reading(("call", token, "er", "today"), (group,), 1.0, parse=parse, unexplained=((2, 3),)))
    assert reading.words == ("call", "m", "a", "x", "er", "today") and reading.unexplained == ((4, 5),)
    assert reading.parse.edits == (PatternEdit("changed", 1, 4, "max"), PatternEdit("added", 4, 5))
    (group,) = reading.concepts
    assert (group.start, group.end, group.confidence, group.source) == (1, 6, 0.8, None)
    assert group.children == (
        name._replace(end=4, confidence=0.8, source="near", end_time=2.5),
        day._replace(start=5, end=6),
    )
