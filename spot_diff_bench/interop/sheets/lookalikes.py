"""Answers that look like one kind and may be another, in rows that give no kind.

1.10 is a price or a version, 1,2 a decimal or a list, and [3, 7] a click or two numbers. The cell cannot
tell, so the question's words decide. Where they do not, the user is asked.
"""

import re

from spot_diff_bench.answers.words import cue
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.sheets.cells import quoted

_ASKS_FOR_A_CODE = cue(
    r"""\b(?:versi[oó]n|firmware|release|revision|serial|(?:tele)?phone|telefon\w*|fax|\w*code|id|sku|ean|isbn
    |plate|section|chapter|clause|(?:account|invoice|model|order|part|reference|tracking) (?:number|no))\b
    |nummer\b|\bnum[eé]ro de\b|版本|号码|编号"""
)
_ASKS_FOR_AN_AMOUNT = cue(
    r"""\b(?:how (?:much|many|long|wide|tall|high|large|big|heavy|far)|amount|balance|charged?|costs?|fee
    |paid|price|rate|rating|size|sum|tax|(?:sub)?total|value|weigh\w*|length|width|height|depth|distance|speed
    |temperature|pressure|volume|gauge|meter|measure\w*|reading|average|percent\w*|in (?:[cmk]?[mgl]|bar)
    |wie ?viel\w*|preis|betrag|summe|combien|prix|montant|cu[aá]nt\w+|precio|importe)\b|多少|价"""
)
_ASKS_FOR_A_DATE = cue(r"\b(?:date[ds]?|day|when|wann|quand|fecha|cu[aá]ndo)\b|datum\b|日期")
_ASKS_FOR_SEVERAL = cue(
    r"""\b(?:which\b.{0,80}|what \w+s )\b(?:are|were|have)\b|^list\b|\b(?:quel(?:le)?s|cuáles)\b
    |\bwelche\b.{0,80}\bsind\b|哪些"""
)
_NAMES_NUMBERS = cue(r"\b(?:numbers|digits|values)\b")
_ASKS_TO_READ = cue(
    r"\b(?:which|what|how|read|list|name|welche\w?|wie|quel\w{0,3}|qué|cuál\w*)\b|哪些|什么|多少"
)
_ASKS_FOR_A_PLACE = cue(
    r"""\b(?:where|click\w*|tap|press|point|locat\w+|find|position|coordinates?|cent(?:er|re)|box(?:es)? (?:of
    |around)|bounding|regions?|areas?|what (?:has |is )?(?:chang|differ)\w+|wo|où|dónde)\b|哪里|点击"""
)

_LOSES_ITS_SPELLING = re.compile(r"\d+\.\d*0|\+?\d+(?: \d+)+|\+\d+|\d[\d.,]*[eE][-+]?\d+")
_RARE_FOR_A_NUMBER = re.compile(r"\d+[eE]\d+|\+\d+(?: \d+)+")
_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d+E\+\d\d")


def asks_for_a_code(question: str) -> bool:
    """Then 2024.1.2 is no date."""
    return bool(_ASKS_FOR_A_CODE.search(question)) and not _ASKS_FOR_A_DATE.search(question)


def is_text(answer: str, question: str, has_decimal_commas: bool) -> bool:
    """Whether an answer that can be read as a number is text."""
    amount_is_asked = _ASKS_FOR_AN_AMOUNT.search(question)
    if re.fullmatch(r"[1-9]\d?,\d", answer):
        text_is_asked, is_odd = _ASKS_FOR_SEVERAL.search(question), not has_decimal_commas
    elif re.fullmatch(r"\d+(?:,\d+)+", answer):
        # 12,50 and 1,200 are amounts too often to be called text without asking.
        text_is_asked, is_odd = None, bool(_ASKS_FOR_SEVERAL.search(question))
    elif _LOSES_ITS_SPELLING.fullmatch(answer):
        text_is_asked, is_odd = _ASKS_FOR_A_CODE.search(question), bool(_RARE_FOR_A_NUMBER.fullmatch(answer))
    else:
        return False
    if text_is_asked and not amount_is_asked:
        if _ROUNDED_BY_EXCEL.fullmatch(answer):
            raise InputError(
                f"the answer {quoted(answer)} looks like a long code that a spreadsheet has rounded. "
                "Format the cell as text, and type it again."
            )
        return True
    if is_odd and (text_is_asked or not amount_is_asked):
        raise InputError(
            f"the answer {quoted(answer)} may be a number or text. Give its kind, in a column or with --kind."
        )
    return False


def check_is_no_count_of_days(answer: str, question: str) -> None:
    """A date cell that has lost its format shows the days since 1900. These are the years 1982 to 2064."""
    asks_for_a_date = _ASKS_FOR_A_DATE.search(question) and not _ASKS_FOR_AN_AMOUNT.search(question)
    if asks_for_a_date and re.fullmatch(r"[345]\d{4}", answer):
        raise InputError(
            f"the answer {quoted(answer)} may be a date as spreadsheets count it. "
            "Format the cell as a date, or give the kind number."
        )


def check_is_a_place(answer: str, question: str, kind: str) -> None:
    """Of one list of numbers, which would be taken for a point or a box."""
    # Four numbers seldom make a box by chance, and any two make a point.
    signs_of_a_list = [_ASKS_FOR_SEVERAL, _NAMES_NUMBERS, *([_ASKS_TO_READ] if kind == "point" else [])]
    if any(sign.search(question) for sign in signs_of_a_list) and not _ASKS_FOR_A_PLACE.search(question):
        raise InputError(
            f"the answer {quoted(answer)} may be a place in the image or a list of numbers. Give the kind "
            f"{kind}, or write the numbers without brackets and give the kind text."
        )
