"""The options that make up a neural tagger, and the named combinations."""

from dataclasses import dataclass, replace
from typing import Literal, get_args, get_origin, get_type_hints

from slufst.errors import UsageError

_LIMITS = {
    "embedding": (1, 1024),
    "window": (1, 15),
    "characters": (0, 1024),
    "hidden": (1, 2048),
    "layers": (1, 4),
    "history": (1, 32),
    "epochs": (1, 10_000),
    "patience": (1, 10_000),
    "batch": (1, 4096),
    "learning_rate": (1e-6, 1),
    "weight_decay": (0, 1),
    "dropout": (0, 0.9),
    "word_dropout": (0, 100),
    "value_swap": (0, 1),
    "averaging": (0, 100),
}


@dataclass(frozen=True)
class Recipe:
    """A network and how to train it. The defaults are those of `--tagger rnn`; docs/neural.md explains each option."""

    embedding: int = 96
    window: int = 1
    characters: int = 48
    classes: Literal["add", "replace", "ignore"] = "add"

    cell: Literal["lstm", "gru", "elman", "jordan"] = "lstm"
    direction: Literal["both", "forward", "backward"] = "both"
    hidden: int = 128
    layers: int = 1
    history: int = 1
    schedule: Literal["parallel train", "get best", "train best"] = "parallel train"

    decoder: Literal["direct", "self-attention", "attention", "summary"] = "direct"
    crf: bool = True
    intent: bool = True
    share_names: bool = True

    epochs: int = 40
    patience: int = 8
    batch: int = 32
    learning_rate: float = 0.004
    weight_decay: float = 0.05
    dropout: float = 0.4
    word_dropout: float = 1.0
    value_swap: float = 0.5
    averaging: float = 2.0

    def __post_init__(self) -> None:
        for name, kind in get_type_hints(Recipe).items():
            _check_option(name, kind, getattr(self, name))
        if self.window % 2 == 0:
            raise UsageError(f"recipe: window is {self.window}; it is centred on a word, so it must be odd")
        if self.gated and self.history > 1:
            raise UsageError("recipe: history needs an elman or jordan cell")
        if not self.gated and (self.layers > 1 or self.decoder != "direct"):
            raise UsageError("recipe: more layers, and decoders other than 'direct', need an lstm or gru cell")
        if self.crf and self.decoder in ("attention", "summary"):
            raise UsageError(f"recipe: the {self.decoder!r} decoder reads its own last tag, so it needs crf=False")

    @property
    def gated(self) -> bool:
        return self.cell in ("lstm", "gru")

    @property
    def parts(self) -> tuple[Recipe, ...]:
        """The separately trained networks that a bidirectional Elman or Jordan network reads from."""
        if self.gated or self.direction != "both":
            return ()
        return replace(self, direction="forward"), replace(self, direction="backward")


def _check_option(name: str, kind: type, value: object) -> None:
    if name in _LIMITS:
        low, high = _LIMITS[name]
        valid = isinstance(value, int | float) and isinstance(value, int | kind) and low <= value <= high
        expected = f"a {'whole ' if kind is int else ''}number from {low} to {high}"
    else:
        choices = get_args(kind) if get_origin(kind) is Literal else (True, False)
        valid, expected = value in choices, " or ".join(map(repr, choices))
    if not valid:
        raise UsageError(f"recipe: {name} is {value!r}; expected {expected}")


_PAPER = Recipe(
    embedding=50, window=5, characters=0, classes="ignore", cell="elman", hidden=200, crf=False, intent=False,
    share_names=False, epochs=100, patience=8, batch=64, learning_rate=0.01, value_swap=0,
)  # fmt: skip

RECIPES = {
    "rnn": Recipe(),
    "attention": Recipe(decoder="self-attention"),
    "elman": _PAPER,
    "jordan": replace(_PAPER, cell="jordan"),
    "encoder-decoder": replace(_PAPER, window=1, cell="gru", hidden=100, decoder="attention", dropout=0.2),
}
