"""One model's calls, priced as they are made, and under a cap reserved for before they are."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from spot_diff_bench.core.case import NOT_SERVED, Question, Usage
from spot_diff_bench.core.images import png_size
from spot_diff_bench.models.money.budget import Account, CapReached
from spot_diff_bench.models.money.prices import REPORTED, cost_of, find_price
from spot_diff_bench.models.money.tokens import Tokens, input_tokens
from spot_diff_bench.models.registry import Choice


class Billing:
    def __init__(
        self, choice: Choice, account: Account, earlier: Iterable[Usage] = (), batch: bool = False
    ) -> None:
        """`earlier` is the usage of the replies that the folder already has from this model."""
        self.price = find_price(choice, batch)
        self.account = account
        self.capped = bool(account.budgets) and (self.price is not None or not choice.free)
        self._choice = choice
        served = [usage for usage in earlier if usage != NOT_SERVED] if self.capped else []
        costs = [cost_of(usage, self.price) for usage in served]
        known = [cost for cost in costs if cost is not None]
        self._dearest, self._bills = max(known, default=0.0), len(known)
        self._unpriced = bool(costs) and not known
        self._excess = 1.0
        """By how much the provider's count of input tokens has passed the most that we expected."""
        self._most_sent = max((usage.input_tokens or 0 for usage in served), default=0)
        """It stands in for the excess of an earlier command's calls, whose questions are not at hand."""
        self._in_flight = 0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    @property
    def knows_worst_case(self) -> bool:
        return self.price is not None and self._choice.options.max_tokens is not None

    def needed(self, question: Question) -> float:
        """The worst case under a token cap, and otherwise the dearest call so far."""
        if self._unpriced and not self.knows_worst_case:
            raise CapReached(self._why_unpriced())
        if self.price is None:
            return self._dearest
        options, tokens = self._choice.options, self._tokens(question)
        if options.max_tokens is None:
            return max(self._dearest, self.price.of(Usage(tokens.likely, 0)))
        sent, choices = max(round(tokens.most * self._excess), self._most_sent), options.extra_body.get("n")
        received = options.max_tokens * (choices if isinstance(choices, int) and choices > 1 else 1)
        # Tokens that are written to a cache cost more than others.
        worst = (self.price.of(Usage(sent, received, cache_write_tokens=written)) for written in (0, sent))
        return max(self._dearest, *worst)

    async def reserve(self, question: Question) -> float:
        """First come, first served, so that a run that stops has asked the tracks in their turns."""
        if not self.capped:
            return 0.0
        async with self._queue:
            # The first bills show what a call costs, so start with one call and add one for each bill.
            while self._in_flight >= max(1, self._bills):
                self._settled.clear()
                await self._settled.wait()
            reserved = await self.account.reserve(lambda: self.needed(question))
            self._in_flight += 1
            return reserved

    def settle(self, question: Question, reserved: float, usage: Usage | None, replied: bool) -> None:
        """`usage` is as `priced` gave it. It is None for a call that was certainly not served."""
        if not self.capped:
            return
        self._in_flight -= 1
        self._settled.set()
        usage = None if usage == NOT_SERVED else usage
        if usage is not None:
            self.learn(usage, replied)
            self._excess = max(self._excess, (usage.input_tokens or 0) / self._tokens(question).most)
        lost = reserved if usage is not None and usage.cost is None else 0.0
        self.account.settle((usage and usage.cost) or 0.0, reserved=reserved, lost=lost)

    def learn(self, usage: Usage, replied: bool) -> None:
        self._dearest = max(self._dearest, usage.cost or 0.0)
        if replied and (usage.cost is not None or self.knows_worst_case):
            self._bills += 1
        elif (replied or (usage.cost is None and usage != Usage())) and not self._bills:
            self._unpriced = True

    def priced(self, usage: Usage) -> tuple[Usage, str | None]:
        """The usage with its cost, and where that came from."""
        if usage == NOT_SERVED:
            return usage, None
        if usage.cost is not None:
            return usage, REPORTED
        if self.price is None or (cost := cost_of(usage, self.price)) is None:
            return usage, None
        return replace(usage, cost=cost), self.price.source

    def _tokens(self, question: Question) -> Tokens:
        # At full detail, since a server may ignore --detail.
        text = "".join(part for part in question.parts() if isinstance(part, str))
        return input_tokens(text, (png_size(png, "An image") for png in question.images), self._choice.model)

    def _why_unpriced(self) -> str:
        if self.price is not None:
            return (
                f"{self._choice.model} reports no tokens, so only --max-tokens can bound what a call costs."
            )
        return (
            f"No price is known for {self._choice.model} and it reports no cost, so a cap cannot be kept. "
            "Give --price INPUT,OUTPUT, or --judge-price for a judge."
        )
