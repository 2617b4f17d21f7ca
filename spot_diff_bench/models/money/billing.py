"""What one model's calls cost, and what must be reserved for each so that a cap holds.

Under a cap every call carries a token limit, and its worst case at that limit is reserved before it is sent.
Where the user gave no limit, this module chooses one.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from spot_diff_bench.core.case import NOT_SERVED, Question, Usage
from spot_diff_bench.core.config import flag
from spot_diff_bench.core.images import sent_size
from spot_diff_bench.core.messages import dollars
from spot_diff_bench.models.money.budget import ROUNDING, Account, CapReached, NoPrice
from spot_diff_bench.models.money.prices import REPORTED, cost_of, find_price
from spot_diff_bench.models.money.tokens import input_tokens
from spot_diff_bench.models.registry import ModelSpec
from spot_diff_bench.models.response import Response

USUAL_LIMIT = 16_000
"""Tokens. Few replies are longer, and a server that takes fewer says so at no cost."""
MODEST_LIMIT = 2048
LEAST_LIMIT = 16
"""OpenAI's Responses API takes no lower one."""
HEADROOM = 4
"""Money permitting, our limit is at least this many times the longest reply so far."""
SHARE_IN_FLIGHT = 1 / 4
"""Of the money left. A kill forfeits what is in flight, so our limit is lowered to stay within this."""
SHARE_BEFORE_A_BILL = 1 / 20
"""Of the money left. Until the first bill, a server may count an image as far more tokens than we expect."""
PRICE_MARGIN = 1.25
"""On a price that is known only from bills, since a gateway's hosts differ."""


@dataclass(frozen=True)
class Reservation:
    max_tokens: int | None
    """The limit to send."""
    dollars: float = 0.0
    bounded: bool = True
    """False if the call may cost more than `dollars`."""
    input_tokens: int = 0


