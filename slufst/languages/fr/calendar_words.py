"""French names for days and periods, each with the fields or the number that it stands for."""

from slufst.languages.shared_rules import fields

HOLIDAYS = {
    "jour de l' an|nouvel an": fields(month=1, day=1),
    "saint valentin": fields(month=2, day=14),
    "vendredi saint": fields(easter=-2),
    "paques|dimanche de paques": fields(easter=0),
    "lundi de paques": fields(easter=1),
    "ascension|jeudi de l' ascension": fields(easter=39),
    "pentecote|dimanche de pentecote": fields(easter=49),
    "lundi de pentecote": fields(easter=50),
    "fete du travail": fields(month=5, day=1),
    "toussaint": fields(month=11, day=1),
    "veille de noel|reveillon de noel": fields(month=12, day=24),
    "noel|jour de noel": fields(month=12, day=25),
    "saint sylvestre|reveillon du nouvel an": fields(month=12, day=31),
}
NEAR_DAYS = {
    "avant hier": "-2",
    "hier|la nuit derniere": "-1",
    "aujourd'hui|aujourd hui|aujourdhui|ce matin|cet apres midi|ce soir|cette nuit": "0",
    "demain": "1",
    "apres demain": "2",
}
QUARTERS = {
    "premier trimestre": fields(unit="quarter", month=1),
    "deuxieme trimestre|second trimestre": fields(unit="quarter", month=4),
    "troisieme trimestre": fields(unit="quarter", month=7),
    "quatrieme trimestre": fields(unit="quarter", month=10),
}
UNITS = {"semaine": "week", "week end": "weekend", "weekend": "weekend", "mois": "month", "trimestre": "quarter"}
UNITS |= {"annee": "year", "an": "year"}

# Agreement is not checked, and the rules supply the article.
_OFFSETS = {
    "{0} prochain|{0} prochaine|{0} qui vient|prochain {0}|prochaine {0}": 1,
    "{0} dernier|{0} derniere|{0} passe|{0} passee": -1,
    "ce {0}|cette {0}|ce {0} ci|cette {0} ci": 0,
}
UNITS_FROM_NOW = {
    words.format(word): fields(unit=unit, offset=offset)
    for words, offset in _OFFSETS.items()
    for word, unit in UNITS.items()
}
