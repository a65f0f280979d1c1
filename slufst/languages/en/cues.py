"""The English words that bear on a number, date or time beside them."""

from slufst.languages.value_cues import FIGURE, ValueCues, any_word_of

_SPELLED, _ORDINAL, _MONTH, _WEEKDAY = (any_word_of(kind, "en") for kind in ("number", "ordinal", "month", "weekday"))
_NUMBER = f"(?:{_SPELLED}|{FIGURE})"
_SCALE = "(?:hundred|thousand|million|billion|trillion|dozen|doz|lakh|crore|grand|k|mil|mln|bn|bln|tn|tln)s?"
_PARTS = f"(?:halves|quarters|[a-z]+illionths|(?!seconds){_ORDINAL}s)"
_FRACTION = f"and (?:an? |one )?(?:half|quarter|third)|(?:and {_NUMBER} )?{_PARTS}"
_UNIT = "(?:day|week|fortnight|month|year)s?"
_OPENS_NUMBER = (
    f"minus|negative|{_NUMBER} point|(?:half|quarters?|thirds?)(?: of)?(?: an?)?|{_SCALE}(?: and)?|couple(?: of)?"
    f"|few|several|{_NUMBER}(?= {_SCALE}$)|{_NUMBER} and(?: a)?(?= (?:a|half|quarter)$)"
)
_ENDS_NUMBER = f"{_SCALE}|{_FRACTION}|point {_NUMBER}|(?:(?<=ty )|(?<=hundred )|(?<=thousand )){_ORDINAL}"
_CURRENCY = "(?:(?:dollar|buck|euro|pound|cent|franc|rupee|peso)s?|pence|quid|yen|yuan|usd|eur|gbp|cad|aud|chf)"
_ZONE = (
    "[ecmp][sd]?t|(?:gmt|utc)[+]?|zulu|bst|ces?t|ees?t|ist|jst|ae[sd]t|g m t|u t c|[ecmp] [sd] t|eastern|central"
    "|mountain|pacific|(?!(?:local|my|our|this|that|next|last|on|in|the|a|any|some|every|what|which) )"
    "[a-z]+(?: york)? time"
)
_PREPOSITIONS = "by|around|about|until|till?|from|to|through|thru|before|after|between|since|or|than|say|maybe|perhaps"
_ANSWERS = "it|it's|its|is|be|was|think|guess|said|meant|mean|prefer|try|do|no|yes|yeah|sorry|not|actually|probably"
_PARTICIPLES = (
    "[a-z]{2,}[a-df-z]ed|had|paid|made|sent|bought|sold|spent|lost|left|met|took|came|went|saw|broke|stole|withdrew"
    "|gave|rang|spoke|wrote|began|flew|fell|forgot|found|stolen|taken"
)
_PLANS = "book|reserv|schedul|plann|want|hop|wonder|think|expect|suppos|going|told|promis|need|look|ask|interest"
_DONE = f"(?!{_PLANS})(?:{_PARTICIPLES})"
_SUBJECT = "i|we|you|he|she|they|someone|somebody|got|i've|we've|(?<![a-z] )it"
_DIGIT = "(?:one|two|three|four|five|six|seven|eight|nine)"
_CLOCK_UNIT = "(?:sec|second|min|minute|hour)s?"
_NAMING = r"\b(?:name is|name's|named|called|mr|mrs|ms|miss|dr|(?:speak|speaking|talk|talking) (?:to|with))\|"
# The second of two numbers may hold the scale of both: "three or four hundred", "$50 to 60k".
_SHARES_SCALE = (
    rf"\|{_DIGIT}(?: {_CURRENCY})?\|(?:or|to|and) (?:{_NUMBER} )+{_SCALE}\b"
    rf"|\|(?:(?!{_SCALE}\b){_NUMBER} ?)+{_CURRENCY}?\|"
    rf"(?:or|to|and) (?!{_DIGIT} )(?:{_NUMBER} )+(?!hundred){_SCALE}\b"
)
_UNCLEAR_NUMBER = (
    rf"{_SHARES_SCALE}|\|one\|of (?:my|our|your|his|her|their)\b|\|(?:degrees? )?below\b(?! (?:the|my|that|{_NUMBER}))"
    rf"|\bbelow\|zero\||{_DIGIT}\|oh? {_DIGIT}\b|{_DIGIT} oh?\|{_DIGIT}\b"
)
_WEEKS_AWAY = f"(?:in (?:{_NUMBER}|a) weeks?|(?:{_NUMBER}|a) weeks? (?:ago|from))"
# A day that is counted from, or lies within, some time that the phrase does not name: "the Friday after".
_ANCHORED = (
    rf"\|(?:(?:before|after)(?: that)?$|the week (?:before|after)|of (?:that|every|each|the (?:following|previous))\b)"
    rf"|\b(?:(?:^|on |for |about )that|any|an?|some)\|{_WEEKDAY}\||\|{_WEEKDAY}\|(?:in {_MONTH}|fortnight)"
    rf"|{_WEEKDAY}(?: on)?\|{_WEEKS_AWAY}|{_WEEKS_AWAY}(?: on)?\|(?:on )?{_WEEKDAY}"
)
_COUNTED = f"(?:{_UNIT}|{_CLOCK_UNIT}|times|nights?|people|percent|pm|o'clock)"

