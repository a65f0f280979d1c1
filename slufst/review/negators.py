"""Applies the negators that no pattern or corpus accounts for, and extends any negation over a list."""

from collections.abc import Sequence

from slufst.review.draft import COMMA, UNCLEAR, Draft, Item
from slufst.review.phrasebook import JOINING, NEGATING, Role
from slufst.review.preference import mark_comparisons
from slufst.review.scope import (
    LONGEST_LEAD,
    Lead,
    clause_after,
    lead_of,
    next_in_list,
    opens_noun,
    particle_before,
    phrase_at,
)

UNATTACHED = 0.6  # the most confidence of a reading with a negator that seems to negate no concept
_VERBAL = Role.NEGATORS | Role.COMPLETIONS


def negate(draft: Draft) -> None:
    """Negate what is in the scope of each negator."""
    mark_comparisons(draft)
    _end_stretched_lists(draft)
    already_negated = {item for item in draft.items if item.concept and item.concept.mode == "-"}
    for index, item in enumerate(draft.items):
        if _is_hidden_completion(draft, index):
            item.concept, item.roles, item.is_unexplained = None, Role.COMPLETIONS, True
        if item in already_negated:
            _continue_own_list(draft, index)
        elif _is_unfinished_answer(draft, index):
            _doubt_after(draft, index)
        elif item.is_unexplained and item.roles & NEGATING:
            if item.roles & Role.DETERMINERS:
                _determiner(draft, index)
            elif not item.roles & Role.COMPLETIONS or particle_before(draft, index) is not None:
                _negator(draft, index)


def _end_stretched_lists(draft: Draft) -> None:
    """A near miss may run a pattern's negated list over words that end it: "without ham but with olives"."""
    in_list = is_wanted = is_unclear = False
    gap: list[Item] = []
    for item in draft.items if draft.reading.parse and not draft.is_exact else ():
        if not item.concept:
            gap.append(item)
            continue
        is_negated = _is_negated_by_pattern(draft, item)
        if not (in_list and is_negated) or any(
            each.roles & NEGATING or not (each.is_unexplained or each.roles & JOINING) for each in gap
        ):
            is_wanted = is_unclear = False
        else:
            is_wanted |= any(each.words in draft.knowledge.book.inclusions for each in gap)
            is_unclear |= any(each.roles & Role.BREAKS for each in gap)
        if is_wanted:
            item.concept = item.concept._replace(mode="+")
        elif is_unclear:
            item.doubt()
        in_list, gap = is_negated, []


def _is_hidden_completion(draft: Draft, index: int) -> bool:
    """In "je ne veux plus de parking", "plus de" compares nothing: no number follows."""
    item, rest = draft.items[index], draft.items[index + 1 : index + 2]
    if not item.concept or item.concept.mode == "-" or not rest or not rest[0].concept:
        return False
    completes = draft.knowledge.book.roles.get(item.words[:1], Role.NONE) & Role.COMPLETIONS
    return bool(completes) and rest[0].concept.parsed is None and particle_before(draft, index) is not None


def _continue_own_list(draft: Draft, index: int) -> None:
    """A concept that holds its own negator may open a list. A pattern that negates has said where the list ends."""
    item, book = draft.items[index], draft.knowledge.book
    cue = book.negator_in(item.words)
    if cue and not draft.knowledge.is_learned(" ".join(cue)):
        is_bare = len(item.words) <= len(cue) + 2
        _negate_list(draft, [index], book.roles[cue], item.words, is_bare)


def _determiner(draft: Draft, index: int) -> None:
    """English "no" is an answer too, and only punctuation tells "No, ham" from "No ham"."""
    cue = draft.items[index]
    is_answer_too = bool(cue.roles & Role.REFUSALS)
    if is_answer_too and not opens_noun(draft, index + 1):
        return
    if is_answer_too and not index and not draft.is_punctuated and (head := lead_of(draft, index).head) is not None:
        draft.items[head].doubt()
        if cue.concept:
            return
    _negator(draft, index)


def _negator(draft: Draft, index: int) -> None:
    items, cue = draft.items, draft.items[index]
    if cue.roles & _VERBAL and _opens_question(draft, index):
        draft.cap(UNATTACHED)
        return
    lead = lead_of(draft, index)
    if lead.ended_by and _is_negated_by_pattern(draft, lead.ended_by):
        cue.is_unexplained = False
        return
    if lead.ended_by:
        _end_at(draft, index, lead.ended_by)
        return
    if lead.head is not None and any(_make_opposite(draft, items[at], lead) for at in phrase_at(draft, lead.head)[:2]):
        cue.is_unexplained = False
        return
    if lead.head is None and _negate_group(draft, index, lead):
        return
    if lead.request and not _is_said_again(draft, lead.request):
        _refuse(draft, index, lead.request)
        return
    _find_elliptical_head(draft, index, lead)
    if lead.head is None:
        _negate_subject(draft, index, lead)
    else:
        _negate_object(draft, index, lead.head, lead)


