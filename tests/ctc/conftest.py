import pytest

import slufst
from tests.toys import write_grammar

RULES = """
public <intent:order> = [i want] <count> <drink> [for <name>];
public <intent:note> = write down <note>;
public <count> = <slufst.cardinal>;
public <drink> = latte | mocha | café noir | green tea;
public <name> = anna | otto;
public <note> = <slufst.text>;
"""


@pytest.fixture(scope="package")
def grammar(tmp_path_factory):
    return write_grammar(tmp_path_factory.mktemp("grammar"), RULES)


@pytest.fixture(scope="package")
def model(grammar):
    return slufst.train(grammars=[grammar])
