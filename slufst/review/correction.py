"""Self-correction: in "$50, sorry, $60" the last stands."""

from collections.abc import Sequence

from slufst.review.draft import COMMA, Draft, Item
from slufst.review.phrasebook import CORRECTING, JOINING, NEGATING, Role
from slufst.review.scope import opens_noun

LOOK_BACK = 16  # items before a cue among which what it corrects is sought
LONGEST_RESTART = 4  # items between a cue and the new value: "sorry, I want to move $60"
_NO_NEW_WORD = Role.ARTICLES | Role.ADVERBS | Role.BREAKS | JOINING | NEGATING  # these replace no word of a pattern


def correct(draft: Draft) -> None:
    """Drop each concept that the speaker goes on to replace."""
    items, first = draft.items, 0
    while first < len(items):
        stop = first
        while stop < len(items) and items[stop].roles & CORRECTING:
            stop += 1
        if 0 < first < stop and not items[first - 1].roles & JOINING and _may_correct(draft, first, stop):
            if stop == len(items) or (items[stop].pause and _new_start(items, stop) is None):
                _correct_before_cue(draft, first, stop)
            elif not _correct_after_cue(draft, first, stop) and draft.reading.parse:
                _correct_wording(draft, first, stop)
        first = stop + 1


def _may_correct(draft: Draft, first: int, stop: int) -> bool:
    """A pattern may have the cue itself, as in `<date> sorry <date>`. Between two of one concept it still corrects."""
    cues, start = draft.items[first:stop], _new_start(draft.items, stop)
    if all(cue.is_unexplained for cue in cues):
        return True
    if start is None or not draft.reading.parse or any(draft.knowledge.is_learned(" ".join(own.words)) for own in cues):
        return False
    if (following := draft.items[start].concept) and following.mode == "-":  # the pattern reads the cue as a negator
        return False
    return not cues[0].concept and _name(draft.items[first - 1]) == _name(draft.items[start]) != ""


def _correct_after_cue(draft: Draft, first: int, stop: int) -> bool:
    """The items from `first` to `stop` are one cue, such as "no, sorry, I mean". Returns whether it replaced any."""
    items = draft.items
    earlier, start = _concepts_before(items, first), _new_start(items, stop)
    if not earlier or start is None:
        return False
    # Without a pause after it, "ham no onions" may be a negation, and "ham, no onions" is one.
    may_negate, is_adjacent = _may_negate(draft, stop), earlier[-1] is items[first - 1]
    if may_negate and (items[stop - 1].pause or not is_adjacent):
        return False
    pairs = _replaced(earlier, _phrase_at(items, start))
    if not pairs and not may_negate and is_adjacent and draft.restate(start, _last_phrase(earlier)):
        pairs = _replaced(earlier, _phrase_at(items, start))
    if not pairs:
        if is_adjacent and items[start].concept and not may_negate:
            draft.cap()
        return False
    if may_negate and pairs[0][0] is not earlier[-1]:
        return False
    rivals = [item for item in earlier if _name(item) == _name(pairs[0][0])]
    if may_negate or (len(rivals) > 1 and pairs[-1][0] is not earlier[-1]) or _is_fragment(*pairs[0]):
        pairs[0][1].doubt()
    _consume(items[first:stop])
    _replace(items, pairs)
    return True


def _correct_before_cue(draft: Draft, first: int, stop: int) -> None:
    """The cue may close the correction: "on Friday, Saturday I mean". With no comma, that may be a list."""
    items, cues = draft.items, draft.items[first:stop]
    places = range(first - 1, max(0, first - 1 - LONGEST_RESTART), -1)
    start = next((at for at in places if items[at].pause), first - 1)
    earlier = _concepts_before(items, start)
    if not earlier or earlier[-1] is not items[start - 1] or all(cue.roles & Role.REFUSALS for cue in cues):
        return
    pairs = _replaced(earlier, _phrase_at(items, start))
    has_comma = items[start].pause == COMMA
    may_open_next = cues[0].pause and stop < len(items) and items[stop].pause == COMMA  # "sorry, is that possible"
    if not pairs and has_comma and draft.restate(start, _last_phrase(earlier)):
        pairs = _replaced(earlier, _phrase_at(items, start))
    if not pairs:
        return
    old, new = pairs[0]
    is_list = sum(_name(item) == _name(old) for item in earlier) > 1
    if is_list or may_open_next or not has_comma or _is_fragment(old, new):
        new.doubt()
    _consume(cues)
    _replace(items, pairs)


