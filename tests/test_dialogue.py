import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples" / "dialogue.py"


def system_turns(*arguments, typed=""):
    done = subprocess.run(
        [sys.executable, EXAMPLE, *arguments], input=typed, capture_output=True, text=True, check=True
    )
    return [line.removeprefix("system: ") for line in done.stdout.splitlines() if line.startswith("system: ")]


def test_a_doubtful_value_is_confirmed_and_mended_from_the_nbest():
    assert system_turns() == [
        "Which city are you going to?",
        "For how many nights?",
        "Did you mean nights: 2?",
        "Did you mean nights: 10?",
        "And for how many guests?",
        "Booked: city paris, nights 10, guests 3",
    ]


def test_typed_turns_may_say_more_than_was_asked():
    turns = system_turns("-", typed="paris for two nights\nfour people\n")
    assert turns[1:] == ["And for how many guests?", "Booked: city paris, nights 2, guests 4"]
