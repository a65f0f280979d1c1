"""Scores and comparisons as tables of plain text, for the terminal and the report alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from slufst.evaluation.alignment import Counts
from slufst.evaluation.scoring import Score
from slufst.evaluation.significance import Gain, Interval

if TYPE_CHECKING:
    from slufst.evaluation.comparison import Comparison

LIST_NAMES = {"sequential": "Sequential n-best", "plain": "Plain n-best", "structured": "Structured n-best"}
ORACLE_NOTE = "* Oracle condition: the fused LM was estimated on the reference transcripts."
ABSENT = "-"
IDS_SHOWN = 5
CONFUSIONS_SHOWN = 20

_COUNT_HEADINGS = ("Reference", "Correct", "Sub", "Del", "Ins")


class TextTable(NamedTuple):
    """The first `text_columns` columns hold text, and the rest numbers."""

    title: str
    headings: tuple[str, ...]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    notes: tuple[str, ...] = ()


def error_rates(score: Score) -> TextTable:
    measures = {"CER": score.concepts, "Label CER": score.labels} | ({} if score.wer is None else {"WER": score.words})
    rows = [(name, f"{counts.rate:.2f}", *_counts(counts)) for name, counts in measures.items()]
    title, headings = f"Error rates on {plural(len(score.pairs), 'utterance')}", ("", "%", *_COUNT_HEADINGS)
    if score.is_of_transcripts:
        found = score.concepts.insertions
        return TextTable(
            title,
            headings,
            rows[2:],
            notes=(f"The hypotheses have {plural(found, 'concept')}, and the reference none.",) * bool(found),
        )
    return TextTable(title, headings, rows)


def other_measures(score: Score) -> TextTable:
    measures = {
        "F-measure": score.f1,
        "Precision": score.retrieval.precision,
        "Recall": score.retrieval.recall,
        "Segment F-measure": score.segment_f1,
        "Utterances with no concept error": score.utterance_accuracy,
        "Utterances whose whole tree is right": score.tree_accuracy,
        "Intent accuracy": score.intent_accuracy,
        "Expected calibration error": score.ece,
    }
    if score.is_of_transcripts:
        measures = {"Intent accuracy": score.intent_accuracy}
    return TextTable(
        "Other measures", ("", "%"), [(n, f"{value:.2f}") for n, value in measures.items() if value is not None]
    )


def concept_errors(score: Score) -> TextTable:
    rows = [
        (name, f"{counts.rate:.1f}" if counts.reference else ABSENT, *_counts(counts))
        for name, counts in score.by_concept.items()
    ]
    return TextTable("Errors by concept", ("Concept", "CER", *_COUNT_HEADINGS), rows)


def confusions(score: Score) -> TextTable:
    rows = [
        (confusion.reference or "(inserted)", confusion.hypothesis or "(deleted)", str(confusion.times))
        for confusion in score.confusions[:CONFUSIONS_SHOWN]
    ]
    return TextTable("Commonest confusions", ("Reference", "Hypothesis", "Times"), rows, 2)


def unmatched(score: Score, answer: str = "hypothesis") -> list[str]:
    """A sentence for each side that has ids which the other lacks."""
    faults = {f"no {answer}, counted as deletions": score.missing, "no reference, left out": score.extra}
    return [
        f"{plural(len(ids), 'id')} with {fault}: {', '.join(ids[:IDS_SHOWN])}{', ...' * (len(ids) > IDS_SHOWN)}"
        for fault, ids in faults.items()
        if ids
    ]


def modes(comparison: Comparison) -> TextTable:
    rows = [
        (
            f"{row.fusion:g}{'*' * row.oracle}",
            row.mode,
            _estimate(row.wer, row.wer_interval),
            _estimate(row.cer, row.cer_interval),
            *_gain(row.cer_gain),
            *([] if row.score.tree_accuracy is None else [f"{row.score.tree_accuracy:.1f}"]),
        )
        for row in comparison.rows
    ]
    notes = ["In per cent, with 95% bootstrap intervals; p is from a paired permutation test."]
    notes += [ORACLE_NOTE] * comparison.rows[-1].oracle
    if comparison.oracle_wer is not None:
        notes.append(f"The lattice paths closest to the reference give an oracle WER of {comparison.oracle_wer:.1f}.")
    title = f"Integrated against sequential decoding, {plural(len(comparison.rows[0].score.pairs), 'utterance')}"
    headings = ("Fusion", "Mode", "WER", "CER", "CER gain", "p", "Whole trees right")
    return TextTable(title, headings[: len(rows[0])], rows, 2, tuple(notes))


def oracle_lists(comparison: Comparison) -> TextTable:
    lists, first = comparison.lists, comparison.rows[0]
    rows = []
    for plain in lists["plain"]:
        if plain.size.bit_count() == 1 or plain.size == len(lists["plain"]):
            points = [points[plain.size - 1] for points in lists.values()]
            match = comparison.structured_match(plain)
            cells = [f"{point.cer:.1f} ({point.readings:.1f})" for point in points]
            rows.append((str(plain.size), *cells, f"{match.size} ({match.readings:.1f})" if match else ABSENT))
    headings = ("Size", *(name.capitalize() for name in lists), "Structured size to match plain")
    notes = ("In brackets, the mean number of readings that the lists hold.", *[ORACLE_NOTE] * first.oracle)
    return TextTable(
        f"Oracle CER of n-best lists, fusion {first.fusion:g}{'*' * first.oracle}", headings, rows, 0, notes
    )


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _counts(counts: Counts) -> list[str]:
    return [str(count) for count in (counts.reference, *counts)]


def _estimate(value: float | None, interval: Interval | None) -> str:
    return ABSENT if value is None or interval is None else f"{value:.1f} [{interval.low:.1f}, {interval.high:.1f}]"


def _gain(gain: Gain | None) -> tuple[str, str]:
    if gain is None:
        return "", ""
    return _estimate(gain.points, gain.interval), "<0.001" if gain.p_value < 0.001 else f"{gain.p_value:.3f}"
