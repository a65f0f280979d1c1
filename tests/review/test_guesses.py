"""A near miss is not sure of what hangs on a small word that was missing, changed or added."""

import pytest

import slufst

GRAMMAR = """
public <intent:fan> = switch (on {power=on} | off {power=off}) the <room> fan;
public <intent:ferry> = ferry ticket [from <origin>] to <goal>;
public <intent:parcel> = send a parcel [from <group:sender>] to <group:receiver>;
public <intent:soup> = soup [with <garnish>+] [(without <garnish>+) {mode=-}];
public <group:sender> = <room>;
public <group:receiver> = <room>;
public <room> = attic | cellar;
public <origin> = <port>;
public <goal> = <port>;
<port> = dover | calais;
public <garnish> = chives | cream | croutons;
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("guesses") / "errands.gram"
    path.write_text(GRAMMAR, encoding="utf-8")
    return slufst.train(grammars=[path])


@pytest.mark.parametrize(
    "text", ["switch the attic fan off", "switch the attic fan", "ferry ticket from dover", "send a parcel from attic"]
)
def test_a_value_or_a_role_that_was_guessed_is_doubted(model, text):
    assert model.decode(text).confidence < 0.5


@pytest.mark.parametrize("text", ["switch the attic fan on", "switch off attic fan", "ferry ticket for dover"])
def test_an_edit_that_decides_nothing_is_not(model, text):
    assert model.decode(text).confidence > 0.7


@pytest.mark.parametrize(
    ("text", "modes"),
    [
        ("soup without cream with chives", "-+"),
        ("soup without cream but with chives and croutons", "-++"),
        ("soup without cream, add chives", "-+"),
        ("soup without cream or chives", "--"),
        ("soup without cream and with no chives", "--"),
        ("soup without extra cream please", "-"),
    ],
)
def test_a_negated_list_ends_where_something_is_asked_for(model, text, modes):
    assert "".join(concept.mode for concept in model.decode(text).concepts) == modes
