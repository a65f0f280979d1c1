"""The small words of English."""

from slufst.languages.word_classes import RangeWords, WordClasses, word_set

WORDS = WordClasses(
    hesitations=word_set("uh uhh uhhh uhm um umm ummm er erm errm ehm euh hm hmm hmmm mmm"),
    negators=word_set("""
        no not never nor neither without cannot don't dont can't won't isn't aren't wasn't doesn't didn't haven't
        wouldn't couldn't
    """),
    function_words=word_set("""
        a an the some any this that these those my your our his her its their
        about at by for from in into of on onto to with and so then also too as
        i me you we us he him she it they them there i'm i'd i'll i've we're we'd we'll we've you're it's that's let's
        am is are was were be been do does did have has had can could will would shall should might
        please kindly thanks thank hi hello hey ok okay well oh just like really actually
    """),
    ranges=RangeWords(
        between=r"\bbetween$",
        until=r"\b(to|until|till?|through|thru)( the| that)?$",
        leaving=r"\b(leav(e|ing)|depart\w*|check\w* ?out|return\w*|back)\b",
        moving=r"\b(chang|mov|reschedul|postpon|switch|shift|instead|modifi)",
        choice=r"\bor\b",
        new_dates=r"\bto( from)?$",
    ),
)
