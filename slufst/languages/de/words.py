"""The small words of German."""

from slufst.languages.word_classes import WordClasses, word_set

WORDS = WordClasses(
    hesitations=word_set("äh ähm ääh öh öhm ehm hm hmm mmm"),
    negators=word_set("nicht nichts nein nie niemals ohne ausser kein keine keinen keinem keiner keines keins"),
    function_words=word_set("""
        der die das den dem des ein eine einen einem einer eines dieser diese dieses diesen diesem
        mein meine meinen meinem meiner meines unser unsere unseren unserem unserer unseres dein deine ihre ihren
        in im ins am bei beim von vom zum zur für mit und also dann auch dass so
        ich mich mir du dich dir er sie es s wir uns ihr euch ihnen man sich
        bin bist ist sind habe hab hast hat haben hätte hätten kann kannst können könnte könntest könnten würde würdest
        bitte danke hallo mal doch denn eben halt einfach gern gerne na
    """),
)
