import csv
import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import slufst
from slufst.evaluation.report import write_report

pytest.importorskip("matplotlib")

MARKUP = "<script>alert('$modes')</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def figure_text(path):
    return "".join(ElementTree.parse(path).getroot().itertext())


def test_the_files_hold_the_same_table_and_mark_the_oracle_condition(model, trial, tmp_path):
    found = slufst.compare(*trial, model, lm_from_reference=True)
    folder = tmp_path / "new" / "report"
    page = Page(write_report(found, folder))
    assert json.loads((folder / "table.json").read_text()) == found.to_json()
    rows = list(csv.DictReader((folder / "table.csv").read_text().splitlines()))
    assert [float(row["cer"]) for row in rows] == pytest.approx([row.cer for row in found.rows])
    assert [row["oracle"] for row in rows] == ["False"] * 2 + ["True"] * 6
    assert "Oracle condition" in page.text
    assert "Oracle condition" in figure_text(folder / "cer-wer.svg")
    assert "Oracle condition" not in figure_text(folder / "oracle-cer.svg")
    assert re.search(r"mended 1 utterance\s+<i>mended</i>: 1 error fewer.*broke 0 utterances", page.text, re.DOTALL)
    assert [link.partition(";")[0] for link in page.links] == ["data:image/svg+xml"] * 2


def test_users_text_stays_text(model, trial, tmp_path):
    lattices, reference = trial
    marked = [
        replace(u, words=(), concepts=(slufst.Concept(*u.concepts[0][:2]), slufst.Concept(MARKUP, MARKUP)))
        for u in reference
    ]
    found = slufst.compare([*lattices, replace(lattices[0], id=MARKUP)], marked, model)
    page = Page(write_report(found, tmp_path))
    assert page.tags.isdisjoint({"script", "i"})
    assert f"{MARKUP}={MARKUP}" in page.text
    assert f"no reference, left out: {MARKUP}" in page.text
    assert "script" not in (tmp_path / "table.csv").read_text()
