"""`--dry-run`: how much a run would ask, and what that would cost."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from statistics import fmean, stdev
from typing import TypeAlias

from spot_diff_bench.core.case import Usage
from spot_diff_bench.core.config import flag
from spot_diff_bench.core.messages import counted, dollars
from spot_diff_bench.models.money.budget import Account
from spot_diff_bench.models.money.prices import REPORTED, Price, cost_of, find_price
from spot_diff_bench.models.money.tokens import Tokens, input_tokens
from spot_diff_bench.models.registry import ModelSpec
from spot_diff_bench.runs.image_notes import image_notes
from spot_diff_bench.runs.jobs import Job
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.runs.shrinking import Shrinking
from spot_diff_bench.runs.sources import Chart
from spot_diff_bench.runs.staircase import make_chart_case
from spot_diff_bench.runs.warm_up import WarmUp
from spot_diff_bench.stored.folder import read_unbilled
from spot_diff_bench.stored.records import Response
from spot_diff_bench.stored.run import StoredRun

Range: TypeAlias = tuple[float, float]

SHORT_REPLY, LONG_REPLY = 10, 4000
"""Output tokens, where none have been measured and no limit says otherwise."""
_JUDGE_INPUT = Tokens(400, 600, 2000)
_FEW_MEASURED = 3
"""Fewer calls than this say nothing of their spread."""


@dataclass(frozen=True)
class Estimate:
    requests: int
    """To the model, the warm-up included and retries not."""
    already_answered: int
    images: int
    input_tokens: int
    max_output_tokens: int | None
    """None without a token limit."""
    judge_requests: int
    gated: bool
    warnings: list[str]
    cost: Range | None = None
    """Of what is still to ask, the judge included: dollars, from low to high. None if a price is unknown."""
    basis: str = ""
    """What the cost rests on, or why it is unknown."""
    spent: float = 0.0
    """What the folder has been billed so far."""
    held: float = 0.0
    """What the cap also counts: the worst case of open batches, and of calls whose bill never came."""
    max_cost: float | None = None
    provider: str = ""
    queued: int = 0
    """Requests in open batches. They are paid for, and in none of the other figures."""
    warm_up: int = 0
    """Of the requests. A model that stumbles on the warm-up's easy cases is given more of them."""
    notes: Sequence[str] = ()
    """Which of the user's images would be sent, and where."""

    def describe(self) -> str:
        answered = f" ({self.already_answered:,} more are already answered)" if self.already_answered else ""
        output = "not capped" if self.max_output_tokens is None else f"at most {self.max_output_tokens:,}"
        lines = [
            f"{self.requests:,} requests with {self.images:,} images{answered}",
            f"Input tokens: about {self.input_tokens:,}",
            f"Output tokens: {output} (--max-tokens)",
        ]
        if self.warm_up:
            lines.append(
                f"{self.warm_up:,} of the requests are the warm-up. A model that stumbles takes more."
            )
        if self.queued:
            lines.append(f"{self.queued:,} more wait in open batches")
        if self.judge_requests:
            lines.append(f"Up to {self.judge_requests:,} more requests to the judge, with no images")
        lines.append(
            f"Cost: {' to '.join(map(dollars, self.cost)) if self.cost else 'unknown'} ({self.basis})"
        )
        if self.spent:
            lines.append(f"Spent so far: {dollars(self.spent)}")
        if self.held:
            lines.append(f"Held for open batches, and for calls whose bill never came: {dollars(self.held)}")
        committed = self.spent + self.held
        if self.cost and self.max_cost is not None and committed + self.cost[1] > self.max_cost:
            surely = committed + self.cost[0] > self.max_cost
            lines.append(
                f"The cap of {dollars(self.max_cost)} {'will' if surely else 'may'} stop the run early."
            )
        if self.gated:
            lines.append(
                "These are the unaided figures. Under --tools diff a pair takes no call, or several."
            )
        lines += [f"Note: {note}" for note in self.notes]
        return "\n".join([*lines, *(f"Warning: {warning}" for warning in self.warnings)])


def stored_account(run: StoredRun | None, plan: Plan | None = None) -> Account:
    """What a folder has spent. Calls that were made with no price count at the plan's."""
    if run is None:
        return Account()
    model = find_price(plan.model) if plan else None
    judge = find_price(plan.judge) if plan and plan.judge else None
    billed = [cost_of(line.usage, model, line.served) for line in run.model_calls]
    billed += [cost_of(line.usage, judge, line.served) for line in run.judge_calls]
    queued = sum(batch.pledged for batch in run.batches)
    return Account(sum(filter(None, billed), 0.0), read_unbilled(run.folder), queued)


