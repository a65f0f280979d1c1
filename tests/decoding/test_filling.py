import math

import pytest

from tests import toys

HEARD = toys.sausage("fly from rome|oslo:4 to|on:6 lima|monday:7 on friday|two:9 nights|please:1", has_lm=False)


@pytest.mark.parametrize("utterance", [HEARD, "fly from rome to lima on friday"])
def test_a_list_that_is_asked_for_is_filled(trip_model, utterance):
    short, long = trip_model.decode(utterance), trip_model.decode(utterance, nbest=12, values=2)
    assert len({entry.labels for entry in long.nbest}) == len(long.nbest) == 12
    assert (long.concepts, long.confidence, long.intents) == (short.concepts, short.confidence, short.intents)
    assert sum(entry.probability for entry in long.nbest) == pytest.approx(1, abs=0.01)
    assert len(trip_model.plain_nbest(utterance, 12)) == 12


def test_the_head_of_a_filled_list_is_that_of_the_open_beam(trip_model):
    filled, exact = (trip_model.decode(HEARD, nbest=12, beam=beam).nbest[:2] for beam in (None, math.inf))
    assert [entry.labels for entry in filled] == [entry.labels for entry in exact]


def test_a_beam_that_is_given_is_not_widened(trip_model):
    assert len(trip_model.decode(HEARD, nbest=12, beam=0).nbest) == 1
