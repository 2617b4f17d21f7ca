"""Means and tables over outcomes, for `Track.metrics`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.values import Outcome


def share(flags: Iterable[float]) -> float | None:
    """The mean, or None where nothing was measured."""
    values = list(flags)
    return sum(values) / len(values) if values else None


def mean_by(outcomes: Iterable[Outcome], key: Callable[[Case], str]) -> dict[str, float | None]:
    """The mean score of each group of cases, in the order of the groups' names."""
    groups: dict[str, list[float]] = {}
    for outcome in outcomes:
        groups.setdefault(key(outcome.case), []).append(outcome.grade.score)
    return {name: share(groups[name]) for name in sorted(groups)}


def confusion(outcomes: Iterable[Outcome], known: Callable[[Outcome], bool]) -> dict[str, dict[str, int]]:
    """Counts by truth, then by answer. Answers that are not `known` share one column."""
    table: dict[str, dict[str, int]] = {}
    for outcome in outcomes:
        said = "(none)" if outcome.answer is None else str(outcome.answer) if known(outcome) else "(other)"
        row = table.setdefault(str(outcome.case.truth), {})
        row[said] = row.get(said, 0) + 1
    return {truth: dict(sorted(table[truth].items())) for truth in sorted(table)}


def scores_by(outcomes: Sequence[Outcome], attributes: Iterable[str]) -> dict[str, dict[str, float | None]]:
    return {f"by_{name}": mean_by(outcomes, partial(_attribute, name)) for name in attributes}


def _attribute(name: str, case: Case) -> str:
    return str(case.attributes.get(name, "unknown"))
