"""Any number of runs as one ranking: on the cases that all have answered, or else by their limits."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from pydantic import BaseModel

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.core.messages import counted
from spot_diff_bench.reports.chart.rows import Row, limit_rows
from spot_diff_bench.scoring.comparison import how_to_share_cases
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.limits import MEASURED, ratio_of
from spot_diff_bench.scoring.lineup import SMALL_LOSS, UNREADABLE, Gap, Lineup, Overall, Standing, find_gaps
from spot_diff_bench.scoring.model import ReprArgs, Result, Score
from spot_diff_bench.scoring.own_words import out_of
from spot_diff_bench.scoring.results import grade_run
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.stored.run import StoredRun

LEAST_SHARE = 0.25
"""A run that failed with less of the fullest run's cases is left out, or it would cut them all that short."""
NOT_RUN = "not run"


class Cell(BaseModel):
    text: str
    detail: str = ""
    """The end of `text`, which a page sets smaller."""
    leads: bool = False
    """It is the best of the models that were asked this, or too close to the best to call."""


class Line(BaseModel):
    """One track's scores, or one limit."""

    title: str
    cells: list[Cell]
    """One for each standing."""
    common: bool = True
    """Every model that competes was asked this."""


class LeftOut(BaseModel):
    name: str
    why: str


class Bargain(BaseModel):
    """A run that is tied for first, and costs less than another that is."""

    name: str
    rival: str
    """Of the dearer runs, the one that could be furthest ahead of it."""
    behind: Gap
    """The rival's figure less its own."""
    recommended: bool
    """At worst it is `SMALL_LOSS` behind."""


class Ranking(Result, BaseModel):
    format: int = FORMAT
    figure: str | None
    """As `Overall.name`. None where the runs share no case, and only their limits compare."""
    profile: str
    weights: dict[str, float]
    floor: float | None
    """What guessing earns in that figure."""
    cases: int
    """That all the standings have answered."""
    standings: list[Standing]
    """The best first, and the baselines last."""
    bargain: Bargain | None = None
    """The cheapest that can be recommended, or else the cheapest."""
    groups: list[Line] = []
    """Of a user's own cases."""
    tracks: list[Line]
    limits: list[Line]
    left_out: list[LeftOut]
    notes: list[str]

    def __repr_args__(self) -> ReprArgs:
        return [("runs", len(self.standings)), ("first", self.standings[0].name), ("figure", self.figure)]

    @property
    def common_limits(self) -> list[Line]:
        """Only these are counted. Or two weak models, alone on the simple forms, would lead a strong one."""
        return [line for line in self.limits if line.common]

    def limits_led(self, place: int) -> int:
        return sum(line.cells[place].leads for line in self.common_limits)


def rank_runs(
    runs: Mapping[str, StoredRun], score: Callable[[StoredRun], tuple[ScoredRun, Profile]]
) -> Ranking:
    answered = {name: _answered_cases(run) for name, run in runs.items()}
    left_out = list(_too_few(runs, answered))
    for run in left_out:
        del answered[run.name]
    if not answered:
        raise InputError("No run has a reply, so there is nothing to rank.")
    charts = any(runs[name].settings.eyechart for name in answered)
    shared = set() if charts else set.intersection(*answered.values())
    scored = {name: score(_only_cases(runs[name], shared) if shared else runs[name]) for name in answered}
    profile = next(iter(scored.values()))[1]
    lineup = Lineup({name: scored[name][0] for name in sorted(scored)})
    ranking = _by_scores(lineup, profile) if shared else _by_limits(lineup, profile)
    ranking.left_out = left_out
    if shared:
        ranking.notes += _notes_on_sharing(runs, answered, len(shared))
    elif not charts and not ranking.limits:
        raise InputError(
            "These runs have no case in common and no limit, so nothing can be compared. "
            + how_to_share_cases([runs[name] for name in answered])
        )
    elif not charts:
        ranking.notes.insert(0, "No case is common to all of these runs, so only their limits are compared.")
    return ranking


def _answered_cases(run: StoredRun) -> set[str]:
    """The digests of the cases that lack no reply and no verdict."""
    return {
        result.case.digest()
        for results in grade_run(run).values()
        for result in results
        if all(attempt.status != "error" for attempt in result.attempts)
    }


