"""Image tokens by each provider's formula, and the price of a call as it was served."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spot_diff_bench import Usage, estimate
from spot_diff_bench.core.config import RunConfig
from spot_diff_bench.models.money.prices import find_price
from spot_diff_bench.models.money.tokens import input_tokens
from spot_diff_bench.models.registry import choose_model
from tests.support.running import small_cases

SIDES = st.integers(1, 9000)
CEILINGS = {"gpt-5.4": 3000, "gpt-4o": 85 + 8 * 170, "claude-opus-4-7": 4784, "claude-opus-4-6": 1568}


@pytest.mark.parametrize(
    ("model", "detail", "size", "tokens"),
    [
        ("gpt-5.4", None, (896, 672), 706),
        ("gpt-5.4", "high", (3840, 2160), 2765),
        ("gpt-5.4", "original", (3840, 2160), 9792),
        ("openai/gpt-5.5", None, (3840, 2160), 9792),
        ("gpt-5.5", "low", (1024, 1024), 308),
        ("gpt-4o", None, (1024, 1024), 765),
        ("gpt-4o", "low", (1024, 1024), 85),
        ("gpt-4o-mini", None, (1024, 1024), 25_501),
        ("claude-opus-4-7", None, (896, 672), 768),
        ("claude-opus-4-7", None, (3840, 2160), 4784),
        ("claude-sonnet-4-20250514", None, (3840, 2160), 1568),
        ("gemini-3-pro", None, (3840, 2160), 1120),
    ],
)
def test_an_images_tokens(model, detail, size, tokens):
    assert input_tokens("", [size], model, detail).likely == tokens


@given(
    st.tuples(SIDES, SIDES),
    st.sampled_from([*CEILINGS, "gpt-6", "gemini-3", "m"]),
    st.sampled_from([None, "high"]),
)
def test_the_range_is_in_order_and_under_the_providers_ceiling(size, model, detail):
    least, likely, most = input_tokens("", [size], model, detail)
    assert least <= likely <= most
    assert likely <= CEILINGS.get(model, most)


def test_an_estimate_of_large_screens_stops_at_the_providers_ceiling(server):
    cases = [replace(case, size=(5120, 2880)) for case in small_cases(2)]
    found = estimate("openai", cases, model="gpt-5.4", detail="high", probe=False)
    assert 2 * 2765 < found.input_tokens < 2 * 3000


def price_of(adapter, model, batch=False, **options):
    return find_price(choose_model(RunConfig(adapter=adapter, model=model, **options)), batch)


@pytest.mark.parametrize(
    ("adapter", "model", "served"),
    [
        ("openai", "gpt-5.4", {"service_tier": "priority"}),
        ("anthropic", "claude-opus-4-8", {"speed": "fast"}),
    ],
)
def test_a_tier_that_was_served_unasked_is_priced_and_reserved_for(adapter, model, served):
    price, usage = price_of(adapter, model), Usage(1000, 1000)
    assert price.of(usage, served) == pytest.approx(2 * price.of(usage))
    assert price.worst(usage) >= price.of(replace(usage, cache_write_tokens=1000), served)
    in_a_batch = price_of(adapter, model, batch=True)
    assert in_a_batch.of(usage, served) == pytest.approx(price.of(usage) / 2)
    assert in_a_batch.worst(usage) < price.of(usage)


def test_a_tier_that_was_asked_for_counts_until_another_is_served():
    flex, usage = price_of("openai", "gpt-5.4", extra_body={"service_tier": "flex"}), Usage(1000, 1000)
    assert flex.of(usage, {"service_tier": "default"}) == pytest.approx(2 * flex.of(usage))
    assert flex.worst(usage) == flex.of(usage)
