"""From a stored run to its score. Nothing here writes a file."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from spot_diff_bench.core.case import Usage
from spot_diff_bench.core.config import Sampling
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import counted
from spot_diff_bench.datasets.freeze import Identity, Split
from spot_diff_bench.scoring.cautions import find_warnings
from spot_diff_bench.scoring.index import Profile, split_profiles
from spot_diff_bench.scoring.intervals import estimate
from spot_diff_bench.scoring.model import (
    IndexDetail,
    Score,
    TrackScore,
    rounded,
)
from spot_diff_bench.scoring.own import own_score
from spot_diff_bench.scoring.results import CaseResult, grade_run
from spot_diff_bench.scoring.signing import (
    CHART_SPLIT,
    chart_version,
    dataset_record,
    signature,
    variant_record,
)
from spot_diff_bench.scoring.spending import cost_of_run, latency_of_run
from spot_diff_bench.scoring.summary import interval, sample_of, summarise_track
from spot_diff_bench.scoring.thresholds import THRESHOLD_METHOD, form_of, track_thresholds
from spot_diff_bench.stored.records import GIVEN_UP
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import Track, all_track_names, get_track, track_of


@dataclass(frozen=True)
class ScoredRun:
    stored: StoredRun
    cases: Mapping[str, Sequence[CaseResult]]
    """By track."""
    score: Score
    split: Split | None = None
    """The one that the cases are all of, or a sample of."""

    def warnings_on(self, tracks: Collection[str]) -> list[str]:
        """As the score's, less those about other tracks."""
        graded = {name: cases for name, cases in self.cases.items() if name in tracks}
        scores = {name: self.score.tracks[name] for name in graded}
        return [*_shortfalls(self.stored), *find_warnings(self.stored, graded, scores)]

    def track(self, name: str, series: str | None = None) -> Track:
        """With a `series`, the form of the track that measures it, which has that series' axis."""
        track = _track_of(name, self.cases[name])
        return track if series is None else form_of(track, series)

    def score_by(self, threshold_method: int) -> Score:
        """The score with the thresholds that a release of that method stored."""
        if threshold_method == self.score.threshold_method:
            return self.score
        tracks = {}
        for name, track in self.score.tracks.items():
            found = track_thresholds(
                self.track(name), self.cases[name], self.score.eyechart, threshold_method
            )
            tracks[name] = track.model_copy(update={"threshold": found})
        return self.score.model_copy(update={"tracks": tracks, "threshold_method": threshold_method})


def score_run(run: StoredRun, identity: Identity, extra_profile: Profile | None = None) -> ScoredRun:
    """The score under each profile of the cases' split, and under `extra_profile` too."""
    settings, chart = run.settings, run.settings.eyechart
    # A limit that the model could not be given has no cases, and is still part of the score.
    unable: dict[str, list[CaseResult]] = {
        get_track(limit.track).name: [] for limit in (chart.limits if chart else ()) if limit.unable
    }
    found = unable | grade_run(run)
    if not found:
        raise InputError(f"{run.folder} holds no cases, so there is nothing to score.")
    graded = {name: found[name] for name in all_track_names() if name in found}
    tracks = {
        name: summarise_track(_track_of(name, cases), cases, name in identity.frozen, chart, settings.tools)
        for name, cases in graded.items()
    }
    vpi: dict[str, float | None] = {}
    details = {}
    for profile in [*split_profiles(identity.split), *([extra_profile] if extra_profile else [])]:
        why_null = (
            "an eye chart has none" if settings.eyechart else _why_null(profile, tracks, graded, identity)
        )
        index = None
        if not why_null:
            samples = [sample_of(track_of(graded[name][0].case), graded[name]) for name in profile.weights]
            index = estimate(samples, list(profile.weights.values()))
        vpi[profile.name] = rounded(index.mean) if index else None
        details[profile.name] = IndexDetail(
            weights=dict(profile.weights), ci95=interval(index) if index else None, why_null=why_null
        )
    dataset = dataset_record(identity, tracks)
    variant = variant_record(settings, settings.prompt, settings.judge)
    if chart:
        dataset = dataset.model_copy(update={"version": chart_version(chart), "split": CHART_SPLIT})
    score = Score(
        signature=signature(dataset, variant, settings.eyechart),
        eyechart=settings.eyechart,
        model=settings.model,
        date=settings.updated[:10],
        adapter=settings.adapter,
        **settings.model_dump(include=set(Sampling.model_fields)),
        tools=list(settings.tools),
        repeats=settings.repeats,
        dataset=dataset,
        variant=variant,
        threshold_method=THRESHOLD_METHOD,
        complete=not any(track.status["error"] for track in tracks.values()),
        own=own_score(graded, tracks),
        vpi=vpi,
        vpi_details=details,
        tracks=tracks,
        usage=_stored_usage(run.usage),
        judge_usage=_stored_usage(run.judge_usage) if settings.judge else None,
        cost=cost_of_run(run),
        latency=latency_of_run(run),
        stopped_at_cap=settings.stopped_at_cap,
        warnings=[*_shortfalls(run), *find_warnings(run, graded, tracks)],
    )
    return ScoredRun(run, graded, score)


def _track_of(name: str, cases: Sequence[CaseResult]) -> Track:
    """The form that the cases share, or the standard one where a chart holds several or none."""
    track = get_track(name)
    forms = [track_of(case.case) for case in (cases if track.other_forms else cases[:1])]
    return forms[0] if len(set(map(id, forms))) == 1 else track


def _shortfalls(run: StoredRun) -> Iterator[str]:
    if stop := run.settings.stopped_at_cap:
        yield stop.describe()
    if queued := sum(len(batch.questions) for batch in run.batches):
        yield f"Still in open batches: {counted(queued, 'request')}. The same `run` command collects them."
    lines = (*run.responses.values(), *run.verdicts.values())
    if ids := sorted(line.case_id for line in lines if line.finish_reason == GIVEN_UP):
        yield f"Given up after failed calls, and scored 0: {counted(len(ids), 'question')}, such as {ids[0]}."


def _why_null(
    profile: Profile,
    tracks: Mapping[str, TrackScore],
    graded: Mapping[str, Sequence[CaseResult]],
    identity: Identity,
) -> str | None:
    faults: dict[tuple[str, str], list[str]] = {}
    for name in profile.weights:
        if name not in tracks:
            fault = "is not included", "are not included"
        elif tracks[name].score is None:
            fault = "lacks replies", "lack replies"
        elif name in identity.sampled:
            fault = "is only a sample", "are only samples"
        elif name not in identity.frozen:
            fault = "has cases that are in no split", "have cases that are in no split"
        elif any(case.judged for case in graded[name]):
            fault = "used the open protocol", "used the open protocol"
        else:
            continue
        faults.setdefault(fault, []).append(name)
    said = (
        f"{', '.join(names) if len(names) < 4 else f'{len(names)} tracks'} {verbs[len(names) > 1]}"
        for verbs, names in faults.items()
    )
    return "; ".join(said) or None


def _stored_usage(usage: Usage) -> Usage:
    return replace(usage, cost=rounded(usage.cost))
