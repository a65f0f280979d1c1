"""Building the bundled models from their sources. `python -m slufst.bundled.building` rebuilds them in place."""

from pathlib import Path

from slufst.errors import UsageError
from slufst.model import BUNDLED, Model
from slufst.training import train

NAMES = ("hotel-en", "hotel-fr")
# Of two rules with one name, the first is the concept's usual form.
_GRAMMARS = ("concepts.gram", "answers.gram", "bare.gram", "replies.gram", "intents.gram")


def sources(name: str) -> tuple[list[Path], list[Path]]:
    """The grammars and the lexicons of a bundled model. A wheel has them in the package, and a checkout beside it."""
    if name not in NAMES:
        raise UsageError(f"there is no bundled model {name!r}; there are {', '.join(NAMES)}")
    root = BUNDLED if (BUNDLED / "grammars").is_dir() else BUNDLED.parents[1]
    return [root / "grammars" / name / file for file in _GRAMMARS], sorted((root / "lexicons" / name).glob("*.tsv"))


def build(name: str) -> Model:
    grammars, lexicons = sources(name)
    return train(grammars=grammars, lexicons=lexicons)


if __name__ == "__main__":
    for each in NAMES:
        build(each).save(BUNDLED / f"{each}.slufst")
