"""A made-up speaker, whose words are strings of vowel-like sounds."""

import numpy as np

FORMANTS = {"a": (750, 1200), "e": (450, 2000), "i": (280, 2600), "o": (500, 850), "u": (300, 1500)}
# Pairs of words have the same sounds in another order.
WORDS = {"ace": "aiu", "two": "uia", "ten": "eoa", "king": "oea", "deal": "ioi"}
CARDS = ("ace", "two", "ten", "king")


def vowel(name, seconds, random, rate=8000):
    time = np.arange(int(seconds * rate)) / rate
    harmonics = random.uniform(110, 130) * np.arange(1, 29)
    gains = sum(1 / (1 + ((harmonics - formant * random.uniform(0.97, 1.03)) / 80) ** 2) for formant in FORMANTS[name])
    sound = gains @ np.sin(2 * np.pi * (np.outer(harmonics, time) + random.random((len(harmonics), 1))))
    return 0.05 * sound / sound.std()


def say(words, random, rate=8000, longest_pause=0.3):
    parts = [np.zeros(int(random.uniform(0, longest_pause) * rate))]
    for word in words:
        parts += [vowel(name, random.uniform(0.08, 0.13), random, rate) for name in WORDS.get(word, word)]
        parts.append(np.zeros(int(random.uniform(0, longest_pause) * rate)))
    return np.concatenate(parts).astype(np.float32)


def card_game():
    """Corpus lines: a move from one card to another, a move with no target, or a deal."""
    moves = [(source, target) for source in CARDS for target in CARDS] + [(source,) for source in CARDS]
    lines = [
        {
            "words": list(cards),
            "intent": "move_card",
            "concepts": [{"concept": slot, "value": card} for slot, card in zip(("from", "to"), cards)][::-1],
        }
        for cards in moves
    ]
    return lines + [{"words": ["deal"], "intent": "deal_card", "concepts": []}] * 4


def meaning(line):
    return line.get("intent"), {concept["concept"]: concept["value"] for concept in line["concepts"]}
