import numpy as np
import pytest

from slufst.frames.evidence import POSITIONS
from slufst.frames.formulas import parse_formulas
from slufst.frames.grounding import default_links, ground
from slufst.frames.schema import Schema
from slufst.frames.weight_learning import Examples, Objective


@pytest.mark.parametrize("setup", ["threshold", "null", "hierarchical"])
def test_the_gradient_against_finite_differences(setup):
    random = np.random.default_rng(0)
    schema = Schema(("deal", "move"), {"from": ("ace", "two"), "to": ("ace", "ten", "two")})
    frames = random.integers(schema.sizes, size=(12, 3))
    examples = Examples(random.random((12, 1 + POSITIONS)) / 5, random.normal(size=(12, 9)), frames, 0.5)
    formulas = [ground(formula, schema) for formula in parse_formulas("From(+x, u) ^ To(+y, u)\nDeal(u) => To(u)")]
    objective = Objective(examples, schema.sizes, default_links(schema), formulas, setup)
    point = random.normal(size=objective.size) / 3
    steps = 1e-3 * np.eye(objective.size)
    slopes = [(objective(point + step)[0] - objective(point - step)[0]) / 2e-3 for step in steps]
    np.testing.assert_allclose(objective(point)[1], slopes, atol=2e-3)
