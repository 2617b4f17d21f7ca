"""The runs of a report: what each is called, and what a reader must know before comparing them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import Picture
from spot_diff_bench.core.messages import visible
from spot_diff_bench.reports.privacy import (
    own_secrets,
    public_reply,
    public_settings,
    public_value,
)
from spot_diff_bench.reports.words import with_aid
from spot_diff_bench.scoring.comparison import Comparison, compare_runs
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.lineup import Lineup, run_labels
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.stored.evidence import Sent, read_sent
from spot_diff_bench.stored.records import Key
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks.probes.series import is_private

MOST_RUNS = 8
"""As many as there are colours that can be told apart."""


@dataclass(frozen=True)
class ShownRun:
    place: int
    name: str
    scored: ScoredRun
    score: Score
    """As `scored.score`, but fit to be published."""
    against_first: Comparison | None
    clean_reply: Callable[[str], str]
    clean_error: Callable[[str], str]
    sent: Mapping[Key, Sent]
    """What the diff gate sent for each reply, where the run kept it."""
    public: bool
    prepared: dict[str, dict[str, Picture]] = field(default_factory=dict)
    """By case and label, its images as they were sent, where those were not the stored ones."""

    def withholds(self, case: Case) -> bool:
        """Whether a case's images are left out, and with them the replies, which may describe them."""
        return self.public and is_private(case.attributes.get("series"))

    @property
    def letter(self) -> str:
        return chr(ord("A") + self.place)

    @property
    def label(self) -> str:
        """For a picture, which may be shown apart from the report's notices."""
        return with_aid(self.name, self.score)

    @property
    def paired(self) -> Comparison | None:
        """`against_first`, where that compares scores on the same cases."""
        return self.against_first if self.against_first and self.against_first.tracks else None


def show_runs(runs: Sequence[ScoredRun], profile: Profile, public: bool) -> list[ShownRun]:
    """A report is made to be passed on, so none shows a key, a private address or a path."""
    scores = [public_score(run) for run in runs]
    if public:
        scores = list(map(_without_own_images, scores))
    labels = [
        score.model + label.removeprefix(run.stored.settings.model)
        for run, score, label in zip(runs, scores, run_labels([run.stored for run in runs]), strict=True)
    ]
    # A folder's name may be private.
    names = [score.model for score in scores] if public else labels
    shown = []
    for place, (run, score, name) in enumerate(zip(runs, scores, names, strict=True)):
        comparison = None
        if place:
            # It refuses different cases, and `notices` says so.
            with suppress(InputError):
                comparison = compare_runs(run, runs[0], profile)
        secrets = own_secrets(run.stored.settings)
        reply, error = (partial(f, secrets=secrets) for f in (public_reply, public_value))
        sent = _sent(run.stored)
        shown.append(ShownRun(place, visible(name), run, score, comparison, reply, error, sent, public))
    return shown


def _without_own_images(score: Score) -> Score:
    """It loses their folders' names, and the replies about them."""
    if score.eyechart is None:
        return score
    chart = score.eyechart.model_copy(update={"own_images": []}, deep=True)
    for limit in chart.limits:
        if limit.practice and is_private(limit.series):
            limit.practice.reply = None
    return score.model_copy(update={"eyechart": chart})


def notices(runs: Sequence[ShownRun]) -> list[str]:
    return Lineup({run.letter: run.scored for run in runs}).notes()


def _sent(run: StoredRun) -> dict[Key, Sent]:
    """The gate may call twice. The last call that gave the stored reply is the one that is scored."""
    scored = {
        key: name
        for (key, name), call in run.calls.items()
        if key in run.responses and call.reply == run.responses[key].reply
    }
    return {key: sent for key, name in scored.items() if (sent := read_sent(run.folder, name))}


def public_score(run: ScoredRun) -> Score:
    secrets = own_secrets(run.stored.settings)
    settings = public_settings(run.stored.settings, secrets)
    cleaned = {name: public_value(getattr(run.score, name), secrets) for name in ("warnings", "signature")}
    cleaned["variant"] = run.score.variant.model_copy(update=public_value(dict(run.score.variant), secrets))
    if run.score.eyechart and settings.eyechart:
        cleaned["eyechart"] = run.score.eyechart.model_copy(update={"limits": settings.eyechart.limits})
    shown = settings.model_dump(include={"model", "adapter", "processor_options"})
    return run.score.model_copy(update=shown | cleaned)
