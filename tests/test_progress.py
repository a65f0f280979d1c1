import sys
import threading

from slufst import progress
from slufst.progress import track


def test_quick_work_is_silent(capsys):
    assert list(track(range(5), "Counting")) == [0, 1, 2, 3, 4]
    assert capsys.readouterr() == ("", "")


def test_a_log_gets_an_occasional_line(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    assert list(track("abc", "Counting")) == list(track(iter("abc"), "Streaming")) == ["a", "b", "c"]
    assert capsys.readouterr() == ("", "Counting: 1 of 3\nStreaming: 2\n")


def test_a_terminal_gets_nested_bars_and_no_thread(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    progress._bars.cache_clear()
    before = set(threading.enumerate())
    new_threads = [set(threading.enumerate()) - before for _ in track("abc", "[outer]") for _ in track("de", "inner")]
    progress._bars.cache_clear()
    shown = capsys.readouterr()
    assert new_threads == [set()] * 6
    assert shown.out == ""
    assert "[outer]" in shown.err
    assert "inner" in shown.err