class Billing:
    def __init__(
        self, spec: ModelSpec, account: Account, earlier: Iterable[Response] = (), batch: bool = False
    ) -> None:
        """`earlier` is the calls that the folder already holds from this model."""
        self.price = find_price(spec, batch)
        self.account = account
        self.capped = bool(account.budgets) and (self.price is not None or not spec.free)
        self.chooses_limit = spec.api is not None and spec.config.max_tokens is None
        self.longest_reply = 0
        self.bills: list[float] = []
        self._spec = spec
        self._dearest: float | None = None
        self._lacks_cost = False
        self._broke_its_limit = False
        self._billed_rates: tuple[float, float] | None = None
        """With no price: the most that an input token and an output token can cost, going by the bills."""
        self._price_margin = 1.0 if self.price else PRICE_MARGIN
        """It grows when the provider reports a cost above what the price or the other bills allow."""
        self._input_factor = 1.0
        """How far the provider's count of input tokens has passed the most that we expected."""
        served = [line for line in earlier if line.reply is not None and line.usage != NOT_SERVED]
        for line in served:
            cost = line.usage.cost if line.cost_source == REPORTED or not batch else None
            usage = replace(line.usage, cost=cost)
            self.learn(replace(usage, cost=cost_of(usage, self.price, line.served)), replied=True)
        # The questions of earlier commands are not at hand, so no factor can be worked out for them.
        self._largest_earlier_input = max((line.usage.input_tokens or 0 for line in served), default=0)

    def bill(self, response: Response) -> None:
        """Give a call its cost, and say where that came from."""
        usage = response.usage
        if usage == NOT_SERVED:
            return
        if usage.cost is not None:
            response.cost_source = REPORTED
        elif self.price and (cost := cost_of(usage, self.price, response.served)) is not None:
            response.usage, response.cost_source = replace(usage, cost=cost), self.price.source

    def most_input(self, question: Question) -> int:
        text = "".join(part for part in question.parts() if isinstance(part, str))
        sizes = list(map(sent_size, question.images))
        # A server may ignore --detail.
        details = {None, self._spec.config.detail}
        return max(input_tokens(text, sizes, self._spec.model, detail).most for detail in details)

    def worst_case(self, sent: int, max_tokens: int | None) -> float | None:
        """The most that a call of `sent` input tokens can cost under this limit. None if it has no bound."""
        if self._lacks_cost and not (self.price and self._spec.config.max_tokens):
            raise NoPrice(self._why_no_cost())
        if max_tokens is None or self._broke_its_limit:
            return None
        choices = self._spec.config.extra_body.get("n")
        usage = Usage(
            max(round(sent * self._input_factor), self._largest_earlier_input),
            max_tokens * (choices if isinstance(choices, int) and choices > 1 else 1),
        )
        most = self._most_cost(usage)
        return None if most is None else self._price_margin * most

    def largest_limit(self, sent: int, money: float, least: int, most: int) -> int:
        """The largest limit in this range whose worst case the money covers, or else the least."""
        if (self.worst_case(sent, most) or 0) <= money + ROUNDING:
            return most
        while most - least > 1:
            middle = (least + most) // 2
            fits = (self.worst_case(sent, middle) or 0) <= money + ROUNDING
            least, most = (middle, most) if fits else (least, middle)
        return least

    def least_roomy_limit(self) -> int:
        """The user's limit, or the lowest of ours that should cut off few replies."""
        return self._spec.config.max_tokens or max(HEADROOM * self.longest_reply, LEAST_LIMIT)

    async def reserve(self, question: Question, least: int, most: int, concurrency: int) -> Reservation:
        """Wait while calls in flight hold the money. `CapReached` if it is gone whatever they cost.

        A limit of our own choosing lies between `least` and `most`.
        """
        if not self.capped:
            needed = self.chooses_limit and self._spec.needs_limit
            usual = min(max(USUAL_LIMIT, 2 * least, self.longest_reply), most)
            return Reservation(usual if needed else self._spec.config.max_tokens)
        account, sent = self.account, self.most_input(question)
        async with account.budgets[0].queue:
            while True:
                wanted = self._reservation(sent, least, most, concurrency)
                if wanted.dollars > account.left + ROUNDING or account.left < -ROUNDING:
                    raise CapReached(
                        f"The next call may cost {dollars(wanted.dollars)}, "
                        f"which could pass the cap of {dollars(account.tightest.cap)}."
                    )
                if self._may_start(wanted):
                    account.reserve(wanted.dollars, wanted.bounded)
                    return wanted
                await account.next_release()

    def settle(self, reservation: Reservation, usage: Usage | None, replied: bool) -> None:
        """`usage` is None for a call that was certainly not served."""
        if usage is not None and usage != NOT_SERVED:
            if reservation.input_tokens:
                ratio = (usage.input_tokens or 0) / reservation.input_tokens
                self._input_factor = max(self._input_factor, ratio)
            self.learn(usage, replied)
        if self.capped:
            bill = 0.0 if usage is None or usage == NOT_SERVED else usage.cost
            self.account.release(reservation.dollars, reservation.bounded, bill)

    def learn(self, usage: Usage, replied: bool) -> None:
        """Take from a bill what it says about the calls to come."""
        self.longest_reply = max(self.longest_reply, usage.output_tokens or 0)
        if usage.cost is None:
            self._lacks_cost |= self._dearest is None and (replied or usage != Usage())
            return
        self._lacks_cost = False
        self._dearest = max(self._dearest or 0.0, usage.cost)
        self.bills.append(usage.cost)
        if self._spec.api is None:
            # A user's function is not sent --max-tokens, which is only the user's word for what it does.
            stated = self._spec.config.max_tokens
            self._broke_its_limit |= stated is not None and (usage.output_tokens or 0) > stated
        if expected := self._most_cost(usage):
            self._price_margin = max(self._price_margin, usage.cost / expected)
        if self.price is None and usage.cost and usage.input_tokens and usage.output_tokens:
            # The output cannot have cost more than the whole bill, and no provider charges more for input.
            sent, received = self._billed_rates or (math.inf, math.inf)
            self._billed_rates = (
                min(sent, usage.cost / (usage.input_tokens + usage.output_tokens)),
                min(received, usage.cost / usage.output_tokens),
            )

    def _most_cost(self, usage: Usage) -> float | None:
        if self.price:
            return self.price.worst(usage)
        if self._billed_rates is None:
            return None
        sent, received = self._billed_rates
        return sent * (usage.input_tokens or 0) + received * (usage.output_tokens or 0)

    def _reservation(self, sent: int, least: int, most: int, concurrency: int) -> Reservation:
        limit = self._spec.config.max_tokens
        if self.chooses_limit:
            limit = self._our_limit(sent, least, most, concurrency)
        worst = self.worst_case(sent, limit)
        if worst is not None:
            return Reservation(limit, worst, input_tokens=sent)
        return Reservation(limit, self._dearest or 0.0, bounded=False, input_tokens=sent)

    def _our_limit(self, sent: int, least: int, most: int, concurrency: int) -> int:
        """As high as the money allows at full speed. Speed gives way before the limit gets too low."""
        least = min(max(least, self.longest_reply, LEAST_LIMIT), most)
        roomy = min(max(HEADROOM * least, MODEST_LIMIT), most)
        if self.worst_case(sent, roomy) is None:
            return roomy
        usual = min(max(USUAL_LIMIT, 2 * least), most)
        share = self.account.left * SHARE_IN_FLIGHT / concurrency
        at_full_speed = self.largest_limit(sent, share, min(roomy, usual), usual)
        return self.largest_limit(sent, self.account.left, least, at_full_speed)

    def _may_start(self, wanted: Reservation) -> bool:
        account = self.account
        if wanted.dollars > account.free + 2 * ROUNDING:
            return False
        if not wanted.bounded:
            # One at a time under each budget, so that only one can pass the cap.
            return not any(each.unbounded_calls for each in account.budgets[0].accounts)
        if self._dearest is None and not self._lacks_cost and account.reserved > ROUNDING:
            return account.reserved + wanted.dollars <= account.left * SHARE_BEFORE_A_BILL
        return True

    def _why_no_cost(self) -> str:
        prefix, model = self._spec.flag_prefix, self._spec.model
        if self.price is not None:
            return f"{model} reports no tokens, so only {flag(prefix + 'max_tokens')} can bound its cost."
        return (
            f"No price is known for {model} and it reports no cost, so a cap cannot be kept. "
            f"Give {flag(prefix + 'price')} INPUT,OUTPUT."
        )
