import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slufst import Concept, Interpretation, Reading, Result, Utterance, read_corpus
from slufst.corpus.corpus_files import parse_context
from slufst.corpus.formats.markup import parse_markup
from slufst.corpus.formats.tagged import concepts_from_tags
from slufst.errors import InputError

WORDS = ("to", "new", "york", "at", "five")
CONCEPTS = (Concept("city", "new york", 1, 3), Concept("time", "five", 4, 5))
SPANS = [{"concept": "time", "start": 4.0, "end": "5"}, {"concept": "city", "start": 1, "end": 3}]
FORMS = {
    "json": json.dumps({"text": " ".join(WORDS), "concepts": SPANS}) + "\n",
    "indented json": json.dumps([{"words": WORDS, "concepts": SPANS}], indent=1) + "\n",
    "massive json": '{"annot_utt": "to [city : new york] at [time : five]"}\n',
    "brackets": "to [new york](city) at [five] (time)\n",
    "massive": "to [city : new york] at [time:five]\n",
    "media": "<null> to > <city> new york > at <time> five >\n",
    "conll": "-DOCSTART- -X- O\n\nto TO O\nnew NNP I-city\nyork NNP I-city\nat IN O\nfive CD I-time\n\n",
    "numbered": "# text = to\n1 to go O\n2 new go B-city\n3 york go E-city\n4 at go O\n5 five go S-time\n\n",
    "tag in the middle": "to O x\nnew B-city x\nyork I-city x\nat O x\nfive B-time x\n\n",
    "words in a cell": "to\tO\nnew york\tS-city\nat\tO\nfive\tS-time\n\n",
    "tag first": "O to\nB-city new\nI-city york\nO at\nB-time five\n\n",
}
SAVED_AS = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "untidy": lambda text: ("\n" + text.replace("\n", " \t\n") + "\n\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "dev.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(tmp_path / "dev.txt")

    return read


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("saved", SAVED_AS)
def test_every_form_gives_the_same_corpus(read, form, saved):
    assert read(SAVED_AS[saved](FORMS[form] * 2)) == [Utterance(f"dev-{rank}", WORDS, CONCEPTS) for rank in (1, 2)]


@pytest.mark.parametrize("saved", SAVED_AS)
def test_sequence_folders(tmp_path, saved):
    folder = tmp_path / "valid"
    folder.mkdir()
    files = {"seq.in": "to new york at five\nno\n", "seq.out": "O B-city I-city O B-time\nO\n", "label": "go\ndeny\n"}
    for name, text in files.items():
        (folder / name).write_bytes(SAVED_AS[saved](text))
    assert read_corpus(folder) == [
        Utterance("valid-1", WORDS, CONCEPTS, "go"),
        Utterance("valid-2", ("no",), (), "deny"),
    ]
    with pytest.raises(InputError, match=r"name one of .*valid"):
        read_corpus(tmp_path)
    for tags, message in (("O O O O O\nO O\n", r"seq\.out:2: 2 tags for 1 words"), ("O\n", "has 1 lines where")):
        (folder / "seq.out").write_text(tags)
        with pytest.raises(InputError, match=message):
            read_corpus(folder)


@given(st.lists(st.tuples(st.sampled_from(["a", "b-c", None]), st.integers(1, 3)), max_size=6))
def test_tag_schemes_agree(chunks):
    iob1, iob2, iobes, wanted, previous = [], [], [], [], None
    for name, size in chunks:
        wanted += [(name, len(iob1), len(iob1) + size)] if name else []
        inside = "I" * (size - 1)
        kinds = ("BI"[name != previous] + inside, "B" + inside, "B" + inside[1:] + "E" if inside else "S")
        for tags, letters in zip((iob1, iob2, iobes), kinds):
            tags += [f"{letter}-{name}" if name else "O" for letter in letters]
        previous = name
    for tags in (iob1, iob2, iobes):
        assert [(c.name, c.start, c.end) for c in concepts_from_tags(["w"] * len(tags), tags)] == wanted


def test_a_tag_covers_every_word_of_its_cell(read):
    (utterance,) = read("go to the\tO\nnew york city\tB-place\ntown hall\tI-place\nat ten\tU-time\n")
    assert utterance.concepts == (Concept("place", "new york city town hall", 3, 8), Concept("time", "at ten", 8, 10))


def test_markup_values_modes_and_plain_brackets():
    words, concepts = parse_markup("[noise] not [nyc](-city: new york), at [time : 5:30] <unk>")
    assert words == ("[noise]", "not", "nyc", ",", "at", "5:30", "<unk>")
    assert concepts == (Concept("city", "new york", 2, 3, "-"), Concept("time", "5:30", 5, 6))


@pytest.mark.parametrize("form", ["json", "brackets", "conll"])
def test_labels_have_composed_accents(read, form):
    (utterance,) = read(FORMS[form].replace("time", "dure\u0301e"))
    assert utterance.concepts[1].name == "dur\xe9e"


def test_decoder_output_is_a_corpus(read):
    concepts = (Concept("amount", "110", 0, 1, "-", 0.5), Concept("unit", "EUR", 0, 1, "+", 0.75))
    reading = Reading(("110€",), concepts, 0.5)
    result = Result(
        "u", (Interpretation(("amount", "unit"), 0.5, (reading,)),), 0.5, "pay", {}, (Concept("ask", "price"),)
    )
    wanted = [Utterance("u", ("110€",), concepts, "pay", (Concept("ask", "price"),))]
    assert read('{"id": "v", "error": "no"}\n' + json.dumps(result.to_json())) == read_corpus([result]) == wanted


def test_audio_lies_beside_the_corpus_and_values_become_text(read, tmp_path):
    line = {"id": 3, "audio": "a.wav", "concepts": [{"concept": "n", "value": 0}]}
    assert read(json.dumps(line)) == [Utterance("3", (), (Concept("n", "0"),), audio=str(tmp_path / "a.wav"))]


def test_context_in_any_form():
    items = ["hello", ("ask", "food"), {"concept": "no", "value": "thai", "mode": "-"}, Concept("bye")]
    assert parse_context(items) == (
        Concept("hello"),
        Concept("ask", "food"),
        Concept("no", "thai", mode="-"),
        Concept("bye"),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            '{"text": "a"}\n{"text": "a", "concepts": [{"concept": "c", "start": 0, "end": 2}]}',
            ":2: concept 'c' spans 0 to 2",
        ),
        ('{"text": "a", "concepts": [{"concept": "c", "start": 0}]}', ":1: concept 'c' spans"),
        ('{"text": "a", "concepts": [{"name": "c"}]}', ":1: a concept is an object"),
        ('{"sentence": "a"}', ":1: a corpus line needs"),
        ('{"text": "a"}\n{"text": "a"', ":2: not valid JSON"),
        ("[a](b)\nto [paris](city", ":2: unfinished markup"),
        ("[a](b)\nto [paris(city)", ":2: unfinished markup"),
        ("[a](b)\nat [time : five", ":2: unfinished markup"),
        ("<a> b > <c> d", ":1: unfinished markup"),
        ("a O\nb O\nc X-city\n", ":3: expected a word and a tag"),
        ("to O\nnew york B-city\n", ":2: 3 columns where other rows have 2"),
        ('{"words": ["to", "paris"], "tags": ["O", "B-city"]}', ':1: "tags" is not read'),
        ("## intent: go\n- to [nyc](city)\n## synonym: new york\n- nyc\n", ":3: '## synonym: new york' is no sentence"),
        ("to paris\nto rome\n", "no concept is marked"),
        (b"[a](b)\ncaf\x81\n", ":2: not UTF-8"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError) as raised:
        read(content)
    assert "dev.txt" in str(raised.value) and message in str(raised.value)


def test_groups_nest_and_survive_our_own_output(read):
    extra = Concept("extra", "", 1, 3, children=(Concept("amount", "more", 1, 2), Concept("milk", "oat", 2, 3)))
    item = Concept("item", "", 0, 3, children=(Concept("count", "1", source="grammar"), extra))
    line = {"text": "tea more oat", "concepts": [item.to_json()], "matched": True, "unexplained": [[0, 1]]}
    assert read(json.dumps(line))[0].concepts == (item,)
    with pytest.raises(InputError, match="nested more than"):
        read('{"concepts": [' + '{"concept": "g", "children": [' * 30 + "]}" * 31)
