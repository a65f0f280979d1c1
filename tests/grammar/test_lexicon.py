import pytest

from slufst.errors import GrammarError, UsageError
from slufst.grammar.lexicon import Entry, make_entries, read_lexicon

CLEAN = (Entry(("new", "york"), "NYC", 2.5), Entry(("sao", "paulo"), "GRU", 1.0))


def entries(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_lexicon(folder / name, "en").entries


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("city.tsv", "new york\tNYC\t2.5\nsao paulo\tGRU"),
        ("city.csv", "new york,NYC,2.5\nsao paulo,GRU,\n"),
        ("city.csv", "\ufeffPhrase;Value;Weight\r\nNew York;NYC;2,5\r\n;;\r\n\r\nSÃO PAULO;GRU;1\r\n"),
        ("city.CSV", 'sep=,\n"City", "Airport", "Share"\n"New-York", "NYC", "2.5"\n Sa\u0303o\u00a0Paulo ,GRU\n'),
        ("city.csv", "Our cities,,,\n\nCode,Notes,Weight,Name\nNYC,big,2.5,new york\nGRU,,,sao paulo\n"),
        ("city.csv", ",Ville,Aéroport,Poids\n,new york,NYC,2.5\n,Ville,Aéroport,Poids\n,sao paulo,GRU,1\n"),
        ("city.csv", "City;Code;Weight\nnew york;NYC;2,5\nsao paulo;GRU;1\n\nGrand total;;3,5\n"),
        ("city.csv", "new york,NYC,2.5\nsao paulo,GRU\nTotal:,2\n"),
        ("city.txt", "# airports\nnew york\tNYC\t2.5\nsao paulo\tGRU\n"),
    ],
)
def test_exports_read_like_a_clean_list(tmp_path, name, text):
    assert entries(tmp_path, name, text) == CLEAN


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("city.csv", "Cities\nParis\n", ["Paris"]),
        ("city.txt", "Paris, Texas\nRome, Italy\n", ["Paris, Texas", "Rome, Italy"]),
        ("city.csv", '"Paris, Texas"\nRome\n', ["Paris, Texas", "Rome"]),
        ("channel.csv", "text\nemail\n", ["text", "email"]),
        ("state.csv", "idaho,ID\nohio,OH\n", ["ID", "OH"]),
        ("coffee.txt", "coffee\nlatte\n", ["coffee", "latte"]),
        ("level.csv", "phrase,value\noff,0\nnull,null\n", ["0", "null"]),
        ("brand.csv", "Shell,7\nEsso,8\nTotal,9\n", ["7", "8", "9"]),
        ("brand.csv", "Shell\nTotal\n", ["Shell", "Total"]),
        ("city.csv", "Paris\n\nRome,ROM\n\nOslo,OSL\n", ["Paris", "ROM", "OSL"]),
        ("city.csv", "phrase,weight\nParis,3\n", ["Paris"]),
    ],
)
def test_only_a_header_is_taken_for_one(tmp_path, name, text, values):
    assert [entry.value for entry in entries(tmp_path, name, text)] == values


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "x,1\n\ny,2,many\n", r"a\.csv:3: the weight 'many' is not a number"),
        ("a.csv", "x,1,-1\n", ":1: the weight -1.0 is not a positive"),
        ("a.csv", "x;1;1,200\n", "ambiguous"),
        ("a.csv", "x,1\n?!,2\n", ":2: a phrase has 1 to 100 words"),
        ("a.csv", "x,1,1,1\n", "4 columns"),
        ("a.csv", 'x\n"y\nz\n', ":2: a quotation mark is not closed"),
        ("a.tsv", "x,1\ny,2\n", "commas and no tabs"),
        ("a.csv", "Our cities,\n,\nRome,ROM\nOslo,OSL\n", ":1: 'Our cities' may be a title"),
        ("a.csv", "phrase,value\n", "no entries"),
    ],
)
def test_mistakes_name_the_line_and_the_cause(tmp_path, name, text, message):
    with pytest.raises(GrammarError, match=message):
        entries(tmp_path, name, text)


def test_entries_at_run_time():
    assert make_entries([("New York", "NYC", 2.5), ["São Paulo", "GRU"]], "en") == CLEAN
    assert make_entries({"off": 0}, "en") == (Entry(("off",), "0"),)
    assert make_entries(iter(["Radio-1"]), "en") == (Entry(("radio", "one"), "Radio-1"),)


@pytest.mark.parametrize("items", ["paris", [3], [("a", "b", "c")], [("a", "b", 0)], [""], [("a", "b", 1, 2)]])
def test_senseless_entries_are_refused(items):
    with pytest.raises(UsageError):
        make_entries(items, "en")


def test_an_entry_may_be_a_dict():
    item = {"phrase": "desk lamp", "value": "Lamp", "weight": 2, "context": {"domain": "light"}}
    assert make_entries([item], "en") == (Entry(("desk", "lamp"), "Lamp", 2.0, (("domain", "light"),)),)
    for wrong in ({"phrase": "lamp", "vaule": "Lamp"}, {"value": "Lamp"}, {"phrase": "lamp", "context": "light"}):
        with pytest.raises(UsageError):
            make_entries([wrong], "en")
