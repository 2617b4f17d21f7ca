"""`--dry-run`: how much a run would ask, and what that would cost."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev
from typing import TypeAlias

from spot_diff_bench.core.case import Usage
from spot_diff_bench.core.messages import counted, dollars
from spot_diff_bench.models.money.prices import REPORTED, Price, cost_of, find_price
from spot_diff_bench.models.money.tokens import Tokens, input_tokens
from spot_diff_bench.models.registry import Choice
from spot_diff_bench.runs.asking import probe
from spot_diff_bench.runs.asking.accounts import account_of
from spot_diff_bench.runs.planning.jobs import Job
from spot_diff_bench.runs.planning.plan import Plan
from spot_diff_bench.stored.records import Response

Range: TypeAlias = tuple[float, float]

SHORT_REPLY, LONG_REPLY = 10, 4000
"""Output tokens, where none have been measured and no cap says otherwise."""
_JUDGE_INPUT = Tokens(400, 600, 2000)
_FEW_MEASURED = 3
"""Fewer calls than this say nothing of their spread."""


@dataclass(frozen=True)
class Estimate:
    requests: int
    """To the model, the probe included and retries not."""
    already_answered: int
    images: int
    input_tokens: int
    max_output_tokens: int | None
    """None without a token cap."""
    judge_requests: int
    gated: bool
    warnings: list[str]
    cost: Range | None = None
    """Of what is still to ask, the judge included: dollars, from low to high. None if a price is unknown."""
    basis: str = ""
    """What the cost rests on, or why it is unknown."""
    spent: float = 0.0
    """By the folder so far."""
    max_cost: float | None = None
    provider: str = ""
    queued: int = 0
    """Requests in open batches. They are paid for, and in none of the other figures."""

    def describe(self) -> str:
        answered = f" ({self.already_answered:,} more are already answered)" if self.already_answered else ""
        output = "not capped" if self.max_output_tokens is None else f"at most {self.max_output_tokens:,}"
        lines = [
            f"{self.requests:,} requests with {self.images:,} images{answered}",
            f"Input tokens: about {self.input_tokens:,}",
            f"Output tokens: {output} (--max-tokens)",
        ]
        if self.queued:
            lines.append(f"{self.queued:,} more wait in open batches")
        if self.judge_requests:
            lines.append(f"Up to {self.judge_requests:,} more requests to the judge, with no images")
        lines.append(
            f"Cost: {' to '.join(map(dollars, self.cost)) if self.cost else 'unknown'} ({self.basis})"
        )
        if self.spent:
            lines.append(f"Spent so far: {dollars(self.spent)}")
        if self.cost and self.max_cost is not None and self.spent + self.cost[1] > self.max_cost:
            surely = self.spent + self.cost[0] > self.max_cost
            lines.append(
                f"The cap of {dollars(self.max_cost)} {'will' if surely else 'may'} stop the run early."
            )
        if self.gated:
            lines.append(
                "These are the unaided figures. Under --tools diff a pair takes no call, or several."
            )
        return "\n".join([*lines, *(f"Warning: {warning}" for warning in self.warnings)])


def estimate_plan(plan: Plan) -> Estimate:
    return estimate_jobs(plan, plan.unsent, plan.needs_probe, len(plan.jobs) - len(plan.to_ask))


def estimate_jobs(plan: Plan, jobs: Sequence[Job], with_probe: bool, answered: int) -> Estimate:
    model, judge, earlier = plan.model, plan.judge, plan.earlier
    asked = [(job.case.track, job.wording.prompt, [job.case.size] * len(job.case.images)) for job in jobs]
    asked += [("", probe.PROMPT, [probe.SIZE] * 2)] * with_probe
    tokens = [
        (track, input_tokens(text, sizes, model.model, model.options.detail)) for track, text, sizes in asked
    ]
    tracks = {case.id: case.track for case in plan.cases}
    cost, basis = _cost(
        model, tokens, list(earlier.responses.values()) if earlier else [], tracks, plan.options.batch
    )
    if judge and plan.to_judge:
        verdicts = [(job.case.track, _JUDGE_INPUT) for job in plan.to_judge]
        more, judge_basis = _cost(judge, verdicts, earlier.judge_calls if earlier else [], tracks)
        cost = cost and more and (cost[0] + more[0], cost[1] + more[1])
        basis += f". The judge: {judge_basis.replace('--', '--judge-')}"
    cap = plan.settings.max_tokens
    return Estimate(
        requests=len(asked),
        already_answered=answered,
        images=sum(len(sizes) for *_, sizes in asked),
        input_tokens=sum(count.likely for _, count in tokens),
        max_output_tokens=None if cap is None else cap * len(asked),
        judge_requests=len(plan.to_judge),
        gated=bool(plan.settings.tools),
        warnings=plan.settings.warnings,
        cost=cost and (round(cost[0], 9), round(cost[1], 9)),
        basis=basis,
        spent=account_of(plan).spent,
        max_cost=plan.settings.max_cost,
        provider=model.provider,
        queued=sum(len(batch.questions) for batch in plan.open_batches),
    )


def _cost(
    choice: Choice,
    asked: Sequence[tuple[str, Tokens]],
    calls: Sequence[Response],
    tracks: Mapping[str, str],
    batch: bool = False,
) -> tuple[Range | None, str]:
    price = find_price(choice, batch)
    if not asked or (choice.free and price is None):
        return (0.0, 0.0), "nobody bills its calls" if asked else "nothing is left to ask"
    measured: dict[str, list[float]] = {}
    for line in calls:
        if not line.failed and line.case_id in tracks and (cost := _today(line, price)) is not None:
            measured.setdefault(tracks[line.case_id], []).append(cost)
    pooled = [cost for costs in measured.values() for cost in costs]
    if price is None and not pooled:
        return None, f"no price is known for {choice.model}: give --price INPUT,OUTPUT"

    outputs = [line.usage.output_tokens for line in calls if not line.failed and line.usage.output_tokens]
    cap = choice.options.max_tokens
    short, long = (min(outputs), 2 * max(outputs)) if outputs else (SHORT_REPLY, cap or LONG_REPLY)
    short, long = min(short, cap or short), min(long, cap or long)
    ranges, guessed = [], []
    for track, n in Counter(track for track, _ in asked).items():
        if track in measured:
            ranges.append(_like(measured[track], n))
        elif price is None:
            ranges.append((n * min(pooled) / 2, n * max(pooled) * 2))
        else:
            guessed += [tokens for name, tokens in asked if name == track]
            for tokens, count in Counter(tokens for name, tokens in asked if name == track).items():
                least, most = Usage(tokens.least, short), Usage(tokens.most, long)
                ranges.append((count * price.of(least), count * price.of(most)))
    grounds = [price.source] if price else []
    grounds += [f"from {counted(len(pooled), 'measured call')}"] * bool(pooled)
    if guessed:
        fewest, _, most_tokens = map(sum, zip(*guessed, strict=True))
        grounds.append(
            f"{'for the rest, ' * bool(pooled)}{fewest:,} to {most_tokens:,} input tokens, "
            f"and replies of {short:,} to {long:,} tokens each"
        )
    return (sum(low for low, _ in ranges), sum(high for _, high in ranges)), "; ".join(grounds)


def _today(line: Response, price: Price | None) -> float | None:
    """What a call like this one would cost now."""
    if line.calls == 0:
        return 0.0
    usage = line.usage
    if price is None or line.cost_source in (REPORTED, None):
        return cost_of(usage, price)
    return price.of(usage)


def _like(costs: Sequence[float], n: int) -> Range:
    """Of `n` more calls like these: two standard errors either way."""
    mean = fmean(costs)
    if len(costs) < _FEW_MEASURED:
        return n * mean / 2, n * mean * 2
    margin = max(2 * stdev(costs) * sqrt(1 / len(costs) + 1 / n), 0.05 * mean)
    return n * max(mean - margin, min(costs) / 2), n * (mean + margin)