def _opens_question(draft: Draft, index: int) -> bool:
    """Whether a negator opens a question: "can't you", "isn't it", "vous n'auriez pas ... ?"."""
    items, particle = draft.items, particle_before(draft, index)
    if any(item.roles & Role.SUBJECTS and not item.pause for item in items[index + 1 : index + 2]):
        return True
    if particle is None:
        return bool(items[index].roles & Role.QUESTIONS and (not index or items[index].pause))
    is_early = particle <= 1 or any(item.pause for item in items[particle - 1 : particle + 1])
    end = items[max(clause_after(items, index + 1), default=index)].end
    return is_early and any(token.endswith("?") for token in draft.reading.words[end - 1 : end + 1])


def _is_negated_by_pattern(draft: Draft, item: Item) -> bool:
    return bool(item.concept and item.concept.mode == "-" and not draft.knowledge.book.negator_in(item.words))


def _end_at(draft: Draft, index: int, end: Item) -> None:
    """After "not sure" or "not without", what is wanted is unclear. "Doesn't work" doubts only a date or number."""
    items, end.is_unexplained = draft.items, False
    if end.roles & Role.STOPS:
        draft.cap(UNATTACHED)
        if index and (subject := items[index - 1].concept) and subject.parsed is not None:
            items[index - 1].doubt()
        return
    if end.roles & Role.HEDGES:
        end.concept = None
    elif end.concept:
        end.concept = end.concept._replace(mode="+")
    draft.cap()
    for item in items[max(0, index - LONGEST_LEAD) : index + 2 * LONGEST_LEAD]:
        item.doubt()


def _make_opposite(draft: Draft, head: Item, lead: Lead) -> bool:
    """The negation of a yes is a no, and that of "more than" is "less than"."""
    opposite = head.concept and draft.knowledge.opposite(head.concept.name, head.concept.value)
    if not head.concept or not opposite:
        return False
    head.concept = head.concept._replace(value=opposite.text, parsed=opposite.parsed)
    if lead.unknown is not None:
        head.doubt()
    _account_for(lead)
    return True


def _negate_group(draft: Draft, index: int, lead: Lead) -> bool:
    """In "I don't want a pizza", the noun may be no concept but the pattern's word for a group.

    A group spans only its concepts, so it is the one that holds the article, or else the only one with no words.
    """
    cue, concepts = draft.items[index], draft.reading.concepts
    has_object = not cue.roles & _VERBAL or any(item.roles & (Role.WISHES | Role.ARTICLES) for item in lead.items)
    if not has_object or lead.unknown is not None or all(item.roles or item.is_unexplained for item in lead.items):
        return False
    groups = [item.group for item in lead.items if item.group]
    groups = groups or [concept for concept in concepts if concept.children and concept.start is None]
    if len(groups) != 1 or any(item.group is groups[0] and item not in lead.items for item in draft.items):
        return False
    draft.unwanted += groups
    cue.concept, cue.is_unexplained = None, False
    _account_for(lead)
    if draft.reading.parse and len(concepts) == 1:
        draft.refused = " ".join(cue.words)
    return True


def _is_said_again(draft: Draft, verb: Item) -> bool:
    """In "don't send it today, send it tomorrow" the request stands."""
    return sum(item.words == verb.words for item in draft.items) > 1


def _refuse(draft: Draft, index: int, verb: Item) -> None:
    """The request is negated. Its concepts stay as they were said, though they may be what is not wanted."""
    pair = " ".join((*draft.items[index].words, *verb.words))
    if not draft.knowledge.is_learned(pair):
        draft.refused = pair
        _doubt_after(draft, index)


def _doubt_after(draft: Draft, index: int) -> None:
    """Doubt what follows the item at `index` in its clause, and in any list that runs on from that."""
    for item in draft.items[index + 1 : index + 2 * LONGEST_LEAD]:
        if item.pause > COMMA or (item.roles & Role.BREAKS and not item.concept):
            return
        item.doubt()


def _is_unfinished_answer(draft: Draft, index: int) -> bool:
    """Whether an answer's own negator may govern what follows it, as in "I'd rather not have ham"."""
    item, book, refusal = draft.items[index], draft.knowledge.book, draft.knowledge.refusal
    if not (item.concept and refusal and item.concept.name == refusal.name):
        return False
    has_negator = any(book.roles.get((word,), Role.NONE) & Role.NEGATORS for word in item.words[-2:])
    return has_negator and any(not draft.items[at].concept for at in clause_after(draft.items, index + 1, 1))


def _find_elliptical_head(draft: Draft, index: int, lead: Lead) -> None:
    """In "fifteen dollars, not fifty" and "three nights, not two", the second value is of the first one's kind."""
    place = lead.head if lead.unknown is None else lead.unknown
    earlier = [item for item in draft.items[max(0, index - 2) : index] if item.concept and item.concept.mode == "+"]
    if place is None or place < index or any(not item.is_slight for item in lead.items[: place - index - 1]):
        return
    concept = draft.items[place].concept
    is_named = any(concept and item.concept and item.concept.name == concept.name for item in earlier)
    if not is_named and draft.restate(place, earlier[::-1]):
        lead.head, lead.unknown = place, None


