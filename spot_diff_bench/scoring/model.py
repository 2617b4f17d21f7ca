"""What score.json holds."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, field_serializer, field_validator

from spot_diff_bench.core.case import Level, Size, Status, Usage
from spot_diff_bench.core.config import Sampling, Signed
from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.scoring.curves import Crossing
from spot_diff_bench.stored.records import CapStop, EyeChart

Interval: TypeAlias = tuple[float, float]
ReprArgs: TypeAlias = Iterable[tuple[str | None, Any]]
Cause: TypeAlias = Literal["truncated", "filtered", "unparsed"]


class Result:
    """It prints as on the command line, in a notebook too. Its repr is one line, from `__repr_args__`."""

    def __str__(self) -> str:
        from spot_diff_bench.reports.notebook import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from spot_diff_bench.reports.notebook import as_html

        return as_html(self)


class FittedLevel(BaseModel):
    """Where the fitted curve reaches some rate of success. Levels are in the axis's unit."""

    crossing: Crossing
    value: float | None = None
    """Set only if `crossing` is "within"."""
    bound: float | None = None
    """For "better_than", the hardest level that was passed; for "worse_than", the easiest level."""
    ci95: tuple[float | None, float | None] | None = None
    """The lesser level first. An end is None where it lies beyond the levels tested."""

    @property
    def level(self) -> float | None:
        """The value, or else the bound."""
        return self.bound if self.value is None else self.value

    @property
    def is_sure(self) -> bool:
        """It is a bound, and the whole interval lies beyond it."""
        return self.bound is not None and self.bound in (self.ci95 or ())


class Images(BaseModel):
    """The real images that a limit was measured on. Their sizes go by area."""

    count: int
    smallest: Size
    middle: Size
    largest: Size


class EasyEnd(BaseModel):
    """The easiest of a limit's trials: those at `level`, or easier."""

    level: float
    right: int
    n: int


class Threshold(FittedLevel):
    """The level at which success is halfway from chance to perfect."""

    series: str
    """Such as a script. Empty on a track with one curve."""
    text: str
    """The result in words, as `word_limit` derives them from the other fields."""
    unit: str
    n: int
    """Trials, repeats included."""
    spread: float | None = None
    """The curve's scale in log(level - origin). Negative where greater levels are harder."""
    lapse: float | None = None
    reliable: FittedLevel | None = None
    """Where the model is right 9 times in 10. "worse_than" means not even at the easiest level."""
    doubtful: int = 0
    """The trials, of `n`, whose reply held no answer and was not counted as a miss."""
    cause: Cause | None = None
    """Set where those trials leave only a bound, or nothing: what became of most of their replies."""
    why_null: str | None = None
    """Why there is neither a value nor a bound."""
    images: Images | None = None
    easy_end: EasyEnd | None = None
    """Like `images`, it is set only on real images."""


class LevelScore(BaseModel):
    level: Level
    score: float
    n: int
    ci95: Interval


class TrackScore(BaseModel):
    score: float | None
    """None while any case lacks a reply or a verdict, and on an eye chart."""
    n: int
    """Cases."""
    clusters: int
    """Cases that share a picture count as one in an interval."""
    ci95: Interval | None
    status: dict[Status, int]
    """Each repeat of each case counts once, under the worst status among its rotations."""
    from_prose: int | None = None
    """Of those answered, how many were read from sentences. None in a file of 0.1.0."""
    partial: float | None
    """Where `score` is None, the mean of the cases that got a reply. `metrics` and `levels` are theirs."""
    metric: str
    floor: float
    """What guessing earns."""
    frozen: bool
    """The cases are this track's whole frozen set."""
    agreement: float | None
    """How often two repeats of a case gave the same answer."""
    metrics: dict[str, Any]
    levels: dict[str, LevelScore]
    """Easiest first."""
    threshold: list[Threshold] | None
    """One for each series. None on a track without a physical axis."""


class Tally(BaseModel):
    """How many of some cases are right."""

    right: float
    """It is whole unless a case earns a part, as with boxes or repeats."""
    n: int
    errors: int
    """The cases, of `n`, that lack a reply."""
    score: float | None
    """`right` over `n`. None while there are errors."""
    ci95: Interval | None


class OwnScore(Tally):
    """Of a user's own cases, over all kinds of answer."""

    floor: float
    groups: dict[str, Tally]


class IndexDetail(BaseModel):
    weights: dict[str, float]
    ci95: Interval | None
    why_null: str | None


class DatasetRecord(BaseModel):
    version: str | None
    """None for a user's own cases, which no release made."""
    split: str
    digest: str
    frozen: bool
    """Every track of the run is whole and frozen."""


class VariantRecord(Signed):
    prompt_sha256: str | None
    judge: str | None
    judge_prompt_sha256: str | None

    @field_validator("side_by_side", mode="before")
    @classmethod
    def _null_is_false(cls, value: Any) -> Any:
        return value or False

    @field_serializer("side_by_side")
    def _false_is_null(self, value: bool) -> bool | None:
        """As score.json has always had it."""
        return value or None


class PerCase(BaseModel):
    """Of one repeat of one case, with all its rotations."""

    mean: float
    median: float
    p95: float
    n: int


class Cost(BaseModel):
    """In dollars, at the prices of the days when the calls were made. None is unknown."""

    total: float | None
    """Of every call: the probe, the gate, the judge, and those that failed or were asked again."""
    unpriced_calls: int
    """Any makes the total unknown."""
    per_case: PerCase | None
    """Of the replies and verdicts that count."""
    sources: list[str]


class Score(Result, Sampling):
    format: int = FORMAT
    signature: str
    """`dataset` and `variant` in one line, to quote beside any figure."""
    model: str
    date: str
    adapter: str
    tools: list[str]
    repeats: int
    dataset: DatasetRecord
    variant: VariantRecord
    eyechart: EyeChart | None = None
    """Set on an eye chart, whose tracks have thresholds and no score."""
    threshold_method: int = 1
    """The version of the rule that gave the thresholds."""
    complete: bool
    """No case lacks a reply or a verdict."""
    own: OwnScore | None = None
    """Set where all the cases are a user's own."""
    vpi: dict[str, float | None]
    vpi_details: dict[str, IndexDetail]
    tracks: dict[str, TrackScore]
    usage: Usage
    """Of every call to the model, those that were asked again included."""
    judge_usage: Usage | None
    cost: Cost | None = None
    """None where no call has a known cost."""
    latency: PerCase | None = None
    """The seconds that the model took. None where no call was timed."""
    stopped_at_cap: CapStop | None = None
    warnings: list[str]

    def __repr_args__(self) -> ReprArgs:
        yield from ((name, getattr(self, name)) for name in ("model", "signature", "complete"))
        if indices := {name: index for name, index in self.vpi.items() if index is not None}:
            yield "vpi", indices


def rounded(value: Any, digits: int = 6) -> Any:
    """Floats, however nested, cut to digits that every machine agrees on."""
    if isinstance(value, dict):
        return {str(key): rounded(item, digits) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(rounded(item, digits) for item in value)
    if isinstance(value, float):
        # Sums differ in their last bit between Python versions, which must not decide a tie.
        return round(round(float(value), 11), digits) + 0.0
    return value
