"""Runs put in order. Every tie is decided by the test of `compare`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from spot_diff_bench.reports.chart.rows import Row, limit_rows
from spot_diff_bench.reports.ranking.model import Cell, Line, Ranking, Standing
from spot_diff_bench.scoring.comparison import BASELINE_ADAPTERS, Gap, find_gaps, paired_samples, shared_ranks
from spot_diff_bench.scoring.index import Profile, weighted_mean
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.limits import MEASURED, ratio_of
from spot_diff_bench.scoring.model import Threshold, rounded
from spot_diff_bench.scoring.ranking import overall, overall_weights
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.summary import interval

_Gaps = Callable[[int, int], tuple[dict[str, Gap], Gap | None]]


def rank_scores(named: Mapping[str, ScoredRun], profile: Profile) -> Ranking:
    """The runs hold the same cases, each with its reply."""
    figure, weights = overall_weights(list(named.values()), profile)
    means = {name: overall(run, weights) for name, run in named.items()}
    order = sorted(named, key=lambda name: (_is_baseline(named[name]), -rounded(means[name].mean), name))
    runs = [named[name] for name in order]
    rivals = _rivals(runs)

    @cache
    def gaps(a: int, b: int) -> tuple[dict[str, Gap], Gap | None]:
        return find_gaps(paired_samples(runs[a], runs[b]), weights)

    standings = [
        _standing(name, named[name]).model_copy(
            update={"mean": rounded(means[name].mean), "ci95": interval(means[name])}
        )
        for name in order
    ]
    ranks = shared_ranks(rivals, lambda a, b: _is_better(gaps(a, b)[1]))
    for place, rank in zip(rivals, ranks, strict=True):
        standing = standings[place]
        standing.rank, standing.tied = rank, ranks.count(rank) > 1
        standing.behind = gaps(0, place)[1] if place else None
    floors = {name: track.floor for name, track in runs[0].score.tracks.items()}
    return Ranking(
        figure=figure,
        profile=profile.name,
        weights=dict(weights),
        floor=rounded(weighted_mean(floors, weights)),
        cases=len(runs[0].stored.cases),
        standings=standings,
        tracks=[_track_line(name, runs, gaps) for name in runs[0].cases],
        limits=_limit_lines(runs),
        left_out=[],
        notes=list(_unlike(order, runs)),
    )


def rank_limits(named: Mapping[str, ScoredRun], profile: Profile) -> Ranking:
    """Limits have no common unit, so there is no rank. The order is by how many of them a run leads."""
    lines = _limit_lines(list(named.values()))
    led = {name: sum(line.cells[place].leads for line in lines) for place, name in enumerate(named)}
    order = sorted(named, key=lambda name: (_is_baseline(named[name]), -led[name], name))
    runs = [named[name] for name in order]
    return Ranking(
        figure=None,
        profile=profile.name,
        weights={},
        floor=None,
        cases=0,
        standings=[_standing(name, named[name]) for name in order],
        tracks=[],
        limits=_limit_lines(runs),
        left_out=[],
        notes=list(_unlike(order, runs)),
    )


def _standing(name: str, run: ScoredRun) -> Standing:
    return Standing(name=name, folder=str(run.stored.folder), baseline=_is_baseline(run), score=run.score)


def _is_baseline(run: ScoredRun) -> bool:
    return run.score.adapter in BASELINE_ADAPTERS


def _rivals(runs: Sequence[ScoredRun]) -> list[int]:
    return [place for place, run in enumerate(runs) if not _is_baseline(run)]


def _is_better(gap: Gap | None) -> bool:
    return gap is not None and gap.verdict == "better"


def _track_line(name: str, runs: Sequence[ScoredRun], gaps: _Gaps) -> Line:
    scores = [run.score.tracks[name].score or 0.0 for run in runs]
    leaders = _leaders(_rivals(runs), scores.__getitem__, lambda a, b: _is_better(gaps(a, b)[0][name]))
    cells = [Cell(text=f"{score:.2f}", leads=place in leaders) for place, score in enumerate(scores)]
    return Line(title=name, cells=cells)


def _limit_lines(runs: Sequence[ScoredRun]) -> list[Line]:
    lines = []
    for row in limit_rows(runs):
        measured = [p for p in _rivals(runs) if (limit := row.limits[p]) and limit.crossing in MEASURED]
        leaders = _leaders(measured, partial(_sight, row), partial(_sees_further, row))
        cells = [_limit_cell(row, limit, place in leaders) for place, limit in enumerate(row.limits)]
        lines.append(Line(title=row.title, cells=cells))
    return lines


def _limit_cell(row: Row, limit: Threshold | None, leads: bool) -> Cell:
    if limit is None:
        return Cell(text="-")
    # A run that fails even the easiest level is never marked as the leader.
    leads = leads and limit.crossing != "worse_than"
    return Cell(text=word_limit(row.axis, limit).brief, leads=leads)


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


def _unlike(names: Sequence[str], runs: Sequence[ScoredRun]) -> Iterator[str]:
    # Each model is asked for boxes in its own convention, which is no difference in the task.
    variants = [run.score.variant.model_dump(exclude={"coords"}) for run in runs]
    if differing := [name for name in variants[0] if len({variant[name] for variant in variants}) > 1]:
        yield f"The runs were asked or judged differently ({', '.join(differing)}), so the tasks differ too."
    if assisted := [name for name, run in zip(names, runs, strict=True) if run.score.tools]:
        yield (
            f"{', '.join(assisted)} had the help of the diff, which raises what guessing earns. "
            "That is the score of a system, and not of the model's sight."
        )
