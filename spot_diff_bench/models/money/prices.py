"""Dollars from tokens: at the user's own price, or by the list that genai-prices ships."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from spot_diff_bench.core.case import Usage
from spot_diff_bench.models.hosted.endpoint import base_url
from spot_diff_bench.models.registry import Choice

REPORTED = "provider"
"""The source of a cost that came with the reply."""
BATCH_SHARE = 0.5
_PRICED_FIELDS = ("service_tier", "speed")
# Only their makers serve these, so a gateway that the list does not know pays the maker's price.
_CLOSED_MODEL = re.compile(r"gpt-(?!oss)|chatgpt|o\d|claude|gemini|grok", re.I)


@dataclass(frozen=True)
class Price:
    source: str
    of: Callable[[Usage], float]


def find_price(choice: Choice, batch: bool = False) -> Price | None:
    """None if it is unknown. It makes no network call."""
    if choice.options.price is None:
        return _listed_price(choice, batch)
    sent, received = choice.options.price
    share = BATCH_SHARE if batch else 1

    def cost(usage: Usage) -> float:
        return share * (sent * (usage.input_tokens or 0) + received * (usage.output_tokens or 0)) / 1e6

    return Price(f"--price {sent:g},{received:g}{', halved in a batch' * batch}", cost)


def cost_of(usage: Usage, price: Price | None) -> float | None:
    """A reported cost wins. It is unknown if either count of tokens is missing."""
    if usage.cost is not None or price is None or None in (usage.input_tokens, usage.output_tokens):
        return usage.cost
    return round(price.of(usage), 12)


def _listed_price(choice: Choice, batch: bool) -> Price | None:
    if choice.api is None:
        return None
    url, closed = base_url(choice.api, choice.options), _CLOSED_MODEL.match(choice.model)
    if not url.startswith("https://") and not closed:
        return None
    import genai_prices

    for address in (url, None) if closed else (url,):
        try:
            found = genai_prices.calc_price(genai_prices.Usage(), choice.model, provider_api_url=address)
            break
        except LookupError:
            continue
    else:
        return None

    def listed(usage: Usage, context: dict[str, str]) -> float:
        sent = usage.input_tokens or 0
        cached = min(usage.cached_tokens or 0, sent)
        tokens = genai_prices.Usage(
            input_tokens=sent,
            output_tokens=usage.output_tokens or 0,
            cache_read_tokens=cached,
            cache_write_tokens=min(usage.cache_write_tokens or 0, sent - cached),
        )
        return float(found.model.calc_price(tokens, found.provider, price_context=context).total_price)

    tier = {name: str(value) for name, value in choice.options.extra_body.items() if name in _PRICED_FIELDS}
    tier = {"processing": "batch"} if batch else tier
    sample = Usage(1000, 1000)
    if not (standard := listed(sample, {})) and not choice.model.endswith(":free"):
        # The list has entries with no price in them.
        return None
    # Where the list lacks a model's batch price, it gives the standard one.
    share = BATCH_SHARE if batch and listed(sample, tier) == standard else 1
    source = f"genai-prices {genai_prices.__version__}, {found.provider.id} {found.model.id}"
    return Price(source + ", in a batch" * batch, lambda usage: share * listed(usage, tier))