CUES = ValueCues(
    before={
        **dict.fromkeys(("cardinal", "decimal", "duration"), _OPENS_NUMBER),
        "money": f"{_OPENS_NUMBER}|hk|nz|mex|sg|nt",
        "ordinal": f"{_SPELLED}(?<!one)|{_SCALE} and",
        "date": f"{_UNIT} (?:before|after|from|prior to|ahead of)|(?:eve|week|weekend) of"
        f"|{_UNIT} and|(?:second|next) to|penultimate|(?:business|working) days (?:before|after|from)"
        f"|next|last|every|each|{_ORDINAL}|{_NUMBER}(?= (?:{_MONTH}|jan|feb|mar|apr|ju[nl]|aug|sept?|oct|nov|dec)$)",
        "period": f"(?:half|{_UNIT}|{_ORDINAL}) of|{_UNIT} (?:before|after|ago)|{_ORDINAL}"
        "|(?:rest|remainder|part|@period) of|(?:this|same) time",
        "time": f"(?:min(?:ute)?s?|hours?|quarter|half) (?:past|to|till?|after|before)|{_NUMBER} past",
    },
    after={
        **dict.fromkeys(("cardinal", "decimal", "digits"), _ENDS_NUMBER),
        "money": f"{_ENDS_NUMBER}|(?:and )?{_NUMBER} cents?|and {_NUMBER}$|{_NUMBER} /|{_CURRENCY}"
        f"|oh {_DIGIT}|canadian|australian|singapore|new zealand|hong kong|hk|nz|[a-z]{2}d(?<=[uzkgw]d)",
        "ordinal": "(?:to |from )?last",
        "duration": f"{_FRACTION}|ago|(?:and|or) {_NUMBER}$",
        "date": f"after next|before last|(?:of )?(?:next|last) (?:week|month|year)|of {_MONTH}|{FIGURE}$|week$"
        "|and a half|or so",
        "period": f"after next|before last|{_ORDINAL}|{FIGURE}$|of (?:@period|the {_UNIT})",
    },
    units={"cardinal": _CURRENCY, "decimal": _CURRENCY, "time": _ZONE},
    false={
        "time": rf"(?:are|have|has|of|the|we're)\|{_SPELLED}\|.*|(?:from|for|until|by)\|now\|.*",
        "cardinal": r"(?:this|that|the|which|no|last|next|other|new|wrong|right|first|same)\|one\|.*"
        r"|.*\|one\|(?:moment|sec|another)|(?:on|just|wait|me)\|one\|(?:second|minute)|thanks\|a million\|.*",
        "money": r".*\|won .*",
        "date": r"(?:i|you|we|they|he|she|it|that)\|may .*|(?:good|black)\|[a-z]+\|.*"
        r"|.*\|twenty four / seven\|.*",
        "period": r"(?:i|you|we|they|he|she|it|that)\|may\|.*|.*\|may\|(?:i|we|be|not|have)",
        "duration": rf".*\|olds?|(?:nice|good|great|lovely)\|.*|(?:once|twice|times|@money|{_CURRENCY})\|an? \w+\|.*"
        r"|@duration\|an? \w+\|.*",
    },
    unclear={
        **dict.fromkeys(("cardinal", "decimal"), _UNCLEAR_NUMBER),
        "money": rf"{_SHARES_SCALE}|{_CURRENCY}(?: {_NUMBER})+\|{_COUNTED}\b"
        rf"|\b(?:ten|eleven|twelve|\w+teen|{_SPELLED}(?<=ty))\|{_SPELLED}\b"
        rf"|\|{_DIGIT} [a-z]+ty .*\|(?:bill|note|voucher|card|ticket)s\b"
        r"|\b(?:weigh\w*|lose|gain\w*)\b.*pounds?\|"
        r"|pounds?\|(?:heav|light|overweight|in weight|of (?!my|the|that|it|credit))",
        "date": rf"{_NAMING}|\|(?:{_NUMBER}|a) (?:weeks?|fortnight) last |\bexpir.*\|[^/]*/[^/]*\|"
        rf"|{_ANCHORED}|{_UNIT}\|(?:or {_NUMBER}$|and {_NUMBER} {_UNIT})|two thousand\|and$"
        rf"|\|the {_ORDINAL}\|{_WEEKDAY} (?:of|in)\b|\|{FIGURE}\|{_MONTH}|{_MONTH} {FIGURE}\|the {_ORDINAL}"
        rf"|second\|to last\b|second to\|last |\b{_MONTH}\|{FIGURE} {FIGURE}",
        "phone": rf"\|(?:{_COUNTED}|{_CURRENCY})\b|{_NUMBER} (?:and|then|and then)\||\|[^/|]*/[^/|]*/[^/|]*\|",
        "period": rf"{_NAMING}|\|the \w+\|(?:before|after)\b|(?:{_UNIT}|ago) in\||{_UNIT}\|in {_MONTH}"
        rf"|\b(?:so far|earlier|later|{_WEEKDAY})\|",
        "time": rf"(?:\b(?:from|between|in)\|{_NUMBER}|(?<!\bat)\|{FIGURE}) (?:to|till?) "
        r"|\|(?:five to (?:six|seven|eight|nine|ten|eleven)|ten to (?:eleven|twelve)) [ap] ?m\|"
        rf"|\|(?:noon|midnight)\|{_SPELLED}",
        "duration": r"\b(?:wait|just|on|me)\|(?:a|one) (?:sec|second|minute)\||\|(?:a|one) (?:second|minute)\|please"
        r"|\|of age\b|\b(?:i'm|aged|age|s?he is|s?he's)\|.* years\|$"
        rf"|{FIGURE}\|an? \w+\|",
    },
    false_sign=rf"{_NUMBER}|plus|or",
    bare={
        "time": f"{_SPELLED}(?: (?:{_SPELLED}|,|oh|point))*(?: p)?",
        "date": f"(?:{_SPELLED} (?:and |oh |, )?)*(?:{_SPELLED}|{_ORDINAL})",
        "period": f"may|march|spring|fall|(?:{_SPELLED} ?)+",
        "decimal": f"(?:{_SPELLED} )?{_ORDINAL}|half|quarter",
        "duration": "second",
    },
    introducers={
        "time": f"at|{_PREPOSITIONS}|{_ANSWERS}|{_WEEKDAY}|today|tomorrow|tonight|morning|afternoon|evening|time",
        "date": f"on|in|of|for|{_PREPOSITIONS}|{_ANSWERS}|born|year|[a-z]+ing",
        "period": f"in|of|for|during|over|all|{_PREPOSITIONS}|{_ANSWERS}",
    },
    weak_introducers="for",
    answers=_ANSWERS,
    at="at",
    followers=(
        f"or|but|if|not|no|until|till?|through|instead|sharp|ish|today|tomorrow|tonight|{_WEEKDAY}|next|last|every"
        "|works|suits|sounds|seems|is|fine|good|free|available|possible|anyway|again|because|when|after|before|sorry"
        "|maybe|around|early|late|check|(?:arriv|leav|depart|return|check|stay|com|go)[a-z]*"
    ),
    parts_of_day={
        "am": "(?<!good )morning|breakfast",
        "midday": "lunch|lunchtime|brunch",
        "pm": "(?<!good )afternoon",
        "evening": "(?<!good )evening|dinner|supper",
        "tonight": f"tonight|(?:{_WEEKDAY}|tomorrow|last|that|at) night",
    },
    past=(
        f"was|were|wasn't|weren't|did|didn't|born|since|(?:{_SUBJECT}|have|has)(?: just| already| also| only)? {_DONE}"
    ),
    participle=rf"{_DONE}(?= (?:on|in|at|to|from|the|my|me|it|a|an|[$£€]?[0-9]+)\b| $)",
    not_past=(
        f"(?:{_PLANS})[a-z]*|will|won't|[a-z]+'(?:ll|d|s|m|re)|would|can|could|should|shall|due|if|please|is|are|am|be"
        "|to (?:go|come|arrive|leave|pay|stay|move|change|meet|start|get|have)"
    ),
    birth=r"\b(?:born|birth|dob)\b",
    clause_break=rf"[.;!?]\s|\b(?:but|so|then)\b|(?:,|\band) (?!$|[0-9]|(?:on|the|again|{_WEEKDAY}|{_MONTH})\b)",
    forward="for|to|until|till?|by",
)
