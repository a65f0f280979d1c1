"""How far a negator reaches: the words up to its first concept, that concept's phrase, and the list that it opens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from slufst.review.draft import COMMA, Draft, Item, is_capitalised
from slufst.review.phrasebook import JOINING, NEGATING, Role

LONGEST_LEAD = 10  # items between a negator and the concept that it negates
MOST_CONTENT = 3  # of those, how many may be neither function words nor known to let a negation pass
LONGEST_GAP = 4  # items between two of a list
_PARTICLE_REACH = 4  # items from a particle to its negator: "ne me le donnez pas"
# A word with no other roles than these may be the verb of a request: "don't cancel".
_MAY_BE_REQUEST = Role.VERBS | Role.HEDGES | Role.STOPS | Role.SUBJECTS | Role.WITHDRAWALS


@dataclass(slots=True)
class Lead:
    """What stands between a negator and the first concept in its clause.

    Attributes:
        head: the index of that concept, if there is one.
        ended_by: the hedge, stop or second negator that came before any.
        request: a verb that the model knows, and so takes for the request.
        unknown: the index of the first word that neither the model nor the language explains.
    """

    items: list[Item] = field(default_factory=list)
    head: int | None = None
    ended_by: Item | None = None
    request: Item | None = None
    unknown: int | None = None


def clause_after(items: Sequence[Item], start: int, most: int = 4 * LONGEST_LEAD) -> Iterator[int]:
    """The indexes from `start` to the end of the clause."""
    for index in range(start, min(len(items), start + most)):
        item = items[index]
        if item.pause or (item.roles & (Role.BREAKS | JOINING) and not item.concept):
            return
        yield index


def particle_before(draft: Draft, cue: int) -> int | None:
    """The index of the item that holds the "ne" of the negator at `cue`. In "n'annulez" that is a concept."""
    roles = draft.knowledge.book.roles
    for index in range(cue - 1, max(-1, cue - 1 - _PARTICLE_REACH), -1):
        item = draft.items[index]
        if draft.items[index + 1].pause or item.roles & NEGATING:
            break
        if roles.get(item.words[:1], Role.NONE) & Role.PARTICLES:
            return index
    return None


def lead_of(draft: Draft, cue: int) -> Lead:
    """Where negators follow their verb, the lead opens with that."""
    items, lead, before = draft.items, Lead(), range(0)
    is_verbal = bool(items[cue].roles & (Role.NEGATORS | Role.COMPLETIONS))
    if is_verbal and draft.knowledge.book.negation.follows_verb and cue and not items[cue].pause:
        particle = particle_before(draft, cue)
        if particle is not None or items[cue - 1].roles & (Role.WISHES | Role.VERBS | Role.HEDGES | Role.STOPS):
            before = range(cue - 1 if particle is None else particle, cue)
    is_noun = not is_verbal
    for index in (*before, *clause_after(items, cue + 1, LONGEST_LEAD)):
        item = items[index]
        if is_verbal and _ends_lead(draft, item):
            lead.ended_by = item
            break
        if item.concept and not item.is_slight:
            lead.head = index
            break
        lead.items.append(item)
        if sum(not each.roles for each in lead.items) > MOST_CONTENT:
            break
        if not item.roles & ~_MAY_BE_REQUEST:
            is_wished = item.roles & Role.VERBS and any(each.roles & Role.WISHES for each in lead.items)
            if not item.is_unexplained and not is_noun and not is_wished:
                lead.request = lead.request or item
            elif item.is_unexplained and not item.roles & Role.VERBS and lead.unknown is None:
                lead.unknown = index
        is_noun |= bool(item.roles & Role.ARTICLES) and index > cue + bool(before)
    return lead


def _ends_lead(draft: Draft, item: Item) -> bool:
    """A hedge that is a concept, such as "sure" for yes, is still a hedge."""
    if item.concept:
        is_answer = draft.knowledge.opposite(item.concept.name, item.concept.value) is not None
        return item.concept.mode == "-" or (is_answer and bool(item.roles & Role.HEDGES))
    return bool(item.roles & (Role.HEDGES | Role.STOPS | Role.EXCLUSIONS) and not item.roles & JOINING)


def opens_noun(draft: Draft, index: int) -> bool:
    """Whether the determiner "no" could go with what stands at `index`, as it cannot with "two", "the" or "Paris"."""
    item = draft.items[index] if index < len(draft.items) else None
    if item is None or item.pause or not item.words:
        return False
    book, token = draft.knowledge.book, draft.reading.words[item.start]
    if not item.concept:
        return not item.roles & ~(Role.ADVERBS | Role.VERBS) and not book[token].is_figure
    is_name = is_capitalised(token) or (item.concept.source == "lexicon" and is_capitalised(item.concept.value))
    is_answer = draft.knowledge.opposite(item.concept.name, item.concept.value) is not None
    opening = book.roles.get(item.words[:1], Role.NONE) & ~Role.ADVERBS
    return not (is_name or is_answer or opening or item.concept.parsed is not None)


def phrase_at(draft: Draft, head: int) -> list[int]:
    """The concepts that run on from `head` as one noun phrase: "two large pizzas"."""
    items, roles, found = draft.items, draft.knowledge.book.roles, [head]
    for index in clause_after(items, head + 1):
        last, concept = items[found[-1]].concept, items[index].concept
        if not last or not concept or any(own.name == concept.name for at in found if (own := items[at].concept)):
            break
        is_same_token = items[index].start < items[found[-1]].end
        opens_phrase = roles.get(items[index].words[:1], Role.NONE) & (Role.FUNCTION | Role.ARTICLES)
        if not is_same_token and (opens_phrase or draft.knowledge.can_negate(last.name)):
            break
        found.append(index)
    return found


def next_in_list(items: Sequence[Item], last: int) -> tuple[int, list[Item]] | None:
    """The next concept and the words before it, if those could join two items of a list."""
    for index in range(last + 1, min(len(items), last + 2 + LONGEST_GAP)):
        item = items[index]
        if item.pause > COMMA:
            return None
        if item.concept and not item.is_slight:
            return index, list(items[last + 1 : index])
        if item.roles & Role.BREAKS or not (item.is_slight or item.roles & JOINING):
            return None
    return None
