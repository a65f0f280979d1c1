"""The form in which a language lists the words that negate and correct. Each has its own in `<code>/negation.py`."""

from typing import NamedTuple

from slufst.languages.registry import language_part


class Negation(NamedTuple):
    """Each text lists phrases as they are written, with commas between them. The longest phrase that fits is taken.

    Attributes:
        negators: negate the rest of their clause: "not", "don't".
        exclusions: negate the phrase or list just after them: "without", "except".
        determiners: negate the noun just after them, and a list less surely: "no".
        replacements: come before what is no longer meant: "instead of".
        corrections: come between something said and what replaces it: "sorry", "I mean".
        refusals: the answer "no", which also corrects.
        idioms: hold one of the above but negate nothing: "why not", "no problem".
        wishes: let a negation pass through to their object: "want", "need".
        verbs: do the same, unless the model takes them for the request itself: "take", "pay".
        hedges: after a negator, say that the speaker does not know: "sure", "know".
        stops: take a negation themselves, so that the things named are not refused: "work", "find".
        adverbs: may stand anywhere in a negation's scope: "really", "any more".
        articles: open a new noun phrase.
        alternatives, additions: join the items of a list: "or"; "and".
        inclusions: end a negated list, and open one of what is wanted: "with", "add".
        breaks: open a new clause: "but", "I".
        subjects: just after a negator, make it a question, which negates nothing: "can't you".
        opposites: pairs of phrases, yes and no first. A concept that reads both is negated by swapping them.
        particles: open a negation that a later word completes: French "ne".
        completions: are negators only after a particle: French "plus".
        rejections: turn down the subject before them: "unnecessary", "no good".
        withdrawals: undo a request or a choice: "forget it", "swap".
        inquiries: open a clause that only asks or tells about a request: "did you", "what if", "I already".
        contrasts: between two values of one kind, suggest that only one is meant: "but", "this time".
        preferences: come before the better of two values: "prefer", "rather".
        comparisons: single words that then come before the worse: "than".
        prepositions: do the same, but only after the direct object of a preference that is also a wish: "to".
        questions: negators that ask, and so negate nothing, when they open a sentence: "isn't".
        follows_verb: whether a negator may come after the verb or object that it negates.
    """

    negators: str
    exclusions: str = ""
    determiners: str = ""
    replacements: str = ""
    corrections: str = ""
    refusals: str = ""
    idioms: str = ""
    wishes: str = ""
    verbs: str = ""
    hedges: str = ""
    stops: str = ""
    adverbs: str = ""
    articles: str = ""
    alternatives: str = ""
    additions: str = ""
    inclusions: str = ""
    breaks: str = ""
    subjects: str = ""
    opposites: tuple[tuple[str, str], ...] = ()
    particles: str = ""
    completions: str = ""
    rejections: str = ""
    withdrawals: str = ""
    inquiries: str = ""
    contrasts: str = ""
    preferences: str = ""
    comparisons: str = ""
    prepositions: str = ""
    questions: str = ""
    follows_verb: bool = False


def negation_of(language: str) -> Negation | None:
    """None for a language that has no such module. Inquiries and preferences also get the wider roles they have."""
    own: Negation | None = language_part(language, "negation")
    return own and own._replace(
        withdrawals=f"{own.withdrawals},{own.inquiries}",
        breaks=f"{own.breaks},{own.inquiries}",
        contrasts=f"{own.contrasts},{own.preferences}",
    )
