"""How `slufst decode` gathers its inputs into chunks."""

import json
from types import SimpleNamespace

import pytest

import slufst
from slufst.cli import answering
from slufst.cli.reader import Reader


def test_an_interrupt_loses_no_answer_that_was_slow_to_find(monkeypatch, capsys):
    model, decoded = slufst.load("hotel-en"), []

    def decode(lattice):
        if len(decoded) == 5:
            raise KeyboardInterrupt
        decoded.append(lattice.id)
        return model.decode(lattice)

    monkeypatch.setattr("time.perf_counter", lambda: float(len(decoded)))  # each takes a second
    answerer = answering.Answerer(SimpleNamespace(decode=decode), {}, Reader.of({"asr": None}), as_json=True)
    with pytest.raises(KeyboardInterrupt):
        answering.answer_all(answerer, [], ["paris"] * 10, jobs=1)
    assert [json.loads(line)["id"] for line in capsys.readouterr().out.splitlines()] == decoded
