"""A ranking in the words and columns that the terminal and the page share."""

from collections.abc import Iterator

from spot_diff_bench.core.messages import counted
from spot_diff_bench.reports.ranking.standings import Bargain, Ranking
from spot_diff_bench.reports.words import UNKNOWN, duration, price, with_aid
from spot_diff_bench.scoring.floors import could_be_guessing
from spot_diff_bench.scoring.index import DEFAULT_PROFILE
from spot_diff_bench.scoring.lineup import INDEX, SHARE_RIGHT, Standing
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.scoring.own_words import (
    out_of,
    percent,
    points,
    points_at_most,
    points_between,
    share_between,
)

CASES_PRICED = 1000
COLUMNS_NOTE = (
    f'"{CASES_PRICED:,} cases" is what that many would cost. "Time" is the median for one case, and 95% of '
    'cases took "p95" or less. "No answer" is the share of replies that were cut off or unreadable.'
)
SIMPLE_NOTE = "A simple form is an easier question, for a model that cannot do the usual one."
_MOST_NAMED = 3


def figure_name(ranking: Ranking) -> str:
    if ranking.figure is None:
        return "limits won or tied"
    return ranking.figure + ("" if ranking.profile == DEFAULT_PROFILE else f" ({ranking.profile})")


def basis(ranking: Ranking) -> str:
    if ranking.figure is None:
        return (
            "Limits have no common unit, so there is no overall rank. "
            "A model wins or ties a limit if it is the best there, or too close to the best to call. "
            "Only limits that every model was asked count."
        )
    shared = f"{counted(ranking.cases, 'case')} that all have answered"
    is_tied = any(standing.tied for standing in ranking.standings)
    ties = " Models that share a rank (=) are too close to tell apart." if is_tied else ""
    if ranking.figure == SHARE_RIGHT:
        return f"Ranked on the {shared}. Each counts once. Guessing gets {percent(ranking.floor or 0)}.{ties}"
    return (
        f"Ranked on the {shared}, in {counted(len(ranking.tracks), 'track')}. "
        + ("" if ranking.figure == INDEX else "This mean score is not the leaderboard's index. ")
        + f"Guessing earns {ranking.floor:.3f}.{' A point is 0.01.' if ranking.bargain else ''}{ties}"
    )


def verdict(ranking: Ranking) -> Iterator[str]:
    """Who is first, and whether a cheaper model is shown to be nearly as good."""
    first = ranking.standings[0]
    models = [standing for standing in ranking.standings if standing.competes]
    if len(models) < 2:
        return
    if ranking.figure is None:
        most = ranking.limits_led(0)
        best = [model for place, model in enumerate(models) if ranking.limits_led(place) == most]
        if most:
            verb = "wins or ties" if len(best) == 1 else "each win or tie"
            limits = counted(len(ranking.common_limits), "limit")
            yield f"{_listed(best)} {verb} {most} of the {limits} that all were asked."
        return
    if could_be_guessing(first.ci95, ranking.floor):
        yield "No model can be told from guessing on these cases."
        return
    best = [model for model in models if model.rank == 1]
    if len(best) == 1:
        yield f"{first.name} is the best, by {_first_lead(ranking, models[1])} over {models[1].name}."
        if first.cost is not None and models[1].cost is not None:
            yield f"They cost {cost_of_many(first)} and {cost_of_many(models[1])} for {CASES_PRICED:,} cases."
        return
    yield f"{_listed(best)} are tied for first."
    if ranking.bargain:
        yield _bargain(ranking, ranking.bargain)


def _bargain(ranking: Ranking, bargain: Bargain) -> str:
    costs = {standing.name: cost_of_many(standing) for standing in ranking.standings}
    rival = "an unknown sum" if costs[bargain.rival] == UNKNOWN else costs[bargain.rival]
    prices = f"costs {costs[bargain.name]} for {CASES_PRICED:,} cases, against {rival} for {bargain.rival}"
    worst = points_at_most(bargain.behind.ci[1])
    if bargain.recommended:
        return f"Choose {bargain.name}: it {prices}, and at worst it scores {worst} lower."
    words = f"{bargain.name} {prices}, but it may score as much as {worst} lower."
    if more := bargain.behind.more_cases_to_choose:
        words += f" It would take about {counted(more, 'more case')} to settle which to choose."
    return words


def _first_lead(ranking: Ranking, over: Standing) -> str:
    assert over.behind is not None
    if ranking.figure == SHARE_RIGHT:
        return f"{points(over.behind.difference)} ({points_between(over.behind.ci)})"
    return f"{over.behind.difference:.3f} ({over.behind.ci[0]:.3f} to {over.behind.ci[1]:.3f})"


def cost_of_many(standing: Standing) -> str:
    cost = None if standing.cost is None else standing.cost * CASES_PRICED
    return f"${cost:,.2f}" if cost is not None and cost >= 0.1 else price(cost)


def headings(ranking: Ranking) -> list[str]:
    scores = [figure_name(ranking), "95% interval"] if ranking.figure else [figure_name(ranking)]
    return ["rank", "model", *scores, f"{CASES_PRICED:,} cases", "time", "p95", "no answer"]


def cells(ranking: Ranking, place: int) -> list[str]:
    standing = ranking.standings[place]
    score, latency = standing.score, standing.score.latency
    if ranking.figure == SHARE_RIGHT and score.own and standing.ci95:
        scores = [out_of(score.own.right, score.own.n), share_between(standing.ci95)]
    elif standing.ci95:
        scores = [f"{standing.mean:.3f}", f"{standing.ci95[0]:.2f} to {standing.ci95[1]:.2f}"]
    else:
        common = 0 if standing.baseline else len(ranking.common_limits)
        scores = [f"{ranking.limits_led(place)} of {common}" if common else "-"]
    return [
        standing.shown_rank,
        with_aid(f"{standing.name} (baseline)" if standing.baseline else standing.name, score),
        *scores,
        "-" if standing.baseline and standing.cost is None else cost_of_many(standing),
        *((duration(latency.median), duration(latency.p95)) if latency else ("-", "-")),
        no_answer(score),
    ]


def no_answer(score: Score) -> str:
    counts = [track.status for track in score.tracks.values()]
    unread = sum(status["unparsed"] + status["truncated"] for status in counts)
    replied = unread + sum(status["answered"] for status in counts)
    return "<1%" if 0 < unread < replied / 100 else f"{unread / max(replied, 1):.0%}"


def short_name(standing: Standing) -> str:
    """Without the organisation, as in Qwen/Qwen3-VL, where a letter stands beside it."""
    return standing.name.removeprefix(standing.score.model.rpartition("/")[0] + "/")


def letter(place: int) -> str:
    """A to Z, then AA, as a spreadsheet counts."""
    rounds, last = divmod(place, 26)
    return (letter(rounds - 1) if rounds else "") + chr(ord("A") + last)


def cautions(ranking: Ranking) -> Iterator[str]:
    """The ranking's own, then each run's. One that several runs have is said once."""
    yield from ranking.notes
    yield from (f"{run.name} is left out: {run.why}" for run in ranking.left_out)
    holders: dict[str, list[Standing]] = {}
    for standing in ranking.standings:
        for warning in standing.score.warnings:
            holders.setdefault(warning, []).append(standing)
    yield from (f"{_listed(standings)}: {warning}" for warning, standings in holders.items())


def _listed(standings: list[Standing]) -> str:
    *names, last = (standing.name for standing in standings)
    if len(names) > _MOST_NAMED:
        names, last = names[:_MOST_NAMED], f"{len(standings) - _MOST_NAMED} more"
    return f"{', '.join(names)} and {last}" if names else last
