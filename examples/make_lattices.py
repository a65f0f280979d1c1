"""Make the example lattices: synthetic speech in noise, recognised by PocketSphinx with its general English LM.

python examples/make_lattices.py

It needs the `asr` extra and the program `flite`. The sentences are those of hotel/reference.jsonl.
"""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from pocketsphinx import Decoder

import slufst
from slufst.audio import read_audio
from slufst.lattice.writing import write_lattices
from slufst.progress import track

HERE = Path(__file__).parent
HEADLINE = "yes i would like a double room in paris for three nights without a balcony"
VOICES = ("rms", "slt", "awb", "kal16")
RATE, SNR_DB = 16000, 25


def speak(text, voice, rng, scratch):
    """16-bit samples of `text`, with a little silence around it, in white noise."""
    subprocess.run(["flite", "-voice", voice, "-t", text, "-o", scratch / "speech.wav"], check=True)
    speech = read_audio(scratch / "speech.wav", RATE)
    padded = np.pad(speech, RATE // 5)
    noisy = padded + rng.normal(0, speech.std() * 10 ** (-SNR_DB / 20), len(padded))
    return (np.clip(noisy, -1, 1) * 32767).astype(np.int16)


def recognise(decoder, samples, id, scratch):
    decoder.start_utt()
    decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()
    decoder.hyp()  # computes the posteriors
    decoder.get_lattice().write_htk(str(scratch / "lattice.slf"))
    # PocketSphinx writes no LM scores. Those that its posteriors imply are kept, as another recogniser's own would be.
    return replace(slufst.read_lattice(scratch / "lattice.slf"), id=id, has_lm=True, times=None)


def lattices(sentences, beam):
    decoder, rng = Decoder(loglevel="FATAL"), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for number, (id, text) in enumerate(track(sentences.items(), "Recognising")):
            samples = speak(text, VOICES[number % len(VOICES)], rng, Path(folder))
            yield recognise(decoder, samples, id, Path(folder)).prune(beam)


if __name__ == "__main__":
    corpus = slufst.read_corpus(HERE / "hotel" / "reference.jsonl")
    texts = {line.id: " ".join(line.words) for line in corpus}
    write_lattices(lattices(texts, beam=6), HERE / "hotel" / "lattices", "slf")
    write_lattices(lattices({"lattice": HEADLINE}, beam=8), HERE / "lattice.fst")
