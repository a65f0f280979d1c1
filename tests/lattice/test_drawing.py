import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import given

from slufst import Concept, Lattice
from slufst.lattice.drawing import best_strings, draw
from slufst.lattice.formats.alternatives import lattice_from_slots
from tests.lattice.helpers import lattices, paths


@given(lattices())
def test_best_strings_equal_enumeration(lattice):
    cheapest = {words: cost for words, cost, _ in sorted(paths(lattice), key=lambda path: -path[1])}
    found = best_strings(lattice, 4)
    assert [cost for _, cost in found] == sorted(cheapest.values())[:4]
    assert len(dict(found)) == len(found) and dict(found).items() <= cheapest.items()


def test_strings_share_their_words_and_the_answer_is_always_drawn():
    lattice = lattice_from_slots([[("to", 1.0)], [("rome", 0.75), ("home", 0.25), ("nome", 1e-9)], [("now", 1.0)]])
    assert [draw(lattice).count(f"<{word}") for word in ("to", "rome", "home", "nome", "now")] == [1, 1, 1, 0, 1]
    assert ">0.75<" in draw(lattice)
    assert "<nome>" in draw(lattice, ["to", "nome", "now"])


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_users_text_stays_text():
    words = ['"];', "<b>&amp;", "a\\N", "110€"]
    concepts = [Concept("x>", "\\G", 1, 3), Concept("amount", "110", 3, 4), Concept("unit", "EUR", 3, 4, "-")]
    graph = draw(Lattice.from_words(words, "<i>"), words, concepts)
    image = subprocess.run(["dot", "-Tsvg"], input=graph.encode(), capture_output=True, check=True).stdout
    shown = {element.text for element in ElementTree.fromstring(image).iterfind(".//{*}text")}
    assert shown == {*words, "<i>", "x> = \\G", "amount = 110", "unit ≠ EUR"}


def test_a_group_is_a_frame_around_its_concepts_and_lists_those_that_were_not_said():
    words, children = ["a", "b", "c"], (Concept("count", "1"), Concept("x", "a", 0, 1), Concept("y", "c", 2, 3))
    graph = draw(Lattice.from_words(words), words, [Concept("item", "", 0, 3, children=children)])
    (outer,) = [line for line in graph.splitlines() if "subgraph" in line]
    assert re.findall(r"label=<(.*?)>;", outer) == ["item<br/>count = 1", "x = a", "y = c"]
    assert re.findall("[{}]", outer) == [*"{{}{}}"]
