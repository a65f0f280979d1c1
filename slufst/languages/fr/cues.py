"""The French words that bear on a number, date or time beside them."""

from slufst.languages.value_cues import FIGURE, ValueCues, any_word_of

_SPELLED, _ORDINAL, _MONTH, _WEEKDAY = (any_word_of(kind, "fr") for kind in ("number", "ordinal", "month", "weekday"))
_NUMBER = f"(?:{_SPELLED}|{FIGURE})"
_SCALE = "(?:cent|mille|millier|million|milliard|billion|douzaine|dizaine|centaine|k|md)s?"
_PARTS = "(?:quarts?(?! d' heure)|tiers|[a-z]+iemes)"
_FRACTION = f"et (?:demie?|quart)|(?:et {_NUMBER} )?{_PARTS}"
_UNIT = "(?:jours?|semaines?|mois|ans?)"
_OPENS_NUMBER = f"(?<!au )(?<!du )moins|{_NUMBER} virgule|(?:demi|quarts?|tiers)(?: de)?|{_SCALE}(?: et)?"
_OPENS_NUMBER += f"|quelques|plusieurs|{_NUMBER}(?= {_SCALE}$)"
_ENDS_NUMBER = f"{_SCALE}|{_FRACTION}|virgule {_NUMBER}|(?:et )?[a-z]+ieme"
_CURRENCY = "(?:d' |de )?(?:(?:dollar|euro|centime|franc|yen|balle)s?|usd|eur|gbp|cad|chf)"
_PREPOSITIONS = "de|d'|du|au|a|des|depuis|avant|apres|entre|et|ou|pour|vers|est|non|oui|plutot|pardon|pas|dis|disons"
_PARTICIPLES = r"\w{2,}ée?s?|fait|pris|mis|reçu|eu|perdu|vu|dû|écrit|dit|fini|ouvert"
_DIGIT = "(?:une?|deux|trois|quatre|cinq|six|sept|huit|neuf)"
# The second of two numbers may hold the scale of both: "deux ou trois cents".
_SHARES_SCALE = (
    rf"\|{_DIGIT}(?: {_CURRENCY})?\|(?:ou|a|et) (?:{_NUMBER} )+{_SCALE}\b"
    rf"|\|(?:(?!{_SCALE}\b){_NUMBER} ?)+(?:{_CURRENCY})?\|(?:ou|a|et) (?!{_DIGIT} )(?:{_NUMBER} )+(?!cent){_SCALE}\b"
)
_BELOW = "(?:sous|(?:en|au) dessous de)"
_UNCLEAR_NUMBER = rf"{_SHARES_SCALE}|\|(?:degres? )?{_BELOW}(?: zero)?$|\b{_BELOW}\|zero\|"
_COUNTED = f"(?:{_UNIT}|minutes?|heures?|fois|nuits?|personnes?|pour cent)"

