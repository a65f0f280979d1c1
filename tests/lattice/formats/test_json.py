import json
import math

import pytest

from slufst import Concept
from tests.lattice.helpers import best_times, fault, masses, read, scan

TIMED = [("Turn", 0.5, 1.0), ("on.", 1.0, 1.25)]


def words(name, start, end, convert=float):
    return [{name: word, start: convert(first), end: convert(last)} for word, first, last in TIMED]


def ticks(offset, duration):
    return [{"Word": word, offset: first * 1e7, duration: (last - first) * 1e7} for word, first, last in TIMED]


AWS_ITEMS = [
    {"start_time": "0.5", "end_time": "1.0", "content": "Turn"},
    {"start_time": "1.0", "end_time": "1.25", "content": "on"},
    {"type": "punctuation", "content": "."},
]
REPLIES = {
    "vosk": {"result": words("word", "start", "end"), "text": "Turn on."},
    "vosk n-best": {
        "alternatives": [{"confidence": 900.0, "result": words("word", "start", "end"), "text": " Turn on."}]
    },
    "whisper": {"text": "x", "segments": [{"id": 0, "text": " Turn on.", "words": words("word", "start", "end")}]},
    "whisper api": {"text": "Turn on.", "words": words("word", "start", "end")},
    "vosk-transcriber": {"monologues": [{"terms": words("text", "start", "end")}], "text": ["Turn on."]},
    "transformers": {"text": " Turn on.", "chunks": [{"text": f" {word}", "timestamp": span} for word, *span in TIMED]},
    "assemblyai": {
        "audio_url": "",
        "text": "Turn on.",
        "words": words("text", "start", "end", lambda time: 1e3 * time),
    },
    "deepgram live": {
        "channel": {"alternatives": [{"transcript": "Turn on.", "words": words("word", "start", "end")}]}
    },
    "aws live": {
        "Transcript": {
            "Results": [
                {"Alternatives": [{"Transcript": "Turn on.", "Items": words("Content", "StartTime", "EndTime")}]},
                {"IsPartial": True, "Alternatives": [{"Transcript": "the"}]},
            ]
        }
    },
    "google": {
        "results": [
            {"alternatives": [{"transcript": "Turn"}], "isFinal": False},
            {
                "alternatives": [
                    {
                        "transcript": "Turn on.",
                        "confidence": 0.4,
                        "words": words("word", "startTime", "endTime", "{}s".format),
                    },
                    {"transcript": "Turn off.", "confidence": 0},
                ]
            },
            {},
        ]
    },
    "aws": {
        "results": {
            "transcripts": [{"transcript": "Turn on."}],
            "items": [item | {"content": None, "alternatives": [{"content": item["content"]}]} for item in AWS_ITEMS],
        }
    },
    "aws alternatives": {
        "results": {
            "segments": [{"alternatives": [{"transcript": "Turn on.", "items": AWS_ITEMS}, {"transcript": "x"}]}]
        }
    },
    "azure": [
        {"RecognitionStatus": "NoMatch"},
        {
            "NBest": [
                {"Confidence": 0.5, "Lexical": "Turn on.", "Display": "x", "Words": ticks("Offset", "Duration")},
                {"Confidence": 0.9, "Lexical": "turn off", "Words": None},
            ]
        },
    ],
    "azure batch": {
        "recognizedPhrases": [{"nBest": [{"lexical": "Turn on.", "words": ticks("offsetInTicks", "durationInTicks")}]}]
    },
    "deepgram": {
        "results": {
            "channels": [{"alternatives": [{"transcript": "Turn on.", "words": words("word", "start", "end")}]}]
        }
    },
    "ibm": {
        "results": [{"results": [{"final": True, "alternatives": [{"transcript": "Turn on. ", "timestamps": TIMED}]}]}]
    },
}


