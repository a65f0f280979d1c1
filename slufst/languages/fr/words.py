"""The small words of French."""

from slufst.languages.word_classes import RangeWords, WordClasses, word_set

WORDS = WordClasses(
    hesitations=word_set("euh euhh euhm heu heum hum uh um ehm hm hmm hmmm mmm"),
    elisions={word: word[:-1] + "'" for word in ("de", "le", "la", "je", "me", "te", "se", "ne", "que")},
    negators=word_set("non pas jamais sans"),
    function_words=word_set("""
        le la les l' un une des du de d' ce cet cette ces c' ca mon ma mes ton ta tes son sa ses notre nos votre vos
        a au aux en dans sur par pour avec chez et donc alors puis aussi que qu' qui y ne n'
        je j' me m' moi tu te t' toi il elle on nous vous ils elles se s' lui leur leurs
        suis es est sommes etes sont ai as avons avez ont peux peut pouvez pourrais pourriez vais va
        plait svp stp merci bonjour bonsoir salut bon ben bah voila juste bien
    """),
    ranges=RangeWords(
        between=r"\bentre$",
        until=r"\b(a|au)$",
        leaving=r"\b(depart\w*|check\w* ?out|(re)?par(s|t|tons|tir)|retour)\b",
        moving=r"\b(chang|deplac|decal|avanc|reporte|modifi)",
        choice=r"\bou\b",
        new_dates=r"\bpour( du)?$",
    ),
)
