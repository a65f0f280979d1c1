import pytest

from slufst.errors import GrammarError, UsageError
from slufst.grammar.lexicon import Entry, lexicon_files, make_entries, read_lexicon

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
        ("detail.txt", "name\nemail\ndate of birth\n", ["name", "email", "date of birth"]),
        ("town.txt", "phrase\nName\nOslo\n", ["Name", "Oslo"]),
        ("town.txt", "name,code\nOslo,OSL\n", ["OSL"]),
        ("town.csv", ",name\n0,Oslo\n1,Bergen\n", ["Oslo", "Bergen"]),
        ("key.tsv", "#\thash\n*\tstar\n", ["hash", "star"]),
        ("town.json", '["Oslo", {"phrase": "the capital", "value": "Oslo"}]', ["Oslo", "Oslo"]),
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
        ("a.csv", "x;a;2,5\ny;b;1.200\n", ":2: the weight 1.200 is ambiguous"),
        ("a.csv", "x,1,1,1\n", "4 columns"),
        ("a.csv", 'x\n"y\nz\n', ":2: a quotation mark is not closed"),
        ("a.tsv", "x,1\ny,2\n", "commas and no tabs"),
        ("a.csv", "Our cities,\n,\nRome,ROM\nOslo,OSL\n", ":1: 'Our cities' may be a title"),
        ("a.csv", "phrase,value\n", "no entries"),
        ("cake.csv", "name,price\nscone,2.20\n", ":1: it is unclear what the columns 'name', 'price' mean"),
        ("cake.csv", "cake,calories\nscone,300\n", "columns 'cake', 'calories'"),
        ("guest.csv", "Given name,Family name\nAda,Byrne\n", "columns 'Given name', 'Family name'"),
        ("staff.csv", "Surname;Department\nByrne;Sales\n", "columns 'Surname', 'Department'"),
        ("a.csv", "name,synonyms\nsofa,couch\n", "columns 'name', 'synonyms'"),
        ("a.csv", "id,dish\n1,soup\n", "columns 'id', 'dish'"),
        ("a.csv", "41,Oslo\n42,Bergen\n", "may hold ids or phrases"),
        ("a.csv", "name\nOslo\nParis, Texas\n", "'Texas' is under no heading"),
        ("town.txt", "Name\nOslo\nBergen\n", "'Name' may be a header or a phrase"),
        ("a.xlsx", "PK\x03\x04\0\0[Content_Types].xml", "Excel workbook"),
        ("a.yml", "version: '3.1'\nnlu:\n- lookup: town\n", "Rasa YAML"),
        ("a.json", '["oslo", 3]', "entry 3"),
    ],
)
def test_mistakes_name_the_line_and_the_cause(tmp_path, name, text, message):
    with pytest.raises(GrammarError, match=message):
        entries(tmp_path, name, text)


@pytest.mark.parametrize("header", ["id,town", "Town ID,Town name", "code,name", "value,phrase"])
def test_an_id_is_the_value_and_never_the_phrase(tmp_path, header):
    assert entries(tmp_path, "town.csv", f"{header}\n41,Oslo\n") == (Entry(("oslo",), "41"),)


def test_columns_of_context(tmp_path):
    lamp, fan = entries(tmp_path, "thing.csv", "name,domain,context.floor\nlamp,light,attic\nfan,fan\n")
    assert (lamp.value, lamp.context, fan.context) == (
        "lamp",
        (("domain", "light"), ("floor", "attic")),
        (("domain", "fan"),),
    )


def test_a_column_that_is_not_read_is_named(tmp_path):
    with pytest.warns(UserWarning, match=r"town\.csv: these columns are not read: 'price'"):
        assert entries(tmp_path, "town.csv", "phrase,price\nOslo,3\n") == (Entry(("oslo",), "Oslo"),)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings(tmp_path, encoding):
    (tmp_path / "city.txt").write_bytes("New York\tNYC\t2,5\r\nSão Paulo\tGRU\r\n".encode(encoding))
    assert read_lexicon(tmp_path / "city.txt", "en").entries == CLEAN


def test_entries_at_run_time():
    assert make_entries([("New York", "NYC", 2.5), ["São Paulo", "GRU"]], "en") == CLEAN
    assert make_entries({"off": 0}, "en") == (Entry(("off",), "0"),)
    assert make_entries(iter(["Radio-1"]), "en") == (Entry(("radio", "one"), "Radio-1"),)


@pytest.mark.parametrize("items", ["paris", None, [3], [("a", "b", "c")], [("a", "b", 0)], [""], [("a", "b", 1, 2)]])
def test_senseless_entries_are_refused(items):
    with pytest.raises(UsageError):
        make_entries(items, "en")


def test_an_entry_may_be_a_dict():
    item = {"phrase": "desk lamp", "value": "Lamp", "weight": 2, "context": {"domain": "light"}}
    assert make_entries([item], "en") == (Entry(("desk", "lamp"), "Lamp", 2.0, (("domain", "light"),)),)
    for wrong in ({"phrase": "lamp", "vaule": "Lamp"}, {"value": "Lamp"}, {"phrase": "lamp", "context": "light"}):
        with pytest.raises(UsageError):
            make_entries([wrong], "en")


@pytest.mark.parametrize("text", ["", "\n", "phrase,value\n", "[]"])
def test_a_run_time_list_may_be_empty(tmp_path, text):
    path = tmp_path / "contact.csv"
    path.write_text(text, encoding="utf-8")
    assert read_lexicon(path, "en", may_be_empty=True).entries == ()


def test_a_folder_stands_for_its_lexicons(tmp_path):
    with pytest.raises(GrammarError, match="holds no file named"):
        lexicon_files(tmp_path)
    for name in ("size.TSV", "city.csv", "~$city.csv", ".hidden.txt", "README.md"):
        (tmp_path / name).touch()
    assert [path.name for path in lexicon_files(tmp_path)] == ["city.csv", "size.TSV"]
    assert lexicon_files(tmp_path / "README.md") == [tmp_path / "README.md"]


def test_phrases_in_the_place_of_a_lexicon_file_are_refused():
    with pytest.raises(UsageError, match="with_entries"):
        lexicon_files(["paris", "rome"])
