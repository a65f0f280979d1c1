import pytest

from slufst.errors import UsageError
from slufst.taggers.neural import Recipe


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cell": "LSTM"}, "expected 'lstm' or 'gru'"),
        ({"hidden": 0}, "whole number from 1 to 2048"),
        ({"hidden": 64.5}, "whole number"),
        ({"dropout": float("nan")}, "number from 0 to 0.9"),
        ({"crf": "no"}, "True or False"),
        ({"window": 4}, "odd"),
        ({"history": 2}, "elman or jordan"),
        ({"cell": "elman", "layers": 2}, "lstm or gru"),
        ({"decoder": "attention"}, "crf=False"),
    ],
)
def test_senseless_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        Recipe(**options)
