"""Dollars from tokens: at the user's own price, or by the list that genai-prices ships."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING

from spot_diff_bench.core.case import Usage
from spot_diff_bench.models.base import TIER_FIELDS
from spot_diff_bench.models.hosted.endpoint import base_url
from spot_diff_bench.models.registry import ModelSpec

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

REPORTED = "provider"
"""The source of a cost that came with the reply."""
BATCH_SHARE = 0.5
_AS_ASKED: Mapping[str, str] = MappingProxyType({})
_SAMPLE = Usage(1000, 1000)
# These have no open weights, so any other host resells them. The maker's price stands in for its own.
_CLOSED_MODEL = re.compile(r"gpt-(?!oss)|chatgpt|o\d|claude|gemini|grok", re.I)


class Price(ABC):
    source: str

    @abstractmethod
    def of(self, usage: Usage, served: Mapping[str, str] = _AS_ASKED) -> float:
        """`served` is `Reply.served`. Where it is silent, the call was served as it was asked for."""

    @abstractmethod
    def worst(self, usage: Usage) -> float:
        """The most that a call with this many input and output tokens could be billed."""


class _GivenPrice(Price):
    """What the user says that they pay, in whatever tier."""

    def __init__(self, sent: float, received: float, batch: bool) -> None:
        self.source = f"--price {sent:g},{received:g}" + (", halved in a batch" if batch else "")
        self._sent, self._received, self._share = sent, received, BATCH_SHARE if batch else 1

    def of(self, usage: Usage, served: Mapping[str, str] = _AS_ASKED) -> float:
        dollars = self._sent * (usage.input_tokens or 0) + self._received * (usage.output_tokens or 0)
        return self._share * dollars / 1e6

    def worst(self, usage: Usage) -> float:
        return self.of(usage)


class _ListedPrice(Price):
    def __init__(self, entry: "PriceCalculation", asked: Mapping[str, str], batch: bool) -> None:
        import genai_prices

        self.source = f"genai-prices {genai_prices.__version__}, {entry.provider.id} {entry.model.id}"
        self._entry, self._batch, self._share = entry, batch, 1.0
        self._asked = {"processing": "batch"} if batch else dict(asked)
        if batch:
            self.source += ", in a batch"
            # Where the list lacks a model's batch price, it gives the standard one.
            if self._cost(_SAMPLE, self._asked) == self._cost(_SAMPLE, {}):
                self._share = BATCH_SHARE
        # An account's own settings can choose a dearer tier, unless the request names one.
        left_open = {name for name in TIER_FIELDS if asked.get(name, "auto") == "auto"}
        variants = [variant.when for variant in entry.model.price_variants or ()]
        tiers = [{name: str(when[name]) for name in when.keys() & left_open} for when in variants]
        self._dearest = max([{}, *tiers], key=lambda tier: self.of(_SAMPLE, tier))

    def of(self, usage: Usage, served: Mapping[str, str] = _AS_ASKED) -> float:
        tier = {name: served[name] for name in TIER_FIELDS if name in served}
        return self._share * self._cost(usage, self._asked if self._batch else self._asked | tier)

    def worst(self, usage: Usage) -> float:
        # Tokens that are written to a cache cost more than others, and some providers write unasked.
        plain = Usage(usage.input_tokens, usage.output_tokens)
        cached = replace(plain, cache_write_tokens=usage.input_tokens)
        return max(self.of(each, tier) for each in (plain, cached) for tier in ({}, self._dearest))

    def _cost(self, usage: Usage, tier: Mapping[str, str]) -> float:
        import genai_prices

        sent = usage.input_tokens or 0
        cached = min(usage.cached_tokens or 0, sent)
        tokens = genai_prices.Usage(
            input_tokens=sent,
            output_tokens=usage.output_tokens or 0,
            cache_read_tokens=cached,
            cache_write_tokens=min(usage.cache_write_tokens or 0, sent - cached),
        )
        entry = self._entry
        return float(entry.model.calc_price(tokens, entry.provider, price_context=dict(tier)).total_price)


def find_price(spec: ModelSpec, batch: bool = False) -> Price | None:
    """None if it is unknown. It makes no network call."""
    if spec.config.price is not None:
        return _GivenPrice(*spec.config.price, batch)
    if (entry := _list_entry(spec)) is None:
        return None
    asked = {name: str(value) for name, value in spec.config.extra_body.items() if name in TIER_FIELDS}
    price = _ListedPrice(entry, asked, batch)
    # The list has entries with no price in them.
    return price if price.of(_SAMPLE) or spec.model.endswith(":free") else None


def cost_of(usage: Usage, price: Price | None, served: Mapping[str, str] = _AS_ASKED) -> float | None:
    """A reported cost wins. It is unknown if either count of tokens is missing."""
    if usage.cost is not None or price is None or None in (usage.input_tokens, usage.output_tokens):
        return usage.cost
    return round(price.of(usage, served), 12)


def _list_entry(spec: ModelSpec) -> "PriceCalculation | None":
    if spec.api is None:
        return None
    url, closed = base_url(spec.api, spec.config), _CLOSED_MODEL.match(spec.model)
    if not url.startswith("https://") and not closed:
        return None
    import genai_prices

    for address in (url, None) if closed else (url,):
        try:
            return genai_prices.calc_price(genai_prices.Usage(), spec.model, provider_api_url=address)
        except LookupError:
            continue
    return None