CUES = ValueCues(
    before={
        **dict.fromkeys(("cardinal", "decimal", "money", "duration"), _OPENS_NUMBER),
        "ordinal": f"{_SPELLED}(?<!un)(?<!une)(?: et)?",
        "date": f"{_UNIT} (?:avant|apres)(?: le)?|(?:veille|lendemain|semaine) d[eu']"
        f"|chaque|tous les|avant(?= dernier$)|dernier|{_ORDINAL}",
        "period": f"(?:moitie|quinzaine|reste|partie|@period|{_UNIT}) d[eu']"
        f"|{_UNIT} (?:avant|apres)|{_NUMBER}(?<!un)(?<!une)",
        "time": "(?:minutes?|heures?) (?:avant|apres)",
    },
    after={
        **dict.fromkeys(("cardinal", "decimal", "digits"), _ENDS_NUMBER),
        "money": f"{_ENDS_NUMBER}|{_CURRENCY}|cfa|cfp|belges?|francais|neo|egyptiennes?|turques?|libanaises?",
        "duration": _FRACTION,
        "date": f"prochaine?|derniere?|suivant|d' apres|en (?:huit|quinze)|(?:de |d' )?{_MONTH}|{FIGURE}$"
        f"|et demie?|et {_NUMBER} {_UNIT}|ouvres?|ouvrables?|de l' an(?:nee)?",
        "period": f"prochaine?|derniere?|{FIGURE}$|d[eu'] (?:@period|mois|l' annee)",
        "time": f"(?:/|sur) {_NUMBER}|plus t(?:ard|ot)|moins {_NUMBER}|et {_NUMBER} (?:quarts?|minutes?)",
    },
    units={
        "cardinal": _CURRENCY,
        "decimal": _CURRENCY,
        "time": "gmt|utc|tu$|ces?t$|heure (?:de |d' |du |francaise|americaine|anglaise)(?!depart|arrivee)[a-z]*",
    },
    false={
        "time": r"apres\|midi.*|(?:pendant|durant|en|les)\|.* heures?\|.*"
        r"|(?!a\||vers\|)[^|]*\|.* heures?\|d[e']",
        "duration": r"(?:bonne|belle)\|.*|vers\|[^|]* (?:heures?|h)\b.*",
        "cardinal": r"(?:tout|de|a|comme|flambant)\|neuf\||merci\|mille\|fois|.*\|mille\|mercis?",
        "ordinal": r"une\|seconde\|",
    },
    unclear={
        **dict.fromkeys(("cardinal", "decimal"), _UNCLEAR_NUMBER),
        "money": rf"{_SHARES_SCALE}|{_CURRENCY}(?: {_NUMBER})+\|{_COUNTED}\b"
        r"|\b(?:achete|emprunte|command|rend|lu\b|lire|pes)\w*\|.* livres?\|",
        "phone": rf"\|{_COUNTED}\b|\|{_CURRENCY}\b|{_NUMBER} (?:puis|et|ensuite)\||\|[^/|]*/[^/|]*/[^/|]*\|",
        "date": rf"\bexpir.*\|[^/]*/[^/]*\||\|(?:d' avant|de chaque|de cette semaine la)\b|\bun\|{_WEEKDAY}\|"
        rf"|{_WEEKDAY}\|en {_MONTH}|{_WEEKDAY} (?:suivant|precedent)\|",
        "time": r"\b(?:fait|attend\w*|dur\w+)\|.* (?:heures?|h)\b|\|vingt quatre (?:heures|h) (?:/ )?vingt quatre\|",
        "duration": r"(?<!y )\ba\|[^|]* (?:heures?|h)\b[^|]*\|(?!d)|\b(?:ai|age de|agee de|il a|elle a)\|.* ans\|(?!d)"
        r"|\|une (?:minute|seconde)\|(?:s' il|svp|je )",
    },
    false_sign="au|du|le|en|ou",
    bare={
        "date": f"(?:{_SPELLED} (?:et )?)*(?:{_SPELLED}|premier)",
        "period": f"(?:{_SPELLED} ?)+",
        "decimal": f"{_ORDINAL}|demie?|tiers|quart",
        "duration": "seconde",
    },
    introducers={"date": f"en|le|jusqu'|{_PREPOSITIONS}|annee", "period": f"en|pendant|sur|annee|{_PREPOSITIONS}"},
    weak_introducers="",
    answers="",
    at="a",
    followers="ou|mais|si|s'|pas|non|jusqu'|vers|matin|soir|apres|avant|plutot|pardon|inclus|prochain|convient|serait",
    parts_of_day={
        "am": "matin|matinee|petit dej(?:euner)?",
        "midday": "(?<!petit )dejeuner|(?<!apres )midi",
        "pm": "apres midi|aprem",
        "evening": "soir|(?<!bonne )soiree|diner|souper",
        "tonight": "cette nuit|dans la nuit",
    },
    past=(
        rf"(?:ai|as|a|avons|avez|ont)(?:-\w+)?(?: pas| bien| déjà| été)* (?:{_PARTICIPLES})"
        r"|(?:suis|es|est|sommes|êtes|sont)(?: pas| bien)? (?:arrivé|venu|parti|allé|passé|resté|rentré|tombé)e?s?"
        r"|née?s?|étais|était|étions|étaient|avais|avait|depuis"
    ),
    participle="(?!)",
    not_past=(
        r"(?:(?:ai|as|a|avons|avez|ont|avais|avait) )?(?:réserv|prév|programm|demand|décid|pens|promis)\w*"
        r"|\w{2,}r(?:ai|ais|ait|a|ons|ez|ont|ions|iez)|veux|vais|va|allons|peux|pouvez|dois|faut|si"
    ),
    birth=r"\b(?:née?s?|naissance)\b",
    clause_break=rf"[.;!?]\s|\b(?:mais|donc|puis)\b|(?:,|\bet) (?!$|[0-9]|(?:le|{_WEEKDAY})\b)",
    forward="pour|jusqu'|ici",
)