def _only_cases(run: StoredRun, digests: Collection[str]) -> StoredRun:
    """Its calls stay whole, so that the total cost is still all that the run has spent."""
    cases = [case for case in run.cases if case.digest() in digests]
    ids = {case.id for case in cases}
    return replace(
        run,
        settings=run.settings.model_copy(update={"stopped_at_cap": None}),
        cases=cases,
        responses={key: line for key, line in run.responses.items() if key.case_id in ids},
        verdicts={key: line for key, line in run.verdicts.items() if key.case_id in ids},
    )


def _too_few(runs: Mapping[str, StoredRun], answered: Mapping[str, set[str]]) -> Iterator[LeftOut]:
    for name, run in runs.items():
        own, held = len(answered[name]), {case.digest() for case in run.cases}
        most = max(len(held & cases) for cases in answered.values())
        stop = run.settings.stopped_at_cap
        if not own:
            yield LeftOut(name=name, why="it has answered no case.")
        elif own < LEAST_SHARE * most and not run.settings.eyechart and not (stop and stop.to_finish):
            why = f"it has answered only {own:,} of its {counted(len(held), 'case')}."
            yield LeftOut(name=name, why=why)


def _notes_on_sharing(
    runs: Mapping[str, StoredRun], answered: Mapping[str, set[str]], shared: int
) -> Iterator[str]:
    most = max(map(len, answered.values()))
    if shared < most / 2:
        fewest = min(answered, key=lambda name: len(answered[name]))
        yield (
            f"The fullest run has answered {most:,} cases, and {fewest} only {len(answered[fewest]):,}. "
            "Without it, the others may be ranked on more."
        )
    for name in answered:
        # They may be the cases that it finds hard, so the reader must know.
        if failed := {line.case_id for line in runs[name].responses.values() if line.failed}:
            yield f"Calls to {name} failed on {counted(len(failed), 'case')}, left out for all."


def _by_scores(lineup: Lineup, profile: Profile) -> Ranking:
    overall = lineup.overall(profile)
    standings = lineup.standings(overall)
    first = lineup.runs[standings[0].name]
    names = [standing.name for standing in standings]
    gaps = cache(lambda a, b: lineup.gaps_in(overall, names[a], names[b]).tracks)

    def track_line(name: str) -> Line:
        scores = [standing.score.tracks[name].score or 0.0 for standing in standings]
        leaders = _leaders(
            _rivals(standings), scores.__getitem__, lambda a, b: gaps(a, b)[name].verdict == "better"
        )
        cells = [Cell(text=f"{score:.2f}", leads=place in leaders) for place, score in enumerate(scores)]
        return Line(title=name, cells=cells)

    return Ranking(
        figure=overall.name,
        profile=profile.name,
        weights=dict(overall.weights),
        floor=overall.floor,
        cases=len(first.stored.cases),
        standings=standings,
        bargain=_bargain(lineup, overall, standings),
        groups=_group_lines(lineup, standings),
        tracks=list(map(track_line, first.cases)),
        limits=_limit_lines(lineup, standings),
        left_out=[],
        notes=_notes(lineup, standings),
    )


def _bargain(lineup: Lineup, overall: Overall, standings: Sequence[Standing]) -> Bargain | None:
    """A run with no known price may be dearer, so a bargain must keep up with that too."""
    tied = [each for each in standings if each.rank == 1]
    costs = {each.name: each.cost for each in tied if each.cost is not None}
    cheapest = None
    for name in sorted(costs, key=costs.__getitem__):
        if costs[name] == max(costs.values()):
            break
        dearer = [each.name for each in tied if each.cost is None or each.cost > costs[name]]
        gaps = {other: gap for other in dearer if (gap := lineup.gaps_in(overall, other, name).overall)}
        rival = max(gaps, key=lambda other: gaps[other].ci[1])
        safe = gaps[rival].ci[1] <= SMALL_LOSS
        bargain = Bargain(name=name, rival=rival, behind=gaps[rival], recommended=safe)
        if safe:
            return bargain
        cheapest = cheapest or bargain
    return cheapest


