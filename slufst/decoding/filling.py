"""Fills an n-best list that the default beam leaves short, by searching again with wider ones."""

from slufst.decoding.decoder import Decoder, Request
from slufst.decoding.parse_nbest import meaning_of
from slufst.decoding.passes import list_tries
from slufst.decoding.turn import decode
from slufst.lattice.lattice import Lattice
from slufst.result import Interpretation, Result


def filled(decoder: Decoder, result: Result, lattice: Lattice, request: Request, nbest: int, values: int) -> Result:
    """`result` with a longer list. Its answer and confidences stay, so that they do not depend on the list's size."""
    is_full = len(result.nbest) >= nbest and len(result.nbest[0].readings) >= values
    if is_full or result.matched or decoder.parts.sets:  # exact parses and sets are not cut by a beam
        return result
    for beam, size in list_tries(max(nbest, values)):
        entries = decode(decoder, lattice, request._replace(beam=beam, size=size), nbest, values).nbest
        if len(entries) >= nbest:
            break
    return result._replace(nbest=_led_by(result.nbest[0], entries, values)[:nbest])


def _led_by(first: Interpretation, entries: tuple[Interpretation, ...], values: int) -> tuple[Interpretation, ...]:
    """`entries`, with the first reading of `first` before all. It takes its probability from them if they have it."""
    answer, others = first.readings[0], [entry for entry in entries if entry.labels != first.labels]
    unlisted = max(0.0, 1 - sum(entry.probability for entry in others))
    own = next((entry for entry in entries if entry.labels == first.labels), Interpretation((), unlisted, ()))
    rivals = [reading for reading in own.readings if meaning_of(reading.concepts) != meaning_of(answer.concepts)]
    rest = max(0.0, min(answer.probability, own.probability - sum(reading.probability for reading in rivals)))
    probability = next(
        (each.probability for each in own.readings if meaning_of(each.concepts) == meaning_of(answer.concepts)), rest
    )
    readings = answer._replace(probability=probability), *rivals[: values - 1]
    return Interpretation(first.labels, own.probability, readings), *others
