"""How German negates and corrects."""

from slufst.languages.negation import Negation

NEGATION = Negation(
    negators="nicht, nichts, nie, niemals, keinesfalls, auf keinen Fall, nirgends, nirgendwo",
    exclusions="ohne, außer, alles außer, ausgenommen, abgesehen von, weder, allergisch gegen, vergiss, weit weg von",
    determiners="kein, keine, keinen, keinem, keiner, keines, keinerlei",
    replacements="statt, anstatt, anstelle von, anstelle, lieber als",
    corrections="""
        Entschuldigung, Verzeihung, sorry, ich meine, ich meinte, oder besser, oder lieber, besser gesagt, doch lieber,
        Moment, warte, Korrektur, ach nein
    """,
    refusals="nein, nee, nö",
    idioms="""
        warum nicht, oder nicht, nicht wahr, nicht schlecht, nicht nur, nicht schlimm, macht nichts, kein Problem,
        keine Sorge, keine Ursache, ohne Zweifel, ohne Weiteres, nicht weit von, nicht weit vom
    """,
    wishes="""
        will, wollen, wollte, möchte, möchten, mag, mögen, brauche, brauchen, benötige, benötigen, hätte, hätten,
        nehme, nehmen, esse, essen, kann, können, habe, haben, bin, ist, sind, nötig, gesagt, bestellt
    """,
    hedges="sicher, weiß, wissen, Ahnung, entschieden, erinnere, erinnern",
    stops="funktioniert, funktionieren, finde, finden, gefunden, sehe, höre, verstehe, verstanden, vergessen, stört",
    adverbs="wirklich, überhaupt, gar, unbedingt, ganz, sehr, so, noch, auch, bitte, leider",
    articles="der, die, das, den, dem, des, ein, eine, einen, einem, einer, mein, meine, meinen, unser, unsere",
    alternatives="oder, noch",
    additions="und, sowie",
    inclusions="mit, extra",
    breaks="aber, sondern, jedoch, dafür, weil, denn, wenn, also, nur, dann, ich, wir, danke",
    subjects="du, ihr, man",
    opposites=(("ja", "nein"), ("mehr als", "weniger als"), ("über", "unter"), ("nach", "vor")),
    preferences="lieber, eher",
    comparisons="als",
    follows_verb=True,
)
