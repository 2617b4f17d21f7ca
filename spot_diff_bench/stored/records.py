"""What a run folder's files hold: the settings, and a record for each reply and verdict."""

from pydantic import BaseModel, Field

from spot_diff_bench.core.case import Usage
from spot_diff_bench.core.case import total_usage as total_usage
from spot_diff_bench.core.config import AskingSettings, ModelSettings
from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.core.messages import dollars
from spot_diff_bench.models.response import GIVEN_UP as GIVEN_UP
from spot_diff_bench.models.response import Key as Key
from spot_diff_bench.models.response import Response as Response
from spot_diff_bench.models.response import text_sha256 as text_sha256
from spot_diff_bench.tracks.probes.series import PROBES
from spot_diff_bench.tracks.values import Variant, WordingName

IMPORTED = "imported"
"""The adapter of a run whose replies were made elsewhere."""


class ModelRecord(ModelSettings):
    """Who was asked, and how. A setting that is None was not sent. It never holds a key."""

    adapter: str
    model: str
    """The adapter's name, for an adapter that takes no model."""
    endpoint: str | None = None
    """Scheme, host and port. It may be private: leave it out of anything published."""


class JudgeRecord(ModelRecord):
    prompt_sha256: str | None = None
    """Of the user's own judge prompt."""


class Probe(BaseModel):
    """The check that both of two images arrive, as runs from before the warm-up record it."""

    passed: bool
    reply: str | None = None
    error: str | None = None
    usage: Usage = Usage()


class Practice(BaseModel):
    """How a model did on the easy cases of a task that it failed in the warm-up."""

    asked: int
    right: int
    expected: str
    """A right reply to the first case that it missed."""
    reply: str | None
    """Its own. That may describe a private image: leave it out of anything published."""


class Limit(BaseModel):
    """One threshold that an eye chart measures."""

    track: str
    series: str = ""
    calls: int = Field(ge=1)
    """The most."""
    built_in: bool = True
    """The track is ours, and not an installed package's."""
    unable: bool = False
    """In the warm-up the model failed the easiest level of the last form that it could be given."""
    practice: Practice | None = None
    """Set where it is `unable`, unless the run is from before this was recorded."""
    probes: int = Field(default=0, ge=0, le=PROBES)
    """Where the series is a set of real images, how many go on each."""


class OwnImages(BaseModel):
    """A user's set of images. Their files are not named."""

    series: str
    label: str
    """The name of their folder. It is private: leave it out of anything published."""
    checksums: list[str]


class EyeChart(BaseModel):
    seed: int
    method: int = Field(ge=1)
    """The version of the rule that chose the levels."""
    success: float = Field(default=0.5, ge=0.5, le=0.9)
    """Where the levels gather: 0.5 is halfway from chance to perfect, and 0.9 is right 9 times in 10."""
    limits: list[Limit]
    own_images: list[OwnImages] = Field(default_factory=list)


class ShrinkRecord(BaseModel):
    labelled: bool
    """Otherwise the cases' truths are empty, and the replies on the originals take their place."""


class CapStop(BaseModel):
    """A run that the cap on its cost stopped."""

    reason: str
    spent: float
    """What this folder has been billed."""
    to_finish: tuple[float, float] | None
    """An estimate in dollars, from low to high. None with no price to go by."""

    def describe(self) -> str:
        if self.to_finish is None:
            return f"Stopped. {self.reason}"
        low, high = map(dollars, self.to_finish)
        return (
            f"Stopped after {dollars(self.spent)}. {self.reason} Finishing would cost about {low} to {high}: "
            "the same command with a higher --max-cost goes on."
        )


class RunSettings(AskingSettings, ModelRecord):
    """run.json: the recorded settings of `core/config.py`, and the run's history."""

    format: int = FORMAT
    prompt: str | None = None
    """The user's own prompt for the open protocol."""
    judge: JudgeRecord | None = None
    eyechart: EyeChart | None = None
    shrink: ShrinkRecord | None = None
    stopped_at_cap: CapStop | None = None
    started: str
    updated: str
    """When the model was last asked. Both are ISO 8601 times in UTC."""
    package_version: str = ""
    warmed_up: list[str] | None = None
    """The settings that the warm-up chose. None in a run from before there was a warm-up."""
    probe: Probe | None = None
    warnings: list[str] = Field(default_factory=list)
    changes: list[str] = Field(default_factory=list)
    """Each setting that changed on resuming, such as a raised token cap."""

    @property
    def command(self) -> str:
        """The one that resumes the folder."""
        return "eyechart" if self.eyechart else "shrink" if self.shrink else "run"

    @property
    def variant(self) -> Variant:
        # From method 2 on, no prompt of an eye chart has a placeholder.
        described = self.wording == "standard" and self.eyechart is not None and self.eyechart.method > 1
        wording: WordingName = "described" if described else self.wording
        return Variant(self.coords, self.circular, self.protocol, self.prompt, wording, self.sending)


class Batch(BaseModel):
    """A batch that has not been collected. It is written before the provider is asked to create it."""

    format: int = FORMAT
    token: str = Field(pattern=r"^[0-9a-f]+$")
    """Ours. Each request's id is this and its place in `questions`."""
    id: str | None = None
    """The provider's. While it is None, the batch may or may not exist."""
    newest_before: str | None
    """The id of the account's last batch before this one, where a search for this one can end."""
    created: float
    """In seconds since 1970."""
    endpoint: str | None
    max_tokens: int | None
    """The user's token limit."""
    our_limit: int | None = None
    """The one that was sent in its place."""
    round: int = 1
    """Under a cap, a round's batches are sent once the last round's bills have freed money."""
    pledged: float
    """The dollars that are reserved for it, and for the verdicts on its replies."""
    questions: list[Key]