@pytest.mark.parametrize("name", REPLIES)
@pytest.mark.parametrize("indent", [None, 0, 2])
def test_services_give_their_first_choice_with_its_times(name, indent):
    lattice = read(json.dumps(REPLIES[name], indent=indent))
    assert (lattice.id, lattice.best_path().words) == ("input", ("Turn", "on."))
    assert best_times(lattice) == [(0.5, 1.0), (1.0, 1.25)]


def test_segments_follow_each_other():
    results = [{"alternatives": [{"transcript": text} for text in texts]} for texts in (["a", "b"], ["c", ""])]
    assert set(masses(read(json.dumps({"results": results})))) == {"a c", "a", "b c", "b"}


def test_vosk_confidences_are_log_scores():
    lattice = read('{"alternatives": [{"confidence": 297.0, "text": "on"}, {"confidence": 295.0, "text": "off"}]}')
    assert lattice.posteriors()[lattice.label > 0] == pytest.approx([0.88, 0.12], abs=0.005)


def test_a_vosk_stream_has_one_utterance_a_result():
    stream = '{\n  "partial" : "o"\n}\n{\n  "text" : "on"\n}\n{\n  "text" : ""\n}'
    assert [lattice.best_path().words for lattice in scan(stream)] == [("on",), ()]


def test_an_interim_reply_is_no_utterance():
    replies = [
        {"is_final": False, "channel": {"alternatives": [{"transcript": "o"}]}},
        {"Transcript": {"Results": [{"IsPartial": True, "Alternatives": [{"Transcript": "o"}]}]}},
        {"is_final": True, "channel": {"alternatives": [{"transcript": "on"}]}},
    ]
    assert read("\n".join(map(json.dumps, replies))).best_path().words == ("on",)


def test_repeated_alternatives_add_up():
    listed = [("off", 0.4), ("on", 0.3), ("on", 0.3), ("on it", 0.1)]
    line = {
        "id": 7,
        "alternatives": [{"text": text, "score": math.log(share)} for text, share in listed],
        "context": ["ask"],
    }
    lattice = read(json.dumps(line))
    assert masses(lattice) == pytest.approx({"on": 0.6, "off": 0.4, "on it": 0.1})
    assert (lattice.id, lattice.context, lattice.best_path().words) == ("7", (Concept("ask"),), ("on",))


@pytest.mark.parametrize(
    "field",
    [
        '"words": []',
        '"text": ""',
        '"alternatives": []',
        '"confusion": [{}]',
        '"results": []',
        '"metadata": {"totalBilledDuration": "1s"}',
    ],
)
def test_nothing_said_is_an_empty_utterance(field):
    assert masses(read("{" + field + "}")) == {"": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "b", "text": "on"', "not valid JSON"),
        ('{"id": "b", "text": "on",', "not valid JSON"),
        ('id": "b", "text": "on"}', "not valid JSON"),
        ('{"id": "b"}', "needs"),
        ('{"result": [{"word": "on", "start": 0, "end": Infinity}]}', "time is infinite"),
        ('{"words": [["on"]]}', '"words" must hold text'),
        ('{"text": "\\ud800"}', "not UTF-8"),
        ('{"confusion": [{"on": NaN}]}', "probability nan"),
        ('{"confusion": [{"on": -1.2}]}', "probability -1.2"),
        ('{"alternatives": [{"text": "on", "score": NaN}]}', "NaN"),
        ('{"alternatives": [{"text": "on", "score": 0}, {"text": "off"}]}', "alternative 2"),
        ('{"results": [{"alternatives": 3}]}', "wrong kind of value"),
        ('{"text": ' + "[" * 100_000 + "}", "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named_and_loses_no_other(line, message):
    for place in (0, 1):
        lines = ['{"text": "on"}', '{"text": "off"}']
        lines.insert(place, line)
        assert len(scan("\n".join(lines))) == 3
        assert fault("\n".join(lines)).startswith(f"input:{place + 1}: ") and message in fault("\n".join(lines))