def _negate_subject(draft: Draft, index: int, lead: Lead) -> None:
    """With no concept after it, a negator may refuse the one before: "breakfast isn't needed"."""
    items, place = draft.items, index
    while place and not items[place].pause and not items[place].roles & Role.BREAKS and index - place < LONGEST_LEAD:
        place -= 1
        if items[place].concept and not items[place].is_slight:
            is_refusal = any(item.roles & (Role.WISHES | Role.VERBS) and not item.is_slight for item in lead.items)
            if is_refusal and lead.unknown is None and items[index].roles & _VERBAL:
                _set_negated(items[place])
                items[index].is_unexplained = False
                _account_for(lead)
                return
            items[place].doubt(UNCLEAR if items[index].roles & _VERBAL else UNATTACHED)
            break
    draft.cap(UNATTACHED)


def _negate_object(draft: Draft, index: int, head: int, lead: Lead) -> None:
    items, cue = draft.items, draft.items[index]
    governs_pattern = any(not item.is_unexplained and item.roles & (Role.WISHES | Role.VERBS) for item in lead.items)
    phrase = phrase_at(draft, head) if head > index else [head]
    for item in (cue, *lead.items):
        if item is cue or item.roles & Role.ARTICLES:  # "no" was no answer, and "a" counts nothing
            item.concept = None
    for place in phrase:
        _set_negated(items[place])
        if lead.unknown is not None:
            items[place].doubt()
        if cue.roles & Role.REPLACEMENTS and (concept := items[place].concept) and concept.parsed is not None:
            items[place].concept = None  # a number that is replaced says nothing more
    cue.is_unexplained = False
    _account_for(lead)
    opening = tuple(word for item in (*lead.items, items[head]) for word in item.words)
    last = _negate_list(draft, phrase, cue.roles, opening, all(item.is_slight for item in lead.items))
    if cue.roles & _VERBAL and head > index:
        names = {concept.name for place in phrase if (concept := items[place].concept)}
        for place in clause_after(items, last + 1):
            if (concept := items[place].concept) and concept.mode == "+" and concept.name not in names:
                items[place].doubt()
    if governs_pattern and draft.reading.parse and all(not own.concept or own.concept.mode == "-" for own in items):
        draft.refused = " ".join(cue.words)


def _negate_list(draft: Draft, phrase: list[int], cue: int, opening: Sequence[str], is_bare: bool) -> int:
    """Carry the negation of `phrase` over the list that it opens, and return the index of the last item negated.

    Commas make a list only if a conjunction follows: "not Tuesday, Wednesday" is a contrast. `opening` has the words
    that led to the first item, which may be said again. `is_bare` is whether no verb is among them.
    """
    items, last, pending = draft.items, phrase[-1], list[Item]()
    may_contrast = is_bare and bool(cue & _VERBAL)
    negated = last
    while found := next_in_list(items, last):
        place, gap = found
        joiner = next((item.roles & JOINING for item in gap if item.roles & JOINING), Role.NONE)
        others = [item for item in gap if not item.roles & (JOINING | Role.ARTICLES)]
        is_parallel = all(set(item.words) <= set(opening) and joiner for item in others)
        if not (is_parallel or joiner & Role.ALTERNATIVES) or not _is_alike(draft, phrase, items[place], joiner):
            break
        if joiner & Role.ADDITIONS and cue & Role.DETERMINERS and not pending:  # "no onions and cheese"
            if len(gap) == 1:
                items[place].doubt()
            break
        following = phrase_at(draft, place)
        pending += [items[each] for each in following]
        last = following[-1]
        if joiner:
            for item in pending:
                _set_negated(item)
                if may_contrast and len(pending) > len(following):
                    item.doubt()
            pending, negated = [], last
    for item in pending if not may_contrast or len(pending) > len(phrase) else ():
        if len(pending) > len(phrase):
            _set_negated(item)
        item.doubt()
    return negated


def _is_alike(draft: Draft, phrase: list[int], item: Item, joiner: int) -> bool:
    """Whether `item` could be in one list with `phrase`, as "two rooms" cannot with "a balcony"."""
    concepts = [concept for place in phrase if (concept := draft.items[place].concept)]
    if not concepts or not item.concept or item.concept.mode == "-":
        return False
    if any(concept.name == item.concept.name for concept in concepts):
        return bool(joiner & Role.ALTERNATIVES) or _share_group(draft.items[phrase[-1]], item)
    both = all(map(draft.knowledge.can_negate, (concepts[-1].name, item.concept.name)))
    if joiner & Role.ALTERNATIVES:
        return both or item.concept.parsed is None
    return both and _share_group(draft.items[phrase[-1]], item)


def _share_group(first: Item, second: Item) -> bool:
    """Whether two concepts are in one group, or each alone in its own. "And a ham pizza" opens another order."""
    return first.group is second.group or all(
        item.group and sum(child.start is not None for child in item.group.children) == 1 for item in (first, second)
    )


def _set_negated(item: Item) -> None:
    if item.concept:
        item.concept = item.concept._replace(mode="-")


def _account_for(lead: Lead) -> None:
    for item in lead.items:
        item.is_unexplained &= not item.roles
