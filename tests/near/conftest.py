import pytest

import slufst


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Trains a model from the text of some rules, and a lexicon for each keyword."""

    def trained(rules="", language="en", corpus=(), **lexicons):
        folder = tmp_path_factory.mktemp("near")
        (folder / "own.gram").write_text(f"#JSGF V1.0 UTF-8 {language}; grammar own; {rules}", encoding="utf-8")
        for name, entries in lexicons.items():
            (folder / f"{name}.tsv").write_text("\n".join(entries), encoding="utf-8")
        grammars = [folder / "own.gram"] if rules else []
        return slufst.train(corpus, grammars=grammars, lexicons=sorted(folder.glob("*.tsv")), language=language)

    return trained
