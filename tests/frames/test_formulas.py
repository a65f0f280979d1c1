import math

import numpy as np
import pytest

from slufst.errors import GrammarError
from slufst.frames.formulas import parse_formulas, read_formulas
from slufst.frames.grounding import BAG, Link, default_links, ground, read_link, write_link
from slufst.frames.schema import INTENT, Schema

SCHEMA = Schema(("deal_card", "move_card"), {"from_suit": ("c", "heart"), "to": ("1", "heart", "old maid")})
FROM, TO = (None, *SCHEMA.slots["from_suit"]), (None, *SCHEMA.slots["to"])


def grounded(text):
    (formula,) = parse_formulas(text)
    return read_link(formula, SCHEMA) or ground(formula, SCHEMA)


def hard(holds):
    return 0 if holds else -math.inf


@pytest.mark.parametrize(
    ("text", "potential"),
    [
        ("FromSuit(x, u) => !To(x, u).", lambda deal, a, b: hard(a is None or a != b)),
        ("FromSuit(x, u) ^ To(y, u) => x != y.", lambda deal, a, b: hard(a is None or a != b)),
        ("-2.5 FromSuit(Heart, u) ^ to(1,u)  // why not", lambda deal, a, b: -2.5 * (a == "heart" and b == "1")),
        ('1 FromSuit("c", u) v To("old maid", u) ^ DealCard(u)', lambda deal, a, b: a == "c" or (b == TO[3] and deal)),
        ("2 (MoveCard(u) | To(u)) <=> FromSuit(u)", lambda deal, a, b: 2 * ((not deal or bool(b)) == bool(a))),
        ("1 To(u) => DealCard(u) => FromSuit(u)", lambda deal, a, b: not (b and deal and not a)),
        ("0.5 !To(v, u) v v = heart", lambda deal, a, b: 0.5 * (3 - (b not in (None, "heart")))),
        ("−1e0 ¬To(“old maid”, u) ∧ DealCard(u)", lambda deal, a, b: -(b != TO[3] and deal)),
    ],
)
def test_a_factor_weighs_the_true_groundings(text, potential):
    table = np.broadcast_to(grounded(text).factor().over((0, 1, 2)), SCHEMA.sizes)
    for intent, source, target in np.ndindex(table.shape):
        assert table[intent, source, target] == potential(intent == 0, FROM[source], TO[target])


def test_plus_gives_each_value_its_own_weight():
    table = grounded("FromSuit(x, u) ^ To(+y, u)").factor(np.array([1.0, 2.0, 3.0])).table
    assert table.tolist() == [[0, 0, 0, 0], [0, 1, 2, 3], [0, 1, 2, 3]]


def test_the_formulas_of_the_poster():
    assert grounded("HasAUD(+a, u) => FromSuit(+s, u)") == Link(BAG, 1)
    assert grounded("HasAUD(+a, u) => DealCard(u)") == Link(BAG, INTENT, 0)


@pytest.mark.parametrize("schema", [SCHEMA, Schema(("7", "on"), {"a.b": ("x",), "a_b": ("y",), "on": ("",)})])
def test_default_formulas_read_back(schema):
    links = default_links(schema)
    formulas = parse_formulas("\n".join(write_link(link, schema) for link in links))
    assert [read_link(formula, schema) for formula in formulas] == links


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("EXIST x To(x, u).", "quantifiers are not supported"),
        ("To(next(x), u).", "functions such as next"),
        ("To(x, u) => FromSuit(x, w).", "one utterance"),
        ("To(u, u).", "one utterance"),
        ("To(x, y, u).", "3 arguments"),
        ("Via(x, u).", "no slot 'Via'; it has from_suit, to"),
        ("To(haert, u).", "no value 'haert'"),
        ("FromSuit(c, u).", "could be a variable or a value"),
        ("To(x, u) => x != y.", "y stands in no slot"),
        ("To(+x, u).", "can have no weight"),
        ("To(+heart, u)", "goes before a variable"),
        ("2 To(x, u).", "not both"),
        ("1e9 To(x, u)", "at most 1000"),
        ("To(x, u) =>", "found nothing"),
        ("To(x, u) To(y, u)", "end of the line"),
        ("(" * 500, "200 tokens"),
        ("1 " + " ^ ".join(f"To(x{number}, u)" for number in range(20)), "too large"),
        ("HasAUD(+a, u) ^ To(u) => FromSuit(+s, u)", "only in the form"),
        ("HasAUD(AB, u) => To(+v, u)", "only in the form"),
        ("3 HasAUD(+a, u) => To(+v, u)", "only in the form"),
        ("Heard(v, u) => To(w, u)", "only in the form"),
    ],
)
def test_what_is_outside_the_fragment_is_refused_with_its_line(text, cause):
    with pytest.raises(GrammarError, match=f"formulas:3: .*{cause}"):
        grounded(f"# a comment\n\n{text}")


def test_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "rules.mln").write_bytes(b"\xef\xbb\xbf-1\tTo(u) \r\n\r\n!To(1, u) .\r\n")
    assert [formula.weight for formula in read_formulas(tmp_path / "rules.mln")] == [-1, math.inf]
