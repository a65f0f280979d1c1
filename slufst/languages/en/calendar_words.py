"""English names for days and periods, each with the fields or the number that it stands for."""

from slufst.languages.shared_rules import fields

HOLIDAYS = {
    "new year's day|new years day": fields(month=1, day=1),
    "valentine's day|valentines day": fields(month=2, day=14),
    "saint patrick's day|st patrick's day": fields(month=3, day=17),
    "good friday": fields(easter=-2),
    "easter|easter sunday|easter day": fields(easter=0),
    "easter monday": fields(easter=1),
    "may day|international workers day": fields(month=5, day=1),
    "memorial day": fields(month=5, weekday=0, nth=-1),
    "juneteenth": fields(month=6, day=19),
    "independence day": fields(month=7, day=4),
    "labor day": fields(month=9, weekday=0, nth=1),
    "halloween": fields(month=10, day=31),
    "thanksgiving|thanksgiving day": fields(month=11, weekday=3, nth=4),
    "black friday": fields(month=11, weekday=3, nth=4, shift_days=1),
    "christmas eve|xmas eve": fields(month=12, day=24),
    "christmas|christmas day|xmas|xmas day": fields(month=12, day=25),
    "boxing day": fields(month=12, day=26),
    "new year's eve|new years eve": fields(month=12, day=31),
}
NEAR_DAYS = {
    "day before yesterday|the day before yesterday": "-2",
    "yesterday|yesterday's|last night": "-1",
    "today|today's|tonight|tonight's|this morning|this afternoon|this evening": "0",
    "tomorrow|tomorrow's": "1",
    "day after tomorrow|the day after tomorrow": "2",
}
SHORT_WEEKDAYS = {
    "mon": "0", "tue|tues": "1", "wed": "2", "weds": "2", "thu|thur|thurs": "3", "fri": "4", "sat": "5", "sun": "6",
}  # fmt: skip
QUARTERS = {
    "first quarter|q one": fields(unit="quarter", month=1),
    "second quarter|q two": fields(unit="quarter", month=4),
    "third quarter|q three": fields(unit="quarter", month=7),
    "fourth quarter|q four": fields(unit="quarter", month=10),
}
_OFFSETS = {"this {}": 0, "next {}": 1, "the {} after next": 2, "last {}": -1, "the {} before last": -2}
UNITS_FROM_NOW = {
    words.format(unit): fields(unit=unit, offset=offset)
    for words, offset in _OFFSETS.items()
    for unit in ("week", "weekend", "month", "quarter", "year")
} | {
    "the weekend|this coming weekend|this week end": fields(unit="weekend", offset=0),
    "this past weekend": fields(unit="weekend", offset=-1),
}
