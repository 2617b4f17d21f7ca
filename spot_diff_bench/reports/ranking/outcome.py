"""What a sweep would cost, and how it ended."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from spot_diff_bench.core.messages import dollars
from spot_diff_bench.reports.ranking.standings import Ranking
from spot_diff_bench.runs.estimate import Estimate, Range


def total_cost(estimates: Collection[Estimate]) -> Range | None:
    """None if any is unknown."""
    known = [each.cost for each in estimates if each.cost]
    return (sum(c[0] for c in known), sum(c[1] for c in known)) if len(known) == len(estimates) else None


def range_in_words(cost: Range | None) -> str:
    return " to ".join(map(dollars, cost)) if cost else "unknown"


@dataclass(frozen=True)
class SweepEstimate:
    runs: Mapping[str, Estimate]
    """By their folders' names."""
    spent: float
    max_cost: float | None

    @property
    def cost(self) -> Range | None:
        return total_cost(self.runs.values())

    def outlook(self) -> str:
        """Whether the budget is enough."""
        if self.max_cost is None:
            return "There is no budget. Set one with max_cost, or --max-cost."
        left = max(self.max_cost - self.spent, 0)
        budget = f"The budget of {dollars(self.max_cost)}"
        budget += f", with {dollars(left)} left," if self.spent else ""
        priced = total_cost([run for run in self.runs.values() if run.cost])
        assert priced is not None
        what = "it" if self.cost else f"those with a price ({range_in_words(priced)})"
        unknown = "" if self.cost else " A model with no price is stopped, unless it reports its cost."
        if not (self.cost or priced[1]):
            return f"{budget} holds all the same.{unknown}"
        if priced[1] <= left:
            return f"{budget} should cover {what}.{unknown}"
        least, most = (min(left / cost, 1) if cost else 1 for cost in reversed(priced))
        return (
            f"{budget} covers about {least:.0%} to {most:.0%} of {what}. "
            f"The models advance together, and stop at about the same case.{unknown}"
        )


@dataclass
class Sweep:
    spent: float
    """What was billed, in dollars, across resumes."""
    held: float
    """What the budget also counts: the worst case of open batches, and of calls whose bill never came."""
    max_cost: float | None
    stopped_at_cap: bool
    to_finish: Range | None
    """An estimate, without the models that stopped for want of a price."""
    complete: bool
    """Every model has answered all that it was to be asked."""
    problems: dict[str, str]
    """Why a model stopped or lacks replies, by its folder's name."""
    unpriced: bool = False
    """Some calls to an API have no known cost, and are not in `spent`."""
    ranking: Ranking | None = None
    """None if there is nothing to rank, as when no model has replied."""
    page: Path | None = None

    def money(self) -> Iterator[str]:
        budget = "" if self.max_cost is None else f" of {dollars(self.max_cost)}"
        if self.unpriced and not self.spent:
            yield "The cost is unknown: these calls have no price."
        else:
            more = ", and more on calls with no price" if self.unpriced else ""
            yield f"Spent {dollars(self.spent)}{budget}{more}."
        if self.held >= 0.00005:
            yield f"Up to {dollars(self.held)} more may be billed, for open batches or calls that were lost."
        if self.stopped_at_cap:
            cost = (
                f"Finishing would cost about {range_in_words(self.to_finish)}: the"
                if self.to_finish
                else "The"
            )
            yield f"The budget stopped the sweep. {cost} same command with a higher --max-cost goes on."
