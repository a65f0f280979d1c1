"""Words that take back or turn down something said, with no negator: "forget it", "is too much", "but this time"."""

from collections.abc import Iterable, Sequence

from slufst.result import Concept
from slufst.review.draft import COMMA, Draft, Item
from slufst.review.phrasebook import JOINING, Role

REACH = 8  # items on either side of a cue that it may bear on
_SUBJECT_REACH = 4  # items from a subject to its rejection: "the pool would be a bit too much"


def withdraw(draft: Draft) -> None:
    """Negate what is plainly rejected, and doubt what may have been taken back."""
    inquiries = draft.knowledge.phrases(draft.knowledge.book.negation.inquiries)
    for index, item in enumerate(draft.items):
        if item.is_unexplained and item.roles & Role.REJECTIONS:
            _reject(draft, index)
        elif item.concept:
            continue
        elif item.is_unexplained and item.words in inquiries:
            _inquire(draft, index)
        elif item.is_unexplained and item.roles & Role.WITHDRAWALS:
            _take_back(draft, index)
        elif item.roles & Role.CONTRASTS and (item.is_unexplained or (draft.reading.parse and not draft.is_exact)):
            _doubt_rivals(draft, index)


def _reject(draft: Draft, index: int) -> None:
    """The subject is refused. A sum that is too much is a limit of some kind, so it is only doubted."""
    items = draft.items
    for place in range(index - 1, max(-1, index - 1 - _SUBJECT_REACH), -1):
        subject = items[place]
        if items[place + 1].pause > COMMA or not (subject.concept or subject.is_slight or not subject.is_unexplained):
            break
        if subject.concept:
            is_shared = place > 0 and items[place - 1].end > subject.start
            if is_shared or isinstance(subject.concept.parsed, int | float) or _is_answer(draft, subject.concept):
                break
            subject.concept, items[index].is_unexplained = subject.concept._replace(mode="-"), False
            items[index].concept = None  # the "no" of "no good" was no answer
            if place > 1 and items[place - 1].roles & JOINING:  # "ham and egg are unnecessary"
                _doubt_all(draft, items[max(0, place - REACH) : place])
            return
    if before := [item for item in items[max(0, index - REACH) : index] if item.concept]:
        _doubt_all(draft, [item for item in before if not (item.concept and _is_answer(draft, item.concept))])


def _take_back(draft: Draft, index: int) -> None:
    """What closes the turn takes back the request before it."""
    items = draft.items
    _doubt_all(draft, items[max(0, index - REACH) : index + REACH])
    if index and index == len(items) - 1 and draft.reading.parse and any(item.pause for item in items[-3:]):
        draft.refused = " ".join(items[index].words)


def _inquire(draft: Draft, index: int) -> None:
    """Asking "did you lock the door" is no request to lock it. "Have you a room" is a request, as no verb follows."""
    items = draft.items
    stop = next((at for at in range(index + 1, len(items)) if items[at].pause), len(items))
    asked = items[index + 1 : min(stop, index + REACH)]
    verb = next((item for item in asked if not item.is_slight or item.roles & Role.ARTICLES), None)
    if verb is None:  # "lock the door, did you?"
        _doubt_all(draft, items[max(0, index - REACH) : index + REACH])
        return
    if verb.roles & Role.ARTICLES or (verb.concept and verb.concept.parsed is not None):
        return
    if draft.reading.parse and not verb.is_unexplained:
        start = max((at for at in range(index + 1) if items[at].pause), default=0)
        if not all(map(_asks_nothing, items[start:index])):
            return  # the pattern is itself a question: "what time should I arrive"
        if all(map(_asks_nothing, items[:start])) and not _is_request(items[stop : stop + REACH], asked):
            draft.refused = " ".join(items[index].words)
    is_aside = all(map(_asks_nothing, asked)) and any(item.concept for item in items)  # "a pizza, should I pay now"
    if not is_aside:
        _doubt_all(draft, (items[index], *asked))


def _asks_nothing(item: Item) -> bool:
    return item.is_unexplained or item.is_slight


def _is_request(later: Sequence[Item], asked: Sequence[Item]) -> bool:
    """Whether what follows an inquiry is a request of its own: "I already booked Leeds, I'd like breakfast"."""
    is_apart = any(item.roles & Role.WISHES for item in later) or not any(item.concept for item in asked)
    return is_apart and any(item.concept for item in later)


def _doubt_rivals(draft: Draft, index: int) -> None:
    """Of two values of one kind on either side of a contrast, one may be no longer meant."""
    items = draft.items
    before = [item for item in items[max(0, index - REACH) : index] if item.concept][-2:]
    after: list[Item] = []
    for item in items[index + 1 : index + REACH]:
        if item.roles & JOINING or item.words in draft.knowledge.book.inclusions or len(after) == 2:
            break
        after += [item] if item.concept else []
    if before and before[-1] is items[index - 1] and not any(item.concept for item in items[index : index + REACH]):
        is_unread = any(item.is_unexplained for item in items[index + 1 : index + REACH])
        if is_unread and before[-1].concept and before[-1].concept.mode == "-":  # "not this Friday but the next"
            draft.cap()
    for old in before:
        for new in after:
            if old.is_rival_of(new):
                _doubt_all(draft, (old, new))


def _is_answer(draft: Draft, concept: Concept) -> bool:
    return draft.knowledge.refusal is not None and draft.knowledge.refusal.name == concept.name


def _doubt_all(draft: Draft, items: Iterable[Item]) -> None:
    for item in items:
        item.doubt()
        draft.cap()
