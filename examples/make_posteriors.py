"""Makes examples/posteriors/ from synthetic speech. It needs Flite and the extra `ctc`.

Each order is spoken by each voice and heard by wav2vec2. The first whose greedy text is misunderstood, and whose
posteriors are understood, is kept as the example. The counts that are printed show how typical it is.
"""

import itertools
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile

import slufst
from slufst.recogniser import CtcRecogniser

FOLDER = Path(__file__).parent / "posteriors"
VOICES = ("slt", "rms", "awb", "kal16")
ORDERS = (
    "two large pizzas with chorizo and jalapenos",
    "i'd like a small pizza with anchovies",
    "can i get three medium pizzas with prosciutto and artichokes",
    "four pizzas with pepperoni and olives",
    "a large pizza with mozzarella",
)


def meaning(result):
    return [(concept.name, concept.value) for concept in result.concepts]


def keep(recording, posteriors):
    soundfile.write(FOLDER / "order.flac", *soundfile.read(recording))
    np.save(FOLDER / "order.npy", posteriors.log_probabilities.astype(np.float16))
    table = {token: column for column, token in enumerate(posteriors.tokens)}
    (FOLDER / "vocab.json").write_text(json.dumps(table) + "\n", encoding="utf-8")


def main(recording):
    model, recogniser = slufst.train(grammars=[FOLDER / "pizza.gram"]), CtcRecogniser("facebook/wav2vec2-base-960h")
    outcomes = []
    for order, voice in itertools.product(ORDERS, VOICES):
        subprocess.run(["flite", "-voice", voice, "-t", order, "-o", recording], check=True)
        posteriors = recogniser.recognise(recording)
        said, greedy, searched = (meaning(model.decode(each)) for each in (order, posteriors.text, posteriors))
        if searched == said != greedy and (False, True) not in outcomes:
            keep(recording, posteriors)
        outcomes.append((greedy == said, searched == said))
        print(voice, posteriors.text, *outcomes[-1], sep="\t")
    from_text, from_posteriors = np.sum(outcomes, axis=0)
    print(f"Of {len(outcomes)} orders, {from_text} are right from greedy text and {from_posteriors} from posteriors.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "order.wav"))
