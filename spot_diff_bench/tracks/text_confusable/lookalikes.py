"""The sets of lookalikes, and where each may be used."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Lookalikes:
    names: Mapping[str, str]
    """Each candidate, with the words that name it in a prompt."""
    least_sizes: Mapping[str, float]
    """Each font in which the candidates differ by shape, with the size from which they clearly do."""

    def fonts_at(self, size: float) -> list[str]:
        return [font for font, least in self.least_sizes.items() if size >= least]


@dataclass(frozen=True)
class Family:
    pairs: tuple[Lookalikes, ...]
    triple: Lookalikes | None
    neighbours: tuple[str, str]
    """A character of each string stands beside the candidate, to show the font's proportions."""

    @property
    def sets(self) -> tuple[Lookalikes, ...]:
        return (*self.pairs, self.triple) if self.triple else self.pairs


def _chinese(sans: float, serif: float, serif_bold: float) -> dict[str, float]:
    return {"cjk_sans": sans, "cjk_serif": serif, "cjk_serif_bold": serif_bold}


# A font is left out where a candidate, seen alone, passes for its rival: the mono O for a zero, the serif
# l for a one, the sans I for an l. The mono rn is left out because it is twice as wide as the m.
FAMILIES = {
    "Latin": Family(
        pairs=(
            Lookalikes({"O": "capital letter O", "0": "digit zero"}, {"sans": 8, "sans_bold": 8, "serif": 8}),
            Lookalikes(
                {"5": "digit five", "S": "capital letter S"},
                {"sans": 8, "sans_bold": 8, "serif": 9, "mono": 9},
            ),
            Lookalikes(
                {"rn": "small letters r and n", "m": "small letter m"},
                {"sans": 10, "sans_bold": 9, "serif": 10},
            ),
            Lookalikes(
                {"8": "digit eight", "B": "capital letter B"},
                {"sans": 8, "sans_bold": 9, "serif": 8, "mono": 10},
            ),
            Lookalikes(
                {"2": "digit two", "Z": "capital letter Z"},
                {"sans": 8, "sans_bold": 8, "serif": 8, "mono": 8},
            ),
        ),
        triple=Lookalikes({"l": "small letter L", "1": "digit one", "I": "capital letter i"}, {"mono": 9}),
        # A capital and a digit, so that the context favours neither reading.
        neighbours=("AEFHKMNRTY", "347"),
    ),
    "Chinese": Family(
        pairs=(
            Lookalikes({"日": "rì, sun", "曰": "yuē, to say"}, _chinese(9, 13, 8)),
            Lookalikes({"未": "wèi, not yet", "末": "mò, end"}, _chinese(12, 13, 12)),
            Lookalikes({"土": "tǔ, soil", "士": "shì, scholar"}, _chinese(13, 13, 12)),
            Lookalikes({"人": "rén, person", "入": "rù, to enter"}, _chinese(8, 11, 8)),
            Lookalikes({"天": "tiān, sky", "夫": "fū, husband"}, _chinese(8, 10, 8)),
        ),
        triple=Lookalikes(
            {"己": "jǐ, self", "已": "yǐ, already", "巳": "sì, sixth earthly branch"}, _chinese(13, 15, 13)
        ),
        neighbours=("山水竹米花雨", "江和南品高海"),
    ),
    "emoji": Family(
        pairs=(
            Lookalikes({"🙂": "slightly smiling face", "🙁": "slightly frowning face"}, {"emoji": 15}),
            Lookalikes(
                {"😐": "neutral face, eyes open", "😑": "expressionless face, eyes shut"}, {"emoji": 13}
            ),
            Lookalikes({"🔒": "closed padlock", "🔓": "open padlock"}, {"emoji": 9}),
            Lookalikes({"🐪": "camel with one hump", "🐫": "camel with two humps"}, {"emoji": 8}),
            Lookalikes({"🕑": "clock at two", "🕓": "clock at four"}, {"emoji": 15}),
            Lookalikes({"📪": "mailbox, flag lowered", "📫": "mailbox, flag raised"}, {"emoji": 8}),
            Lookalikes({"🍎": "red apple", "🍅": "tomato"}, {"emoji": 8}),
        ),
        triple=None,
        neighbours=("🌵🎈🚲🍇🐟🌻", "🎸🧦🍄🚀🦋🌂"),
    ),
}
