import json
import pickle

import numpy as np
import pytest

import slufst
from slufst.ctc.emissions import MAX_FRAMES
from slufst.errors import InputError, UsageError
from tests.ctc.spoken import LETTERS, frames

PIECES = ["<unk>", "▁two", "▁la", "tte", "▁", "<blk>"]
SCORES = frames("▁two ▁la tte", PIECES)
NUMBERED = {token: number for number, token in enumerate(PIECES)}
FILES = {
    "vocab.json": json.dumps(dict(sorted(NUMBERED.items()))),
    "list.json": json.dumps(PIECES),
    "tokens.txt": "".join(f"{token} {number}\r\n" for token, number in NUMBERED.items()),
    "icefall.txt": "".join(f"{token} {number}\n" for number, token in enumerate([*PIECES, "#0", "#1"])),
    "tokenizer.json": json.dumps(
        {"model": {"vocab": [[token, -1.0] for token in PIECES[:-1]]}, "added_tokens": [{"id": 5, "content": "<pad>"}]}
    ),
    "tokenizer.vocab": "".join(f"{token}\t{-number}\n" for number, token in enumerate(PIECES[:-1])),
    "vocab.txt": "two\nla\n##tte\n▁\n",
    "plain.txt": "\ufeff" + "\n".join(PIECES) + "\n\n",
}


@pytest.mark.parametrize("name", FILES)
def test_each_toolkits_table_names_the_columns(tmp_path, name):
    (tmp_path / name).write_text(FILES[name], encoding="utf-8", newline="")
    assert slufst.Posteriors(SCORES, slufst.read_tokens(tmp_path / name)).text == "two latte"


def test_a_models_folder_has_its_added_tokens(tmp_path):
    (tmp_path / "vocab.json").write_text('{"[PAD]": 0, "a": 1}')
    (tmp_path / "added_tokens.json").write_text('{"</s>": 3, "<s>": 2}')
    assert list(slufst.read_tokens(tmp_path)) == ["[PAD]", "a", "<s>", "</s>"]


def test_a_space_may_be_a_token(tmp_path):
    (tmp_path / "tokens.txt").write_text("  0\na 1\n1 2\n<blk> 3\n")
    assert list(slufst.read_tokens(tmp_path / "tokens.txt")) == [" ", "a", "1", "<blk>"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [("two\n##s\n  \n", ["two", "##s"]), ("a\n|\n \n", ["a", "|"]), ("a\nb\n \n", ["a", "b", " "])],
)
def test_a_last_line_of_spaces_is_a_token_only_if_nothing_else_parts_words(tmp_path, text, tokens):
    (tmp_path / "vocab.txt").write_text(text)
    assert list(slufst.read_tokens(tmp_path / "vocab.txt")) == tokens


