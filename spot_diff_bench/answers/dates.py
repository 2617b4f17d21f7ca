"""Dates as each country writes them. Replies and the cells of users' sheets are read alike."""

import datetime
import re
import unicodedata
from contextlib import suppress

from spot_diff_bench.answers.words import cue

# In English, German, French, Spanish, Italian, Portuguese and Dutch. Each may be cut to its start.
_MONTHS = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTH_NAME = r"[^\W\d_]{3,10}"
_DAY = r"\d\d?(?:st|nd|rd|th|er|º)?"
_GAP = r"(?:\.?,? (?:of |de )?|[-/.,]?)"
_YEAR = r"[12]\d{3}"

DATE = cue(
    rf"""(?<![\w./-])(?:
    (?P<year_first>{_YEAR}(?:[-/.]|[年년] ?)\d\d?(?:[-/.]|[月월] ?)\d\d?[日일]?
    |{_YEAR}[-/ ]{_MONTH_NAME}[-/ ]{_DAY})
    |(?P<day_first>\d\d?\. ?\d\d?\. ?{_YEAR}|{_DAY}{_GAP}{_MONTH_NAME}{_GAP}{_YEAR})
    |(?P<month_first>{_MONTH_NAME}\.?[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR})
    |(?P<either>\d\d?[-/]\d\d?[-/]{_YEAR})
    )(?:[T ]00?:00(?::00(?:\.0{{1,9}})?)?Z?)?(?![\w/-]|\.\d)"""
)
"""A day with its month and its whole year. Programs write midnight after it."""
_WEEKDAY = cue(r"^(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? )?(?:the )?")
_ORDERS = {"year_first": ["ymd"], "day_first": ["dmy"], "month_first": ["mdy"], "either": ["dmy", "mdy"]}
_MAX_LENGTH = 60


def date_readings(text: str) -> dict[str, str]:
    """The days that a text may name, as YYYY-MM-DD, by the order of its parts, such as "dmy"."""
    if len(text) > _MAX_LENGTH:
        return {}
    match = DATE.fullmatch(_WEEKDAY.sub("", " ".join(unicodedata.normalize("NFC", text).split())))
    if match is None or match.lastgroup is None:
        return {}
    parts = re.findall(rf"\d+|{_MONTH_NAME}", re.sub(r"(?i)(?<=\d)(?:st|nd|rd|th|er|º)", "", match[0]))
    readings = {}
    for order in _ORDERS[match.lastgroup]:
        named = dict(zip(order, parts, strict=False))
        with suppress(ValueError):
            readings[order] = datetime.date(int(named["y"]), _month(named["m"]), int(named["d"])).isoformat()
    return readings


def _month(word: str) -> int:
    """0 for a word that names no month, or two."""
    if word.isdecimal():
        return int(word)
    found = [number for number, names in enumerate(_MONTHS, 1) if f" {word.lower()}" in f" {names}"]
    return found[0] if len(found) == 1 else 0
