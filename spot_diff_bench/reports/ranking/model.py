"""What a ranking holds."""

from pydantic import BaseModel

from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.scoring.comparison import Gap
from spot_diff_bench.scoring.model import Interval, Score


class Standing(BaseModel):
    name: str
    folder: str
    rank: int | None = None
    """None for a baseline, and where only limits are compared."""
    tied: bool = False
    baseline: bool
    mean: float | None = None
    """The ranking's figure."""
    ci95: Interval | None = None
    behind: Gap | None = None
    """The first run's figure less this one's."""
    score: Score
    """On the shared cases. Its total cost is of the whole run."""

    @property
    def cost(self) -> float | None:
        """The mean dollars a case."""
        return self.score.cost.per_case.mean if self.score.cost and self.score.cost.per_case else None


class Cell(BaseModel):
    text: str
    leads: bool = False
    """It is the best of the models, or too close to the best to call."""


class Line(BaseModel):
    """One track's scores, or one limit."""

    title: str
    cells: list[Cell]
    """One for each standing."""


class LeftOut(BaseModel):
    name: str
    why: str


class Ranking(BaseModel):
    format: int = FORMAT
    figure: str | None
    """"index" or "sample's mean". None where the runs share no case, and only their limits compare."""
    profile: str
    weights: dict[str, float]
    floor: float | None
    """What guessing earns in that figure."""
    cases: int
    """That all the standings have answered."""
    standings: list[Standing]
    """The best first, and the baselines last."""
    tracks: list[Line]
    limits: list[Line]
    left_out: list[LeftOut]
    notes: list[str]

    def limits_led(self, place: int) -> int:
        return sum(line.cells[place].leads for line in self.limits)
