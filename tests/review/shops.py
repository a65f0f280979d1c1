"""Small grammars with no word about negation, and a short form for what a model makes of a sentence."""

import tempfile
from datetime import datetime
from functools import cache
from pathlib import Path

import pytest

import slufst
from slufst.groups.trees import leaves

NOW = datetime(2027, 1, 4, 9)
GRAMMARS = {
    "spotting": """#JSGF V1.0 UTF-8 en;
        public <answer> = (yes | right | sure | carry on) {accept} | no {refuse};
        public <topping> = ham | olives | basil | cheese;
        public <count> = <slufst.quantity>;
        public <size> = small | large;
        public <dish> = (pizza | pizzas) {pizza} | salad;
        public <day> = <slufst.date>;
        public <price> = <slufst.money>;
        public <bound> = more than {min} | less than {max};
        public <town> = leeds {Leeds} | hull {Hull} | bath {Bath};
        public <gate> = open the back gate {back};
    """,
    "patterns": """#JSGF V1.0 UTF-8 en;
        public <sum> = <slufst.money>;
        public <source> = from <fund>;
        public <goal> = to <fund>;
        <fund> = [my] (pension {pension} | wallet {wallet});
        public <day> = <slufst.date>;
        public <intent:wire> = [i want to | please] wire <sum> [<source>] <goal> [<day>];
        public <intent:statement> = what is my latest statement;
        public <intent:stop> = don't send me letters;
    """,
    "codes": """#JSGF V1.0 UTF-8 en;
        public <line> = <slufst.phone>;
    """,
    "groups": """#JSGF V1.0 UTF-8 en;
        public <count> = <slufst.quantity>;
        public <dish> = (pizza | pizzas) {pizza} | (salad | salads) {salad};
        public <topping> = ham | olives | basil;
        public <group:item> = <count> <dish> [with <topping>+];
        public <intent:order> = [i want] <group:item> ([and] <group:item>)*;
    """,
    "nouns": """#JSGF V1.0 UTF-8 en;
        public <count> = one {1} | two {2};
        public <size> = small | large;
        public <group:pizza> = (<count> | [a] {count=1}) [<size>] (pizza | pizzas);
        public <intent:order> = [i want] <group:pizza>;
    """,
    "switches": """#JSGF V1.0 UTF-8 en;
        public <thing> = light | door | alarm;
        public <room> = kitchen | hall;
        public <intent:on> = turn on [the] [<room>] <thing>;
        public <intent:off> = turn off [the] [<room>] <thing>;
        public <intent:unlock> = [can you] unlock the <thing>;
        public <intent:cancel> = cancel the <thing>;
        public <intent:when> = what time do i set the <thing>;
    """,
    "german": """#JSGF V1.0 UTF-8 de;
        public <topping> = Schinken | Oliven;
    """,
    "french": """#JSGF V1.0 UTF-8 fr;
        public <answer> = (oui | d'accord | exact) {oui} | non {non};
        public <topping> = jambon | olives | basilic;
        public <action> = (livrer | livrez) {livrer};
        public <day> = <slufst.date>;
        public <price> = <slufst.money>;
        public <bound> = plus de {min} | moins de {max};
    """,
}


@cache
def model(name):
    pytest.importorskip("pynini")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{name}.gram")
        path.write_text(GRAMMARS[name], encoding="utf-8")
        return slufst.train(grammars=[path])


def decode(name, text, **options):
    return model(name).decode(text, now=NOW, **options)


def values(concepts):
    """Each value, with "-" before it if it is negated and "?" after it if its confidence is under a half."""
    return " ".join(f"{each.mode.strip('+')}{each.value}{'?' * (each.confidence < 0.5)}" for each in leaves(concepts))
