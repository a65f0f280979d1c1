"""How English negates and corrects."""

from slufst.languages.negation import Negation

NEGATION = Negation(
    negators="""
        not, never, cannot, no longer, don't, doesn't, didn't, won't, wouldn't, can't, couldn't, shouldn't, mustn't,
        needn't, shan't, isn't, aren't, wasn't, weren't, haven't, hasn't, hadn't, ain't, dont, doesnt, didnt, wont,
        wouldnt, cant, couldnt, shouldnt, isnt, arent, wasnt, werent, havent, hasnt, no need, no way, no wish,
        no intention, nothing, nowhere, none of, refuse to
    """,
    exclusions="""
        without, except, excluding, apart from, other than, anything but, anywhere but, everything but, any day but,
        any time but, all but, neither, nor, hold the, skip the, leave off, leave out, take off the, take out the,
        omit, avoid, avoiding, allergic to, away from, far from, forget about, forget the, never mind the, hate,
        dislike, remove, scrap, ditch, get rid of, exclude, forgo
    """,
    determiners="no",
    replacements="instead of, rather than, in place of, as opposed to",
    corrections="""
        sorry, i mean, i meant, actually, rather, or rather, wait, make that, make it, scratch that, strike that,
        correction, oops, whoops, pardon, excuse me, my mistake, my bad, on second thought, on second thoughts,
        change that to, better make it, better make that, let's say, hang on
    """,
    refusals="no, nope, nah",
    idioms="""
        why not, or not, if not, not only, not just, not to mention, not bad, not a problem, no problem, no problems,
        no worries, no doubt, no matter, no rush, no hurry, never mind, nothing but, nothing else, without fail,
        without a doubt, without delay, can't wait, not far from, not too far from, how far from, as well,
        have you got, did you have
    """,
    wishes="""
        want, wants, wanted, wanting, wanna, need, needs, needed, needing, like, likes, liked, require, requires,
        required, requiring, wish, fancy, care for, care about, feel like, interested, keen, bother, have, having,
        stand, ask, asked, asking, say, said, told, mean, meant, requested, intend, planning, going, gonna, looking,
        trying, be, make it, afford, necessary, possible, an option, suitable, convenient, good, suit, work for me,
        work for us, think, believe, suppose, think i, think we, think i'll, think we'll, think i'd, think it's,
        think that's, believe i, believe that's, prefer, prefers
    """,
    verbs="""
        take, taking, get, getting, use, using, eat, drink, bring, bringing, include, included, add, put, give, tell,
        order, ordered, request, plan, go, stay, staying, come, coming, spend, pay, arrive, arriving, leave, leaving
    """,
    hedges="sure, certain, know, decided, remember, recall, idea, clue",
    stops="""
        work, works, working, function, find, see, hear, understand, catch, receive, received, arrived, recognise,
        recognize, access, connect, connecting, reach, mind, forget, forget the, forget about, worry, matter
    """,
    adverbs="""
        really, actually, even, ever, quite, very, too, so, at all, yet, any more, anymore, entirely, exactly,
        necessarily, particularly, extra, more, additional, much, all that, totally, completely, anything, anywhere
    """,
    articles="a, an, the, any, some, my, our, your, this, that, these, those",
    alternatives="or, nor",
    additions="and, plus",
    inclusions="with, add, extra, include, including",
    breaks="""
        but, however, though, although, because, since, unless, until, while, if, when, just, only, instead, then,
        i, we, he, she, they, i'm, i'd, i'll, i've, we're, we'd, we'll, we've, it's, that's, let's, can you, could you,
        so i, so we, so please, thanks, thank you, but also, but i also, but we also
    """,
    subjects="you, i, we, there, it, they",
    rejections="""
        unnecessary, unwanted, unsuitable, useless, pointless, impossible, no good, no use, is out, are out,
        out of the question, too much, too many, too expensive, too dear, too pricey, too high, too far, too late,
        too early, too soon, can go, is wrong, was wrong, a mistake
    """,
    withdrawals="""
        forget it, forget that, never mind, nevermind, cancel, call off, drop the, undo, stop,
        abort, reverse, hold off, changed my mind, changed our minds, ignore, disregard, swap, replace, exchange,
        dropped out, fell through, just kidding
    """,
    inquiries="""
        did i, did we, did you, did he, did she, did they, did someone, did anyone, have you, has anyone, has someone,
        should i, should we, who can, when will you, what if, what happens if, what would happen if, what happens when,
        i already, we already, i've already, we've already, i have already, we have already, i might, we might
    """,
    contrasts="but, well, than, this time, however, in fact, so now, and now, it's now, or maybe, or perhaps",
    preferences="prefer, prefers, rather, sooner",
    comparisons="than, over",
    prepositions="to",
    questions="isn't, aren't, wasn't, weren't, hasn't, isnt, arent, wasnt, werent, hasnt",
    opposites=(("yes", "no"), ("more than", "less than"), ("above", "below"), ("over", "under"), ("after", "before")),
)