def _correct_wording(draft: Draft, first: int, stop: int) -> None:
    """A word of the pattern may be corrected too: "turn on, no, off the light".

    The search has read one of the two words and skipped the other. If it skipped the new one, the intent is in doubt.
    """
    items, old, new = draft.items, draft.items[first - 1], draft.items[stop]
    following = items[stop + 1] if stop + 1 < len(items) else None
    if new.concept or new.roles & _NO_NEW_WORD or not draft.knowledge.vocabulary.issuperset(new.words):
        return
    is_restart = any(item.words == new.words for item in items[max(0, first - LONGEST_RESTART) : first])
    is_clear = is_restart or bool(following and following.roles & Role.ARTICLES)
    if not is_clear and any(cue.concept for cue in items[first:stop]):  # the answer "no"
        return
    if not is_clear and _may_negate(draft, stop):
        if _is_skipped_alone(items, first - 1, first - 2) and not (new.is_unexplained or items[first].pause):
            draft.cap()  # "turn on no off kitchen light" has the form of "pizza please no sliced ham"
    elif old.is_unexplained and not new.is_unexplained:
        _consume(items[first:stop])
    elif new.is_unexplained and (not new.is_slight or _is_skipped_alone(items, stop, stop + 1)):
        _consume(items[first:stop])
        draft.cap()


def _is_skipped_alone(items: Sequence[Item], index: int, neighbour: int) -> bool:
    """Whether the pattern skips the word at `index` and reads its neighbour, and that word asks for nothing."""
    is_bounded = not 0 <= neighbour < len(items) or not items[neighbour].is_unexplained
    return (
        items[index].is_unexplained and is_bounded and not items[index].roles & (Role.WISHES | Role.VERBS | Role.BREAKS)
    )


def _may_negate(draft: Draft, stop: int) -> bool:
    """Whether the cue that ends at `stop` ends with a "no" that may go with the next noun."""
    return bool(draft.items[stop - 1].roles & Role.DETERMINERS) and opens_noun(draft, stop)


def _concepts_before(items: Sequence[Item], stop: int) -> list[Item]:
    return [item for item in items[max(0, stop - LOOK_BACK) : stop] if item.concept and not item.is_unexplained]


def _consume(cues: Sequence[Item]) -> None:
    """A cue that has corrected something is no answer and no negator."""
    for cue in cues:
        cue.concept, cue.is_unexplained = None, False


def _is_fragment(old: Item, new: Item) -> bool:
    """Whether a code is followed by a shorter one, which may be only the part that was wrong."""
    before, after = (item.concept and item.concept.parsed for item in (old, new))
    return isinstance(before, str) and isinstance(after, str) and len(after) < len(before)


def _new_start(items: Sequence[Item], stop: int) -> int | None:
    """Where the new words begin, past a restart of the sentence. None if they add to the old or negate something."""
    for index in range(stop, min(len(items), stop + LONGEST_RESTART + 1)):
        item = items[index]
        if item.roles & (JOINING | NEGATING) or (item.pause > COMMA and index > stop):
            return None
        if item.concept or (item.is_unexplained and not item.roles):
            return index
    return None


def _phrase_at(items: Sequence[Item], start: int) -> list[Item]:
    """The concepts from `start` to the end of their clause."""
    found = []
    for item in items[start : start + LOOK_BACK]:
        if item is not items[start] and (item.pause or item.roles & (JOINING | NEGATING | CORRECTING | Role.BREAKS)):
            break
        found += [item] if item.concept else []
    return found


def _last_phrase(earlier: Sequence[Item]) -> list[Item]:
    """The last concept, and before it those that share its token, as an amount and its currency do."""
    return [item for item in reversed(earlier) if item.end > earlier[-1].start]


def _replaced(earlier: Sequence[Item], later: Sequence[Item]) -> list[tuple[Item, Item]]:
    """Pairs of an old and a new concept of one name. The new phrase's opening says where the speaker went back to."""
    pairs: list[tuple[Item, Item]] = []
    for previous, new in zip([None, *later], later):
        if not pairs and previous and previous.end < new.start:
            break
        alike = [old for old in earlier if _name(old) == _name(new)]
        if alike:
            pairs.append((alike[0] if pairs else alike[-1], new))
            earlier = earlier[earlier.index(pairs[-1][0]) + 1 :]
    return pairs


def _replace(items: Sequence[Item], pairs: Sequence[tuple[Item, Item]]) -> None:
    """A new value that would be all but alone in its group takes the old one's place: "two large pizzas, no, three"."""
    news = [new for _, new in pairs]
    for old, new in pairs:
        is_alone = new.group is None or all(item in news for item in items if item.group is new.group)
        if old.group is not None and old.group is not new.group and is_alone:
            old.concept, new.concept = new.concept, None
        else:
            old.concept = None


def _name(item: Item) -> str:
    return item.concept.name if item.concept else ""
