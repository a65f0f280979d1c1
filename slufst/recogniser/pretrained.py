"""Speech to posteriors with a pretrained CTC model of the Transformers library."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from slufst._plumbing.arrays import Floats
from slufst._plumbing.files import StrPath
from slufst._plumbing.source import file_id
from slufst.audio import read_audio
from slufst.ctc.emissions import Posteriors
from slufst.ctc.token_table import BLANK, read_tokens
from slufst.errors import ModelError, UsageError, require
from slufst.progress import track

# Attention costs the square of its input, so a long recording is run in windows, each with context on both sides.
WINDOW_SECONDS, CONTEXT_SECONDS = 24.0, 2.4
_PROBE_SECONDS = 0.48  # a whole number of frames at every usual frame length


class CtcRecogniser:
    """A CTC model by its name on the Hugging Face hub, or from a folder. It is downloaded on first use, with progress.

    No code from the model's repository is run. `device` is one of torch's, such as "cuda".

    Attributes:
        tokens: the model's token table.
        frame_seconds: the time from one of its frames to the next.
    """

    def __init__(self, name: StrPath, device: str = "cpu") -> None:
        self._torch, transformers = require("torch", "ctc"), require("transformers", "ctc")
        self._extractor, tokenizer, network = _load(transformers, os.fspath(name))
        try:
            self._network = network.to(device).eval()
        except (RuntimeError, AssertionError) as error:  # torch asserts that it was built with CUDA
            raise UsageError(f"cannot use the device {device!r}: {str(error).partition('\n')[0]}") from error
        self._rate = int(self._extractor.sampling_rate)
        self._probe = round(_PROBE_SECONDS * self._rate)
        short, long = (self._logits(np.zeros(count * self._probe, np.float32)) for count in (1, 2))
        self.frame_seconds = round(_PROBE_SECONDS / (len(long) - len(short)), 6)
        self.tokens = read_tokens(_column_names(tokenizer, short.shape[1], network.config.pad_token_id))

    def recognise(self, path: StrPath) -> Posteriors:
        """The posteriors of a WAV or FLAC file, at any sample rate. Silence has no frames."""
        samples = read_audio(path, self._rate)
        starts = range(0, len(samples) if samples.any() else 0, round(WINDOW_SECONDS * self._rate))
        windows = [self._window(samples, start) for start in track(starts, "Recognising")]
        logits = np.concatenate([np.empty((0, len(self.tokens)), np.float32), *windows])
        return Posteriors(logits, self.tokens, self.frame_seconds, file_id(path))

    def _window(self, samples: Floats, start: int) -> Floats:
        first = max(0, start - round(CONTEXT_SECONDS * self._rate))
        heard = samples[first : start + round((WINDOW_SECONDS + CONTEXT_SECONDS) * self._rate)]
        logits = self._logits(np.pad(heard, (0, max(0, self._probe - len(heard)))))
        skipped = round((start - first) / self._rate / self.frame_seconds)
        return logits[skipped : skipped + round(WINDOW_SECONDS / self.frame_seconds)]

    def _logits(self, samples: Floats) -> Floats:
        inputs = self._extractor(samples, sampling_rate=self._rate, return_tensors="pt").to(self._network.device)
        with self._torch.inference_mode():
            return np.asarray(self._network(**inputs).logits[0].cpu().numpy())


def _load(transformers: Any, name: str) -> tuple[Any, Any, Any]:
    """The feature extractor, tokenizer and network."""
    if name.startswith((".", os.sep)) and not Path(name).is_dir():
        raise ModelError("no such folder; give a model's folder, or its name on the Hugging Face hub", name)
    try:
        with _quiet(transformers):
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            if type(config) not in transformers.MODEL_FOR_CTC_MAPPING:
                raise ModelError(f"{config.model_type} is not a CTC model, as wav2vec2 and Parakeet CTC are", name)
            extractor = transformers.AutoFeatureExtractor.from_pretrained(name, trust_remote_code=False)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            # The attention is named here because a configuration could name one to be fetched from the hub.
            network, report = transformers.AutoModelForCTC.from_pretrained(
                name, trust_remote_code=False, weights_only=True, attn_implementation="eager", dtype="float32",
                output_loading_info=True,
            )  # fmt: skip
    except ModelError:
        raise
    except Exception as error:  # the hub's client, the tokenizers and the weight formats share no base class
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            cause = "it needs code from its own repository, which slufst never runs"
        raise ModelError(f"cannot load this CTC model: {cause}", name) from error
    if any("_head." in key for key in report["missing_keys"]):
        raise ModelError("has no CTC head: choose a model that was fine-tuned for recognition", name)
    return extractor, tokenizer, network


@contextmanager
def _quiet(transformers: Any) -> Iterator[None]:
    """Hide the notes on unused weights, which mean nothing for recognition. Progress bars stay."""
    usual = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(usual)


def _column_names(tokenizer: Any, columns: int, blank: int | None) -> list[str]:
    names = {number: token for token, number in tokenizer.get_vocab().items()}
    return [BLANK if column == blank else names.get(column, "<unused>") for column in range(columns)]