def estimate_plan(plan: Plan) -> Estimate:
    """An eye chart and a search are taken to use all of their calls."""
    model, judge, earlier = plan.model, plan.judge, plan.earlier
    jobs_of = {"run": _listed_jobs, "eyechart": _chart_jobs, "shrink": _search_jobs}
    jobs, answered = jobs_of[plan.settings.command](plan)
    warm_up = WarmUp(plan).expected_jobs() if jobs else []
    asked = [*jobs, *warm_up]
    tokens = [
        (job.case.track, input_tokens(job.wording.prompt, _sizes(job), model.model, model.config.detail))
        for job in asked
    ]
    tracks = {case.id: case.track for case in plan.cases}
    cost, basis = _cost(model, tokens, list(plan.responses.values()), tracks, plan.config.batch)
    to_judge = [*(job for job in jobs if job.wording.judged), *plan.to_judge()]
    if judge and to_judge:
        verdicts = [(job.case.track, _JUDGE_INPUT) for job in to_judge]
        more, judge_basis = _cost(judge, verdicts, earlier.judge_calls if earlier else [], tracks)
        cost = cost and more and (cost[0] + more[0], cost[1] + more[1])
        basis += f". The judge: {judge_basis}"
    limit, account = plan.settings.max_tokens, stored_account(plan.found, plan)
    return Estimate(
        requests=len(asked),
        already_answered=answered,
        images=sum(len(job.case.images) for job in asked),
        input_tokens=sum(count.likely for _, count in tokens),
        max_output_tokens=None if limit is None else limit * len(asked),
        judge_requests=len(to_judge),
        gated=bool(plan.settings.tools),
        warnings=plan.settings.warnings,
        notes=list(image_notes(plan)) if jobs else [],
        cost=cost and (round(cost[0], 9), round(cost[1], 9)),
        basis=basis,
        spent=account.billed,
        held=account.committed - account.billed,
        max_cost=plan.settings.max_cost,
        provider=model.provider,
        queued=sum(len(batch.questions) for batch in plan.open_batches),
        warm_up=len(warm_up),
    )


def _listed_jobs(plan: Plan) -> tuple[list[Job], int]:
    """The jobs to ask, and the number that are answered."""
    jobs, queued = plan.to_ask(), {key for batch in plan.open_batches for key in batch.questions}
    return jobs, sum(job.key not in queued for job in plan.jobs) - len(jobs)


def _search_jobs(plan: Plan) -> tuple[list[Job], int]:
    answered = sum(not line.failed for line in plan.responses.values())
    return Shrinking(plan, plan.responses).expected_jobs(), answered


def _chart_jobs(plan: Plan) -> tuple[list[Job], int]:
    """One case of each limit stands for the rest."""
    chart = Chart(plan, plan.responses, [forms[0] for forms in plan.new_limits])
    jobs, answered = [], len(plan.cases)
    for staircase in chart.staircases:
        again = chart.reopened(staircase)
        answered -= len(again)
        if draws := staircase.next_draws() or again:
            job = chart.job(make_chart_case(draws[0]))
            sizes = [image.size for image in plan.images_for(staircase.limit)] or [job.case.size]
            for index in range(draws[0].index, draws[0].index + chart.calls_left(staircase)):
                jobs.append(replace(job, case=replace(job.case, size=sizes[index % len(sizes)])))
    return jobs, answered


def _sizes(job: Job) -> list[tuple[int, int]]:
    return [job.sending.size_of(job.case.size)] * len(job.case.images)


def _cost(
    spec: ModelSpec,
    asked: Sequence[tuple[str, Tokens]],
    calls: Sequence[Response],
    tracks: Mapping[str, str],
    batch: bool = False,
) -> tuple[Range | None, str]:
    price = find_price(spec, batch)
    if not asked or (spec.free and price is None):
        return (0.0, 0.0), "nobody bills its calls" if asked else "nothing is left to ask"
    measured: dict[str, list[float]] = {}
    for line in calls:
        if not line.failed and line.case_id in tracks and (cost := _today(line, price)) is not None:
            measured.setdefault(tracks[line.case_id], []).append(cost)
    pooled = [cost for costs in measured.values() for cost in costs]
    if price is None and not pooled:
        return (
            None,
            f"no price is known for {spec.model}: give {flag(spec.flag_prefix + 'price')} INPUT,OUTPUT",
        )

    outputs = [line.usage.output_tokens for line in calls if not line.failed and line.usage.output_tokens]
    cap = spec.config.max_tokens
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
    if pooled:
        grounds.append(f"from {counted(len(pooled), 'measured call')}")
    if guessed:
        fewest, _, most_tokens = map(sum, zip(*guessed, strict=True))
        grounds.append(
            f"{'for the rest, ' if pooled else ''}{fewest:,} to {most_tokens:,} input tokens, "
            f"and replies of {short:,} to {long:,} tokens each"
        )
    return (sum(low for low, _ in ranges), sum(high for _, high in ranges)), "; ".join(grounds)


def _today(line: Response, price: Price | None) -> float | None:
    """What a call like this one would cost now."""
    if line.calls == 0:
        return 0.0
    usage = line.usage
    if price is None or line.cost_source in (REPORTED, None):
        return cost_of(usage, price, line.served)
    return price.of(usage, line.served)


def _like(costs: Sequence[float], n: int) -> Range:
    """Of `n` more calls like these: two standard errors either way."""
    mean = fmean(costs)
    if len(costs) < _FEW_MEASURED:
        return n * mean / 2, n * mean * 2
    margin = max(2 * stdev(costs) * sqrt(1 / len(costs) + 1 / n), 0.05 * mean)
    return n * max(mean - margin, min(costs) / 2), n * (mean + margin)
