"""The words and figures of one invented site, from the files under text/."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from ruamel.yaml import YAML

DOMAINS = (
    "ecommerce",
    "saas",
    "news",
    "education",
    "government",
    "healthcare",
    "finance",
    "travel",
    "food",
    "real_estate",
    "portfolio",
    "corporate",
    "social",
    "entertainment",
    "other",
)
LANGUAGE_SHARES = {"en": 60.0, "zh": 15.0, "es": 12.5, "de": 12.5}
TEXT_FOLDER = Path(__file__).parent / "text"

_ITEMS_PER_TAG = 2
# Chinese prices are in yuan, and would look wrong at the size of dollars or euros.
_PRICE_FACTORS = {"zh": 4}


@dataclass(frozen=True)
class Item:
    """Something that the site lists: a product, a course, a story."""

    name: str
    text: str
    tag: str
    icon: str
    value: str


@dataclass(frozen=True)
class Note:
    """A title and a sentence or two: a feature, a notice, a post."""

    title: str
    text: str
    icon: str


class Site:
    """What the templates may say. Lists come shuffled, so a layout takes as many as it has room for."""

    def __init__(self, rng: Random, source: dict[str, Any], language: str) -> None:
        words = source[language]
        self._rng = rng
        self._price_factor = _PRICE_FACTORS.get(language, 1)
        self.interface: dict[str, Any] = _read("interface")[language]
        self.software = "software" in source
        self.brand: str = rng.choice(words.get("brands", source["brands"]))
        self.headline: str = rng.choice(words["headlines"])
        self.lead: str = words["lead"]
        self.title: str = words["title"]
        self.nav: list[str] = words["nav"]
        self.tags: list[str] = words["tags"]
        self.main_call, self.second_call, self.item_call = words["calls"]

        low, high = map(int, source["values"])
        self.items = []
        for index, (name, text) in enumerate(words["items"].items()):
            amount = rng.randint(low, high)
            value = words["value"].format(money=self.money(amount), number=self.number(amount))
            self.items.append(
                Item(name, text, self.tags[index // _ITEMS_PER_TAG], source["icons"][index], value)
            )
        self.notes = [
            Note(title, text, icon)
            for (title, text), icon in zip(words["notes"].items(), source["note_icons"], strict=True)
        ]
        rng.shuffle(self.items)
        rng.shuffle(self.notes)

        figures = (
            self.number(rng.randint(4_000, 98_000)),
            self.number(rng.randint(24, 160)),
            self.decimal(860, 994) + "%",
            self.decimal(43, 49),
        )
        self.stats = list(zip(words["stats"], figures, strict=True))

    def number(self, value: int) -> str:
        return f"{value:,}".replace(",", self.interface["separators"][0])

    def decimal(self, low_tenths: int, high_tenths: int) -> str:
        whole, tenths = divmod(self._rng.randint(low_tenths, high_tenths), 10)
        return f"{whole}{self.interface['separators'][1]}{tenths}"

    def money(self, amount: int) -> str:
        return str(self.interface["money"].format(self.number(amount * self._price_factor)))

    def dates(self, count: int) -> list[str]:
        """Different days of one month, the latest first."""
        month = self._rng.choice(self.interface["months"])
        days = sorted(self._rng.sample(range(1, 29), count), reverse=True)
        return [self.interface["date"].format(month=month, day=day) for day in days]


def read_domain(domain: str) -> dict[str, Any]:
    return _read(f"domains/{domain}")


@cache
def _read(name: str) -> dict[str, Any]:
    # The base loader keeps every value a string: "No" is a word here, and "040" a postal code.
    return dict(YAML(typ="base").load(TEXT_FOLDER / f"{name}.yaml"))
