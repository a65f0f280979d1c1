"""The small words of Dutch."""

from slufst.languages.word_classes import WordClasses, word_set

WORDS = WordClasses(
    hesitations=word_set("eh ehm euh uh uhm hm hmm mmm"),
    negators=word_set("niet niets niks nee nooit geen zonder behalve"),
    function_words=word_set("""
        de het t een n deze dit die dat mijn m onze ons jouw uw zijn haar hun
        in op bij van naar voor met te en dus dan ook er
        ik me mij je jij jou u hij ze zij we wij jullie zich
        ben bent is heb hebt heeft hebben kan kun kunt kunnen zou zouden zal
        alsjeblieft alstublieft graag bedankt dank hallo hoi even eens maar toch nou gewoon
    """),
)
