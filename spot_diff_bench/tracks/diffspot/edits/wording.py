"""Edits to what a text says. A step is one character, and the length stays."""

import re
import string
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from random import Random

from spot_diff_bench.tracks.diffspot.edits.base import STEPS, Edit, Order
from spot_diff_bench.tracks.diffspot.elements import Element

_WORD = re.compile(r"[^\W\d_]+")
# Swapping these can leave the pixels all but the same, which is another track's subject.
_LOOKALIKES = frozenset("Il")


def text(element: Element, order: Order) -> Iterator[Edit]:
    """A number or a real word where the text allows it, since a misspelling shows without the first image."""
    old = element.own_text
    if old is None or sum(map(str.isalnum, old)) < 2:
        return
    count = order.rng.choice(STEPS[order.tier])
    new = (
        _other_number(old, count, order.rng)
        or _other_word(old, count, order)
        or _other_letters(old, count, order)
    )
    if new:
        yield Edit(element, "text", old, new, f'now reads "{" ".join(new.split())}"')


def _other_number(old: str, count: int, rng: Random) -> str | None:
    numbers = [
        [place for place in range(*match.span()) if old[place].isdigit()]
        for match in re.finditer(r"[0-9]+(?:[.,][0-9]+)*", old)
    ]
    if not (long_enough := [places for places in numbers if len(places) >= count]):
        return None
    places = rng.choice(long_enough)
    characters = list(old)
    for place in places[-count:]:
        digits = string.digits[1:] if place == places[0] else string.digits
        characters[place] = rng.choice(digits.replace(old[place], ""))
    return "".join(characters)


def _other_word(old: str, count: int, order: Order) -> str | None:
    words = sorted(set(_WORD.findall(order.page_text.lower())))
    swaps = [
        (match, word)
        for match in _WORD.finditer(old)
        for word in words
        if len(word) == len(match[0]) >= 3 and sum(map(str.__ne__, word, match[0].lower())) == count
    ]
    if not swaps:
        return None
    match, word = order.rng.choice(swaps)
    cased = "".join(new.upper() if was.isupper() else new for new, was in zip(word, match[0], strict=True))
    return old[: match.start()] + cased + old[match.end() :] if len(cased) == len(word) else None


def _other_letters(old: str, count: int, order: Order) -> str | None:
    pools = _letters_by_sort(order.page_text)
    choices = [[other for other in pools.get(_sort_of(letter), "") if other != letter] for letter in old]
    starts = [start for start in range(len(old) - count + 1) if all(choices[start : start + count])]
    if not starts:
        return None
    start = order.rng.choice(starts)
    run = "".join(order.rng.choice(others) for others in choices[start : start + count])
    return old[:start] + run + old[start + count :]


@lru_cache(maxsize=1)
def _letters_by_sort(page_text: str) -> dict[str, str]:
    """Letters that the page shows already, so its fonts have them."""
    pools: dict[str, str] = {}
    for letter in sorted(set(page_text)):
        if sort := _sort_of(letter):
            pools[sort] = pools.get(sort, "") + letter
    return pools


def _sort_of(letter: str) -> str:
    """Letters of one sort can stand in for each other: one script, one case, vowel or not."""
    script = unicodedata.name(letter, "").partition(" ")[0]
    if not letter.isalpha() or letter in _LOOKALIKES or (script == "LATIN" and not letter.isascii()):
        return ""
    return f"{script} {unicodedata.category(letter)} {letter.lower() in 'aeiou'}"
