"""A picture of where an attention tagger looks."""

from typing import TYPE_CHECKING

from slufst.errors import require
from slufst.taggers.neural.tagger import NeuralTagger
from slufst.taggers.sentences import Sentences

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INCHES_PER_WORD = 0.3
MAX_LABEL_CHARACTERS = 40


def plot_attention(tagger: NeuralTagger, sentence: Sentences) -> Figure:
    """A heat map with a row for each word, labelled with its likeliest tag, and a column for each word read."""
    weights = tagger.attention(sentence)
    words = [sentence.vocabulary[word][:MAX_LABEL_CHARACTERS] for word in sentence.words]
    tags = [tagger.tag_names[tag] for tag in tagger.tag_costs(sentence).argmin(1)]
    side = INCHES_PER_WORD * len(words)
    figure: Figure = require("matplotlib.figure", "neural").Figure((side + 4.5, side + 2), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(weights, cmap="Blues", vmin=0, aspect="auto"), label="attention weight")
    axes.set_xticks(range(len(words)), words, rotation=60, ha="right", rotation_mode="anchor", parse_math=False)
    axes.set_yticks(range(len(words)), [f"{word}  [{tag}]" for word, tag in zip(words, tags)], parse_math=False)
    axes.set(xlabel="word read", ylabel="word tagged")
    return figure
