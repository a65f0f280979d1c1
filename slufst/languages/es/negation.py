"""How Spanish negates and corrects."""

from slufst.languages.negation import Negation

NEGATION = Negation(
    negators="no, nunca, jamás, tampoco, de ninguna manera, ni hablar",
    exclusions="""
        sin, ni, excepto, salvo, todo menos, nada de, aparte de, fuera de, lejos de, lejos del, evitar, evita,
        alérgico a, alérgica a, olvida, odio
    """,
    determiners="ningún, ninguna, ninguno",
    replacements="en vez de, en vez del, en lugar de, en lugar del",
    corrections="""
        perdón, perdona, perdone, disculpa, disculpe, digo, quiero decir, quería decir, mejor dicho, o mejor, más bien,
        en realidad, espera, me equivoqué, me he equivocado
    """,
    refusals="no",
    idioms="""
        por qué no, cómo no, o no, no solo, no sólo, no hay problema, ningún problema, sin problema, sin duda,
        sin falta, sin embargo, no pasa nada, no importa, no está mal, no lejos de, no muy lejos de
    """,
    wishes="""
        quiero, quiere, queremos, quería, quisiera, deseo, necesito, necesitamos, hace falta, gusta, gustan, apetece,
        interesa, puedo, podemos, voy, vamos, tengo, tenemos, pongas, ponga, como, es, sea, dije, pedí,
        prefiero, preferimos, preferiría
    """,
    hedges="sé, sabemos, seguro, segura, decidido, recuerdo, me acuerdo, idea",
    stops="funciona, funcionan, encuentro, encontramos, veo, oigo, entiendo, olvides, olvide, preocupes, molesta",
    adverbs="realmente, para nada, en absoluto, muy, demasiado, todavía, aún, ya, necesariamente",
    articles="el, la, los, las, un, una, unos, unas, mi, mis, nuestro, nuestra, este, esta, ese, esa",
    alternatives="o, u, ni",
    additions="y, e",
    inclusions="con, extra",
    breaks="pero, sino, aunque, en cambio, porque, si, cuando, entonces, solo, sólo, solamente, luego, yo, gracias",
    preferences="prefiero, preferimos, preferiría, mejor",
    comparisons="que",
    prepositions="a, al",
    opposites=(("sí", "no"), ("más de", "menos de"), ("después de", "antes de")),
)
