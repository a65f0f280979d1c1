"""A booking dialogue that asks for confirmation when it is unsure, and tries the n-best when it is told no.

python examples/dialogue.py      replays dialogue.jsonl, turns as a recogniser might give them
python examples/dialogue.py -    lets you type the turns
"""

import sys
from pathlib import Path

import slufst

QUESTIONS = {
    "city": "Which city are you going to?",
    "nights": "For how many nights?",
    "guests": "And for how many guests?",
}
SURE = 0.9
MOST_GUESSES = 2


class Dialogue:
    def __init__(self, turns):
        self.model = slufst.load("hotel-en")
        self.turns = turns
        self.booking = {}

    def run(self):
        for slot, question in QUESTIONS.items():
            while slot not in self.booking:
                result = self.ask(question, context=[("request", slot)], expect=[slot])
                for concept in result.concepts:  # the caller may say more than was asked
                    if concept.name in QUESTIONS and concept.mode == "+":
                        self.settle(concept, result)
        print("system: Booked:", ", ".join(f"{slot} {self.booking[slot]}" for slot in QUESTIONS))

    def ask(self, question, context, expect):
        """`expect` favours a concept in any model; `context` helps those that were trained on dialogues."""
        print("system:", question, flush=True)
        turn = next(self.turns, None)
        if turn is None:
            sys.exit("The caller hung up.")
        result = self.model.decode(turn, context=context, expect=expect, nbest=3, values=3)
        print("  heard:", *result.words, *(f"[{c.name}={c.value} {c.confidence:.2f}]" for c in result.concepts))
        return result

    def settle(self, concept, result):
        if concept.confidence >= SURE:
            self.booking[concept.name] = concept.value
            return
        readings = (reading for interpretation in result.nbest for reading in interpretation.readings)
        values = (c.value for reading in readings for c in reading.concepts if (c.name, c.mode) == (concept.name, "+"))
        for value in list(dict.fromkeys(values))[:MOST_GUESSES]:
            reply = self.ask(f"Did you mean {concept.name}: {value}?", [(f"confirm.{concept.name}", value)], ["answer"])
            if any((c.name, c.value) == ("answer", "yes") for c in reply.concepts):
                self.booking[concept.name] = value
                return


if __name__ == "__main__":
    Dialogue(slufst.read_lattices(sys.argv[1:] or Path(__file__).with_suffix(".jsonl"))).run()
