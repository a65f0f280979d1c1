"""How Dutch negates and corrects."""

from slufst.languages.negation import Negation

NEGATION = Negation(
    negators="niet, niets, niks, nooit, nergens, in geen geval",
    exclusions="zonder, behalve, alles behalve, uitgezonderd, noch, allergisch voor, vergeet, ver van",
    determiners="geen, geen enkel, geen enkele",
    replacements="in plaats van, liever dan",
    corrections="sorry, pardon, ik bedoel, ik bedoelde, of liever, of eigenlijk, toch liever, wacht, herstel, oeps",
    refusals="nee, neen",
    idioms="""
        waarom niet, of niet, niet waar, niet slecht, niet alleen, niet erg, maakt niet uit, geeft niet, geen probleem,
        geen zorgen, geen dank, zonder twijfel, niet ver van, vergeet niet
    """,
    wishes="""
        wil, wilt, willen, wilde, hoef, hoeft, hoeven, nodig, hou, houd, lust, neem, nemen, eet, kan, kunnen, heb,
        hebben, ben, is, zijn, gezegd, besteld
    """,
    hedges="zeker, weet, weten, idee, besloten, herinner",
    stops="werkt, werken, vind, vinden, gevonden, zie, hoor, begrijp, snap, vergeten, stoort",
    adverbs="echt, helemaal, absoluut, zo, nog, ook, liever, per se, helaas",
    articles="de, het, een, mijn, onze, ons, deze, dit, die, dat",
    alternatives="of, noch",
    additions="en",
    inclusions="met, extra",
    breaks="maar, echter, wel, want, omdat, als, dus, alleen, daarna, ik, we, wij, bedankt",
    subjects="je, jij, u",
    opposites=(("ja", "nee"), ("meer dan", "minder dan"), ("boven", "onder"), ("na", "voor")),
    preferences="liever",
    comparisons="dan",
    follows_verb=True,
)
