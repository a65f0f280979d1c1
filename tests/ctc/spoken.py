"""Made-up posteriors, written as a line of tokens."""

import string

import numpy as np

import slufst

LETTERS = ["<pad>", "<s>", "</s>", "<unk>", "|", *string.ascii_uppercase, "'"]


def frames(line, tokens, floor=-14.0):
    """Log probabilities: a frame for each token of `line`, then a blank one. `E/A:2` has A 2 nats behind."""
    blank = slufst.read_tokens(tokens).blank
    scores = np.full((2 * len(line.split()) + 1, len(tokens)), floor)
    scores[::2, blank], scores[1::2, blank] = 0.0, -7.0
    for frame, slot in enumerate(line.split()):
        for rival in slot.split("/"):
            token, _, behind = rival.partition(":")
            scores[2 * frame + 1, tokens.index(token)] = -float(behind or 0)
    return (scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))).astype(np.float32)


def spelled(text, heard=None, **options):
    """Posteriors of `text` in LETTERS. The letters of `heard`, which is as long, are 2 nats better."""
    pairs = zip(*(each.upper().replace(" ", "|") for each in (text, heard or text)), strict=True)
    line = " ".join(said if said == other else f"{other}/{said}:2" for said, other in pairs)
    return slufst.Posteriors(frames(line, LETTERS), LETTERS, **options)