@pytest.mark.parametrize("shift", [0, 1])
def test_a_blank_that_the_table_leaves_out_is_found_at_either_end(shift):
    assert slufst.Posteriors(np.roll(SCORES, shift, axis=1), PIECES[:-1]).text == "two latte"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("vocab.json", '{"a": 0,\n"b": }', r"vocab.json:2: not valid JSON"),
        ("vocab.json", '{"a": 0, "b": 2}', "no token has the number 1"),
        ("vocab.json", '{"a": 0, "b": 0}', "both have the number 0"),
        ("vocab.json", '{"eng": {"a": 0}}', "a table for each language"),
        ("config.json", '{"model_type": "wav2vec2"}', "not a token table"),
        ("tokens.txt", "a 0\nb 1\nc\nd 3\n", "tokens.txt:3: expected a token and its number"),
        ("tokens.txt", "", "at least two tokens"),
        ("notes.txt", "these are notes\nand no tokens\n", "notes.txt:1: not a token table"),
        ("tokenizer.model", "", "SentencePiece"),
    ],
)
def test_a_wrong_table_is_named_with_its_fault(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        slufst.read_tokens(tmp_path / name)


@pytest.mark.parametrize(
    "change",
    [
        np.exp,
        lambda scores: scores + 5 * np.arange(len(scores))[:, None] - 20,
        lambda scores: scores - 3,
        lambda scores: scores.astype(np.float16),
        lambda scores: np.asfortranarray(scores, ">f8"),
        lambda scores: scores[None],
        lambda scores: scores[:, None],
        np.ndarray.tolist,
    ],
)
def test_every_kind_of_score_gives_the_same_log_probabilities(change):
    assert slufst.Posteriors(change(SCORES), PIECES).log_probabilities == pytest.approx(SCORES, abs=0.01)


def test_float16_is_widened_as_numpy_does():
    halves = np.arange(0x8400, 0xFC00, dtype=np.uint16).view(np.float16)
    scores = np.stack([np.zeros_like(halves), halves, np.full_like(halves, -99)], axis=1)
    scores = np.concatenate([scores[-1:], scores])
    assert (slufst.Posteriors(scores, ["<pad>", "a", "b"]).log_probabilities == scores).all()


def test_a_tensor_is_taken_as_it_comes_from_a_network():
    torch = pytest.importorskip("torch")
    assert slufst.Posteriors(torch.tensor(SCORES[None], requires_grad=True).bfloat16(), PIECES).text == "two latte"


def spoilt(value, dtype=np.float32):
    scores = SCORES.astype(dtype)
    scores[3, 2] = value
    return scores


@pytest.mark.parametrize(
    ("array", "tokens", "message"),
    [
        (SCORES, LETTERS, r"the array is 7 x 6, frames x tokens, but the token table has 32"),
        (SCORES[:, :-1], PIECES, "the token table has 6"),
        (SCORES.T, PIECES, r"6 x 7, which is tokens x frames: expected frames x 6 tokens"),
        (SCORES[:6].T, PIECES, "transpose"),
        (spoilt(np.nan), PIECES, "frame 3 has NaN for token 2"),
        (spoilt(np.nan, np.float16), PIECES, "frame 3 has NaN for token 2"),
        (spoilt(np.inf), PIECES, "frame 3 has inf"),
        (np.full((2, 6), -np.inf), PIECES, "frame 0 has only -inf"),
        (np.stack([SCORES, SCORES]), PIECES, r"shape \(2, 7, 6\): give one utterance at a time"),
        (SCORES.argmax(axis=1), PIECES, r"shape \(7,\)"),
        ("order.npy", PIECES, "got a str"),
        (SCORES, [*PIECES[:-1], "z"], "none of the 6 tokens is the blank"),
        (np.zeros((MAX_FRAMES + 1, 6), np.float16), PIECES, "over the limit of 60,000"),
    ],
)
def test_a_wrong_array_says_what_came_and_what_was_expected(array, tokens, message):
    with pytest.raises(InputError, match=message):
        slufst.Posteriors(array, tokens)


def test_a_frame_length_in_milliseconds_is_refused():
    with pytest.raises(UsageError, match=r"0\.02 for 20 ms"):
        slufst.Posteriors(SCORES, PIECES, frame_seconds=20)


def test_equal_tables_are_one_object_even_in_a_copy():
    posteriors = slufst.Posteriors(SCORES, PIECES)
    assert pickle.loads(pickle.dumps(posteriors)).tokens is posteriors.tokens is slufst.read_tokens(NUMBERED)


def test_a_folder_gives_its_arrays_by_name_or_key(tmp_path):
    (tmp_path / "vocab.json").write_text(FILES["vocab.json"])
    np.save(tmp_path / "a.1.npy", SCORES)
    np.savez(tmp_path / "b.npz", logits=SCORES)
    np.savez_compressed(tmp_path / "c.npz", first=SCORES, second=SCORES[:3])
    found = [(each.id, each.text) for each in slufst.read_posteriors(tmp_path)]
    assert found == [("a.1", "two latte"), ("b", "two latte"), ("first", "two latte"), ("second", "two")]


def test_files_that_cannot_be_read_are_named(tmp_path):
    np.save(tmp_path / "whole.npy", SCORES)
    np.save(tmp_path / "objects.npy", np.array([{}]))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "whole.npy").read_bytes()[:-9])
    (tmp_path / "text.npy").write_text("0.5 0.5")
    with pytest.raises(InputError, match=r"whole.npy: posteriors need their model's token table"):
        list(slufst.read_posteriors(tmp_path / "whole.npy"))
    causes = {"objects": "holds Python objects", "cut": "truncated", "text": "not a NumPy", "none": "No such"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.npy: .*{cause}"):
            list(slufst.read_posteriors(tmp_path / f"{name}.npy", PIECES))
