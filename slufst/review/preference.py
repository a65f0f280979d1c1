"""Preferences: "I prefer ham to egg" and "I'd rather have ham than egg" both mean "ham instead of egg"."""

from collections.abc import Sequence

from slufst.review.draft import Draft, Item
from slufst.review.phrasebook import NEGATING, Role
from slufst.review.scope import clause_after, phrase_at


def mark_comparisons(draft: Draft) -> None:
    """Make a replacement cue of each word that compares two values after "prefer" or "rather"."""
    knowledge, items = draft.knowledge, draft.items
    preferences = knowledge.phrases(knowledge.book.negation.preferences)
    for index in reversed(range(len(items))):
        if items[index].words in preferences and not knowledge.is_learned(" ".join(items[index].words)):
            _compare(draft, index)


def _compare(draft: Draft, cue: int) -> None:
    items, knowledge = draft.items, draft.knowledge
    clear, weak = map(knowledge.phrases, (knowledge.book.negation.comparisons, knowledge.book.negation.prepositions))
    for index in clause_after(items, cue + 1):
        link, preferred = items[index].words[:1], items[cue + 1 : index]
        if items[index].roles & NEGATING:
            return
        if not (link in clear or (link in weak and _is_object(draft, items[cue], preferred))):
            continue
        if not (rivals := _rivals(draft, preferred, index)):
            continue
        # "I prefer Friday to Sunday" may be a range, and "I don't prefer ham to egg" refuses neither.
        may_be_range = link not in clear and any(each.concept and each.concept.parsed is not None for each in rivals)
        if may_be_range or (cue and items[cue - 1].roles & Role.NEGATORS):
            for each in rivals:
                each.doubt()
            return
        if items[index].concept:  # its phrase holds the preposition: "à Paris"
            items.insert(index, Item(items[index].start, items[index].start, link, Role.NONE, 0, True))
        items[index].roles, items[index].is_unexplained, items[cue].is_unexplained = Role.REPLACEMENTS, True, False
        return


def _is_object(draft: Draft, cue: Item, following: Sequence[Item]) -> bool:
    """Whether a concept is the direct object of the verb `cue`. In "prefer to go from Leeds to Hull" it is not."""
    for item in following if cue.roles & Role.WISHES else ():
        opening = draft.knowledge.book.roles.get(item.words[:1], Role.NONE)
        if not opening & (Role.ARTICLES | Role.ADVERBS):
            return item.concept is not None and not opening & Role.FUNCTION
    return False


def _rivals(draft: Draft, preferred: Sequence[Item], link: int) -> list[Item]:
    """The concepts of one kind that have different values on the two sides of the word at `link`."""
    items = draft.items
    for index in clause_after(items, link):
        item = items[index]
        if item.concept and not item.is_slight:
            pairs = ((old, items[at]) for old in preferred for at in phrase_at(draft, index))
            return [each for pair in pairs if pair[0].is_rival_of(pair[1]) for each in pair]
        if index > link and not (item.is_slight or item.roles & (Role.WISHES | Role.VERBS)):
            break
    return []
