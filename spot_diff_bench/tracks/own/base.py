"""What the tracks of imported cases share: groups, levels, and the end of the prompt."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cache
from typing import Any

from spot_diff_bench.core.case import Case, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.kit.tallies import scores_by
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.values import Axis, Draft, Outcome, Trial, WordingName

ONE_LEVEL = "all"
"""The level of every case of a sheet that gives none."""
NO_LEVEL = "no level"
"""The level of an empty cell, in a sheet that gives some."""
_DIFFICULTIES = ("very easy", "easy", "low", "normal", "medium", "moderate", "hard", "high", "very hard")


class OwnTrack(Track):
    """Its templates hold what follows the user's question, which is never reworded."""

    reproducible = False
    named_levels = (*_DIFFICULTIES, *map(str.capitalize, _DIFFICULTIES), NO_LEVEL, ONE_LEVEL)
    captions = {"by_group": "Score by group"}

    def prompt(self, question: str, size: Size) -> str:
        return f"{question}\n{self.prompt_for(Task(size=size))}"

    def prompt_for(self, task: Task, wording: WordingName = "standard") -> str:
        question, ours = task.split_at(self.marker)
        if not ours.pieces:
            return super().prompt_for(task, wording)
        return super().prompt_for(question) + super().prompt_for(ours, wording)

    def for_case(self, case: Case) -> Track:
        axis = None
        if (stored := case.attributes.get("axis")) is not None:
            try:
                axis = _axis(str(stored["name"]), float(stored["origin"]), bool(stored["higher_is_easier"]))
            except (KeyError, TypeError, ValueError):
                raise InputError("its axis needs a name, an origin and higher_is_easier.") from None
        return _fitted(self, axis, len(case.images))

    def make(self, draw: Draw) -> Draft:
        raise InputError(f"{self.name} makes no cases. Bring yours with `spot_diff_bench import-cases`.")

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return scores_by(outcomes, ["group"]) if any("group" in o.case.attributes for o in outcomes) else {}

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        return [] if isinstance(outcome.case.level, str) else super().trials(outcome)

    def cluster(self, case: Case) -> str:
        return case.images[0].digest


@cache
def _axis(name: str, origin: float, higher_is_easier: bool) -> Axis:
    """Nothing is drawn on this axis, so its two levels only say which way is easier."""
    low, high = origin + 1, origin + 2
    literal = name.replace("{", "{{").replace("}", "}}")
    return Axis(
        name,
        "",
        (high, low) if higher_is_easier else (low, high),
        (low, high),
        f"answers {'down' if higher_is_easier else 'up'} to {literal} {{level}}",
        origin=origin,
        show=lambda level: f"{level:.4g}" if abs(level) < 10_000 else f"{level:.0f}",
        shown_unit="",
        title=f"Limit of {name}",
        lead=f"reaches a {literal} {{times}} {'smaller' if higher_is_easier else 'greater'}",
    )


@cache
def _fitted(track: OwnTrack, axis: Axis | None, image_count: int) -> OwnTrack:
    fitted = copy(track)
    fitted.axis, fitted.image_count = axis, image_count
    return fitted