def _group_lines(lineup: Lineup, standings: Sequence[Standing]) -> list[Line]:
    groups = [standing.score.own.groups for standing in standings if standing.score.own]
    names = [standing.name for standing in standings]
    gaps = cache(lambda a, b: find_gaps(lineup.group_differences(names[a], names[b]), None).tracks)

    def line(name: str) -> Line:
        tallies = [each[name] for each in groups]
        leaders = _leaders(
            _rivals(standings), lambda a: tallies[a].right, lambda a, b: gaps(a, b)[name].verdict == "better"
        )
        cells = [Cell(text=out_of(each.right, each.n), leads=n in leaders) for n, each in enumerate(tallies)]
        return Line(title=name, cells=cells)

    return list(map(line, groups[0] if groups else ()))


def _by_limits(lineup: Lineup, profile: Profile) -> Ranking:
    """Limits have no common unit, so there is no rank. The order is by how many of them a run leads."""
    standings = lineup.standings(None)
    lines = [line for line in _limit_lines(lineup, standings) if line.common]
    led = {each.name: sum(line.cells[place].leads for line in lines) for place, each in enumerate(standings)}
    standings.sort(key=lambda each: (each.baseline, each.unreadable, -led[each.name]))
    return Ranking(
        figure=None,
        profile=profile.name,
        weights={},
        floor=None,
        cases=0,
        standings=standings,
        tracks=[],
        limits=_limit_lines(lineup, standings),
        left_out=[],
        notes=_notes(lineup, standings),
    )


def _notes(lineup: Lineup, standings: Sequence[Standing]) -> list[str]:
    unread = [f"{each.name} gets no rank: {UNREADABLE}." for each in standings if each.unreadable]
    return [*lineup.notes_on_asking(), *unread]


def _rivals(standings: Sequence[Standing]) -> list[int]:
    return [place for place, standing in enumerate(standings) if standing.competes]


def _limit_lines(lineup: Lineup, standings: Sequence[Standing]) -> list[Line]:
    lines, rivals = [], _rivals(standings)
    rows = limit_rows([lineup.runs[standing.name] for standing in standings])
    for row in sorted(rows, key=lambda row: row.is_simple):
        asked = {place: limit for place in rivals if (limit := row.limits[place])}
        measured = [place for place, limit in asked.items() if limit.crossing in MEASURED]
        # A weak model is often alone on a simple form, which must not count as a lead over the others.
        alone = len(asked) == 1 < len(rivals)
        leaders = set() if alone else _leaders(measured, partial(_sight, row), partial(_sees_further, row))
        cells = [
            _limit_cell(row, place, each.score, place in leaders) for place, each in enumerate(standings)
        ]
        title = f"{row.title} (simple form)" if row.is_simple else row.title
        lines.append(Line(title=title, cells=cells, common=all(cells[p].text != NOT_RUN for p in rivals)))
    return lines


def why_no_limit(row: Row, score: Score) -> str:
    """For a run that the row holds no limit of: it was not asked, or its replies fit no curve."""
    track = score.tracks.get(row.track.name)
    for limit in (track and track.threshold) or ():
        if limit.series == row.series and limit.crossing == "no_fit":
            return f"no limit found; {limit.why_null}"
    return NOT_RUN


def _limit_cell(row: Row, place: int, score: Score, leads: bool) -> Cell:
    if (limit := row.limits[place]) is None:
        text = why_no_limit(row, score)
        return Cell(text=text, detail=text.partition("; ")[2])
    words = word_limit(row.axis, limit)
    detail = "; ".join(filter(None, [words.interval and f"({words.interval})", words.reliable]))
    text = (" " if words.interval else "; ").join(filter(None, [words.brief, detail]))
    # A run that fails even the easiest level is never marked as the leader.
    return Cell(text=text, detail=detail, leads=leads and limit.crossing != "worse_than")


def _sight(row: Row, place: int) -> float:
    limit = row.limits[place]
    level = limit.level if limit else None
    assert limit is not None and level is not None
    # A limit past the end of the axis sorts just beyond one measured at that end.
    beyond = {"better_than": 1e-6, "worse_than": -1e-6}.get(limit.crossing, 0)
    return beyond - row.scale.position(level)


def _sees_further(row: Row, a: int, b: int) -> bool:
    ours, theirs = row.limits[a], row.limits[b]
    assert ours is not None and theirs is not None
    return ratio_of(row.track.name, row.axis, ours, theirs).verdict == "better"


def _leaders(
    places: Sequence[int], merit: Callable[[int], float], is_ahead: Callable[[int, int], bool]
) -> set[int]:
    best = max(places, key=merit, default=0)
    return {place for place in places if place == best or not is_ahead(best, place)}
