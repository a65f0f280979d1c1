"""What a saved model answers, in a form that depends only on what it learned.

The beam is open, default confidences are left out and intents sum to 1, since the rest is the code's and may improve.
"""

import math
from datetime import datetime

import numpy as np

import slufst
from slufst.frames import load_frames
from tests import toys
from tests.units.voices import say

NOW = datetime(2022, 3, 15, 9)
LEAST_PROBABILITY = 1e-5
SCORES = ("acoustic", "language", "word_lm", "hmm", "tagger", "words", "concepts")

# An input with a bar in it is a lattice without LM scores.
TRIPS = [
    "fly from rome to lima",
    "oslo on friday",
    "i need forty one seats",
    "will it rain in bergen",
    "fly from home|rome:1 to lima|oslo:0.3",
    "we stay|need:0.2 two|to:0.5 nights|seats:0.4",
    "fly to rome to|from:0.5 lima",
]
FIGURES = [
    "I'd pay $200 at McDonald’s",
    "i'd pay $2k at B6",
    "pay €3.50 at 7-Eleven",
    "50% at B&Q",
    "1,000 at Cafe Nero",
    "let's meet at 942pm on 3/4",
    "meet at 20:30 on 2021-06-01",
    "9 o'clock on May 22nd",
    "uh we need 35 rooms",
    "a couple of rooms in bern",
    "in graz please",
]
INPUTS = {
    "grammar": ["fly from rome to lima", "fly from oslo to rome on the third", "rome on monday", TRIPS[4]],
    "crf": TRIPS,
    "tuned": [*TRIPS, "fly from rome to bodo", "vegan meal"],
    "sets": TRIPS,
    "neural": TRIPS,
    "figures": [*FIGURES, "i'd pay $200|£5:0.4 at B6|J.D.:0.2"],
    "french": ["jusqu’à 110€ pour l'hotel", "1,5 € pour un oeuf", "100-150 euros", "heu j'arrive à 20h30|8h:0.5"],
    "german": [
        "stell die Küche auf 21 Grad",
        "stell das Gäste-WC auf 19,5 Grad",
        "das Buro auf einundzwanzig",
        "ähm fahr um 20:30 zur Hauptstrasse 5 für 5€",
        "um 7 Uhr zur 3. Allee für 1.000 €|50%:0.5",
    ],
    "frames": ["ace two", "king", "deal", "ten ten ten", "oui"],
    "word-frames": FIGURES,
}
# Inputs like those on which a model's confidences were tuned. Those confidences are learned too.
CALIBRATED = {"tuned": [TRIPS[0]]}


def answers(path):
    """One JSON object for each input of the model at `path`, in each mode."""
    name = path.stem
    if name.endswith("frames"):
        model = load_frames(path)
        return [_frame(model, text) for text in INPUTS[name]]
    model = slufst.load(path)
    return [
        _lists(model, text, mode, text in CALIBRATED.get(name, ()))
        for text in INPUTS[name]
        for mode in ("integrated", "sequential")[: 1 + ("|" in text)]
    ]


def _lists(model, text, mode, calibrated):
    utterance = toys.sausage(text, has_lm=False) if "|" in text else text
    result = model.decode(utterance, mode=mode, nbest=4, values=2, beam=math.inf, now=NOW)
    readings = [
        {
            "words": " ".join(reading.words),
            "concepts": [[*concept[:5]] for concept in reading.concepts],
            "probability": _rounded(reading.probability),
            "cost": _rounded(reading.cost),
            "scores": [_rounded(reading.scores[score]) for score in SCORES],
        }
        for entry in result.nbest
        for reading in entry.readings
        if reading.probability > LEAST_PROBABILITY
    ]
    intents = {name: share / sum(result.intents.values()) for name, share in result.intents.items()}
    answer = {"input": text, "mode": mode, "intents": _rounded(intents), "readings": readings}
    if calibrated:
        own = [concept.confidence for concept in result.concepts]
        answer["confidences"] = [*map(_rounded, (min(result.confidence, *own), *own))]
    return answer


def _frame(model, text):
    result = model.decode((say(text.split(), np.random.default_rng(1)), 8000) if model.units else text)
    return {
        "input": text,
        "concepts": [[*concept[:2]] for concept in result.concepts],
        "cost": _rounded(result.nbest[0].readings[0].cost),
        "is_command": _rounded(result.is_command),
        "intents": _rounded(result.intents),
        "slots": _rounded(result.slots),
    }


def _rounded(value):
    return {key: _rounded(item) for key, item in value.items()} if isinstance(value, dict) else round(value, 5)
