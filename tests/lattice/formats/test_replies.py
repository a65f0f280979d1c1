"""Each service's channels, partial results, events, failures and units."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slufst.errors import InputError
from tests.lattice.formats.test_json import REPLIES
from tests.lattice.helpers import assert_invariants, best_times, fault, masses, read, scan


def lines(*replies):
    return "\n".join(map(json.dumps, replies))


def heard(*replies):
    return [" ".join(lattice.best_path().words) for lattice in scan(lines(*replies))]


def said(text):
    return {"alternatives": [{"transcript": text}]}


def deepgram_live(text, final=True, pause=False, channel=0):
    flags = {"is_final": final, "speech_final": pause, "channel_index": [channel, 2]}
    return {"type": "Results", "channel": said(text), **flags}


def aws_live(*results):
    listed = [
        {"IsPartial": partial, "ChannelId": id, "Alternatives": [{"Transcript": t}]} for t, partial, id in results
    ]
    return {"Transcript": {"Results": listed}}


def assembly_turn(text, order, final=True):
    return {"type": "Turn", "turn_order": order, "end_of_turn": final, "transcript": text}


def aws_channel(label, text):
    return {"channel_label": label, "items": [{"alternatives": [{"content": word}]} for word in text.split()]}


CHANNELS = {
    "deepgram": {"results": {"channels": [said("gate forty"), said("six bags")]}},
    "google": {
        "results": [said(text) | {"channelTag": tag} for text, tag in [("six", 2), ("gate forty", 1), ("bags", 2)]]
    },
    "azure": {
        "recognizedPhrases": [
            {"channel": 1, "nBest": [{"lexical": "six bags"}]},
            {"channel": 0, "nBest": [{"lexical": "gate forty"}]},
        ]
    },
    "aws": {
        "results": {
            "channel_labels": {"channels": [aws_channel("ch_0", "gate forty"), aws_channel("ch_1", "six bags")]}
        }
    },
    "aws live": aws_live(("six bags", False, "ch_1"), ("gate forty", False, "ch_0")),
    "assemblyai": {
        "audio_url": "a",
        "words": [{"text": word, "channel": id} for word, id in zip(["gate", "six", "forty", "bags"], "1212")],
    },
    "google batch": {
        "results": {
            "gs://b/a.wav": {"inlineResult": {"transcript": {"results": [said("gate forty")]}}},
            "gs://b/b.wav": {"transcript": {"results": [said("six bags")]}},
        }
    },
}


@pytest.mark.parametrize("name", CHANNELS)
def test_each_channel_is_an_utterance_with_an_id_of_its_own(name):
    assert heard(CHANNELS[name]) == ["gate forty", "six bags"]
    assert len({lattice.id for lattice in scan(lines(CHANNELS[name] | {"id": "call"}))}) == 2


STREAMS = {
    "deepgram": [
        {"type": "SpeechStarted", "channel": [0, 1]},
        deepgram_live("gate for", final=False),
        deepgram_live("gate"),
        deepgram_live("forty", pause=True),
        deepgram_live("", pause=True),
        deepgram_live("six bags"),
        {"type": "UtteranceEnd", "channel": [0, 1]},
        {"type": "Metadata"},
    ],
    "deepgram cut short": [deepgram_live("gate"), deepgram_live("six bags", channel=1), deepgram_live("forty")],
    "flux": [
        {"type": "Connected"},
        *(
            {"type": "TurnInfo", "event": event, "transcript": text}
            for event, text in [("EagerEndOfTurn", "gate"), ("EndOfTurn", "gate forty"), ("EndOfTurn", "six bags")]
        ),
    ],
    "google": [
        {"results": [said("gate") | {"stability": 0.9}]},
        {"results": [said("gate forty") | {"isFinal": True}, said("six") | {"stability": 0.01}]},
        {"speechEventType": "SPEECH_ACTIVITY_END"},
        {"results": [said("six") | {"is_final": False}], "speech_event_type": 0},
        {"results": [said("six bags") | {"is_final": True, "stability": 0.0}]},
    ],
    "assemblyai": [
        {"type": "Begin", "id": "s"},
        assembly_turn("gate", 0, final=False),
        assembly_turn("gate forty", 0),
        assembly_turn("Gate 40.", 0),
        {"type": "Begin", "id": "t"},
        assembly_turn("six bags", 0),
        {"type": "Termination"},
    ],
    "ibm": [
        {"state": "listening"},
        {"result_index": 0, "results": [said("gate") | {"final": False}]},
        {"result_index": 0, "results": [said("gate %HESITATION forty ") | {"final": True}]},
        {"speaker_labels": [{"speaker": 0}]},
        {"result_index": 1, "results": [said("six bags ") | {"final": True}]},
    ],
    "aws": [
        aws_live(),
        aws_live(("six", True, "ch_0"), ("gate forty", False, "ch_1")),
        {"TranscriptEvent": aws_live(("six bags", False, "ch_0"))},
    ],
    "azure": [
        {"Text": "gate", "Offset": 500000, "Duration": 4000000},
        {"RecognitionStatus": "Success", "DisplayText": "gate forty"},
        {"RecognitionStatus": "Success", "DisplayText": "six bags"},
        {"RecognitionStatus": "EndOfDictation"},
    ],
    "openai": [
        {"type": "transcript.text.delta", "delta": "gate"},
        {"type": "transcript.text.done", "text": "gate forty"},
        {"type": "conversation.item.input_audio_transcription.completed", "transcript": "six bags"},
    ],
    "faster-whisper": [
        {"id": id, "seek": 0, "start": 0, "end": 1, "text": text}
        for id, text in [(1, " gate"), (2, " forty"), (1, " six"), (2, " bags")]
    ],
}


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_gives_each_turn_once(name):
    assert heard(*STREAMS[name]) == ["gate forty", "six bags"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"status": "error", "error": "no audio", "audio_url": "a", "text": None}, "no audio"),
        ({"status": "queued", "audio_url": "a"}, "still queued"),
        ({"recognizedPhrases": [{"recognitionStatus": "Failure"}]}, "Azure reports a failure: its status is Failure"),
        ({"err_code": "Bad Request", "err_msg": "corrupt data"}, "Bad Request: corrupt data"),
        ({"type": "Error", "description": "timeout"}, "timeout"),
        ({"name": "9", "done": True, "error": {"code": 3, "message": "stereo"}}, "3: stereo"),
        ({"name": "9", "metadata": {"progressPercent": 5}}, "not done"),
        ({"error": {"code": 11, "message": "too long"}, "results": []}, "too long"),
        ({"results": {"gs://b/a.wav": {"error": {"message": "denied"}}}}, "denied"),
        ({"error": "Session timed out.", "code": 408}, "Session timed out."),
        ({"TranscriptionJob": {"TranscriptionJobStatus": "FAILED", "FailureReason": "bad rate"}}, "bad rate"),
        ({"BadRequestException": {"Message": "no signal"}}, "no signal"),
    ],
)
def test_a_failure_is_the_service_s_own_message(reply, message):
    assert message in fault(lines(reply))


def test_assemblyai_counts_in_milliseconds_in_every_reply():
    words = [{"text": "go", "start": 250, "end": 900, "confidence": 0.5}]
    for reply in ({"text": "go"}, assembly_turn("go", 0), {"message_type": "FinalTranscript", "text": "go"}):
        assert best_times(read(lines(reply | {"words": words}))) == [(0.25, 0.9)]


def test_whisper_s_pieces_and_segments_are_joined():
    texts = [" To", " Rey", "kjavik", " for", " 2", "40", "."]
    pieces = [{"text": text, "offsets": {"from": 100 * at, "to": 100 * at + 100}} for at, text in enumerate(texts)]
    tokens = [{"text": "[_BEG_]"}, *pieces]
    for segments in (pieces, [{"text": "".join(texts), "tokens": tokens}]):
        lattice = read(lines({"transcription": segments}))
        assert lattice.best_path().words == ("To", "Reykjavik", "for", "240.")
        assert best_times(lattice) == [(0, 0.1), (0.1, 0.3), (0.3, 0.4), (0.4, 0.6)]
    assert heard([{"start": 0, "end": 1, "text": " to Buenos"}, {"start": 1, "end": 2, "text": " Aires"}]) == [
        "to Buenos Aires"
    ]


def test_times_under_other_names():
    display = [{"displayText": "Go.", "offsetInTicks": 5e6, "durationInTicks": 5e6}]
    cumulative = [{"word": "now", "endOffset": "0.5s"}, {"word": "go", "startOffset": "0.5s", "endOffset": "1s"}]
    for reply in (
        {"recognizedPhrases": [{"nBest": [{"lexical": "go", "displayWords": display}]}]},
        {"results": [{"alternatives": [{"transcript": " go", "words": cumulative}]}]},
        {
            "results": [
                {
                    "alternatives": [
                        {"transcript": "go", "words": [{"word": "go", "start_offset": "0.5s", "end_offset": "1s"}]}
                    ]
                }
            ]
        },
    ):
        assert best_times(read(lines(reply))) == [(0.5, 1.0)]


def test_ibm_s_word_alternatives_are_a_confusion_network():
    slots = [{"the": 0.25}, {"bus": 0.5, "boss": 0.25}]
    network = [{"alternatives": [{"word": word, "confidence": p} for word, p in slot.items()]} for slot in slots]
    result = said("bus stop ") | {"final": True, "word_alternatives": network}
    wanted = {"bus stop": 0.375, "boss stop": 0.1875, "the bus stop": 0.125, "the boss stop": 0.0625}
    assert masses(read(lines({"results": [result]}))) == pytest.approx(wanted)


@pytest.mark.parametrize(
    "reply",
    [
        {"text": "gate 15", "result": [{"word": "gate", "conf": 1}, {"word": "15", "conf": 0.2}]},
        {
            "text": "gate 15",
            "words": [{"word": w, "probability": p} for w, p in [(" gate", 1), (" 1", 0.9), ("5", 0.2)]],
        },
        {
            "results": [
                {
                    "final": True,
                    "alternatives": [{"transcript": "gate 15", "word_confidence": [["gate", 1], ["15", 0.2]]}],
                }
            ]
        },
    ],
)
def test_word_confidences_are_kept_through_pruning(reply):
    lattice = read(lines(reply)).prune(1)
    assert lattice.confidences[lattice.label > 0].tolist() == [1, 0.2]


def test_a_line_s_text_must_be_among_its_alternatives():
    assert heard({"text": "Gate two.", "alternatives": ["gate to", "gate two"]}) == ["gate to"]
    assert heard({"text": "gate two", "alternatives": []}) == ["gate two"]
    assert heard({"text": "gate two", "alternatives": ["gate to"], "concepts": []}) == ["gate to"]
    for others in ({"alternatives": ["gate to"]}, {"confusion": [{"gate": 1}, {"to": 1}]}):
        assert '"text" is not among' in fault(lines({"text": "gate two"} | others))


def test_an_unknown_field_is_named_once():
    with pytest.warns(UserWarning, match="input:1: the field 'exepct' is not read; did you mean 'expect'") as caught:
        assert heard(*[{"text": "two", "exepct": ["bags"]}] * 3) == ["two"] * 3
    assert len(caught) == 1


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.data())
def test_any_value_in_any_field_gives_a_sound_lattice_or_our_own_error(data):
    replies = json.loads(
        json.dumps([data.draw(st.sampled_from([*CHANNELS.values(), *STREAMS.values(), *REPLIES.values()]))])
    )
    *path, last = data.draw(st.sampled_from(list(places(replies))[1:]))
    parent = replies
    for key in path:
        parent = parent[key]
    parent[last] = data.draw(st.sampled_from([None, True, -1, 10**400, math.inf, "", "x", [], [[]], [0], {}, [{}]]))
    for item in scan(lines(*replies)):
        if not isinstance(item, InputError):
            assert_invariants(item)
            assert all(isinstance(word, str) for word in item.words)
            assert item.times is None or not np.isinf(item.times).any()
