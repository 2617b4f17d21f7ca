"""The index (VPI): a weighted mean of track scores, under one of a split's profiles or a user's own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import fold_keys, read_yaml
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.datasets.freeze import Split
from spot_diff_bench.tracks import OWN, all_track_names

DEFAULT_PROFILE = "balanced"
ProfileSource: TypeAlias = str | Path | Mapping[str, float]
"""A profile's name, the path of a YAML file, or the weights themselves."""


@dataclass(frozen=True)
class Profile:
    name: str
    weights: Mapping[str, float]
    """Each is above zero."""


def weighted_index(scores: Mapping[str, float | None], weights: Mapping[str, float]) -> float | None:
    """The weighted mean of track scores from 0 to 1. None if a track with weight has no score."""
    known = {}
    for track in weights:
        score = scores.get(track)
        # Data frames write a missing value as NaN.
        if score is None or score != score:
            continue
        if not isinstance(score, Real | float) or not 0 <= score <= 1:
            raise InputError(
                f"The score of {track} is {one_line(repr(score), 40)}. Give a number from 0 to 1, or None."
            )
        known[track] = float(score)
    return weighted_mean(known, weights) if len(known) == len(weights) else None


def weighted_mean(scores: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return math.fsum(scores[track] * weight for track, weight in weights.items()) / math.fsum(
        weights.values()
    )


def split_profiles(split: Split) -> list[Profile]:
    return [Profile(name, weights) for name, weights in split.profiles.items()]


def load_profile(source: ProfileSource, split: Split) -> Profile:
    if isinstance(source, Mapping):
        return _checked("custom", source, "The profile")
    suite = {profile.name: profile for profile in split_profiles(split)}
    if source in suite:
        return suite[str(source)]
    path = Path(source).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml") and not path.is_file():
        raise InputError(f"There is no profile '{source}'. Give one of {', '.join(suite)}, or a YAML file.")
    record = fold_keys(read_yaml(path), str(path))
    name = str(record.pop("name", None) or path.stem)
    if set(record) == {"weights"} and isinstance(record["weights"], dict):
        record = record["weights"]
    # A user's weights must never pass for the suite's.
    return _checked(f"{name} (custom)" if name in suite else name, record, str(path))


def _checked(name: str, record: Mapping[str, Any], where: str) -> Profile:
    known = {track.lower(): track for track in all_track_names() if track not in OWN}
    weights = {}
    for key, value in fold_keys(record, where).items():
        if key not in known:
            raise InputError(
                f"{where} weights '{key}', which is no track. The tracks are: {', '.join(known)}."
            )
        weight = _number(value)
        if not 0 <= weight <= 1e12:
            raise InputError(f"{where} gives {key} the weight {value!r}. Give a number from 0 to 1e12.")
        if weight:
            weights[known[key]] = weight
    if not weights:
        raise InputError(f"{where} gives no track a weight above 0. Write lines such as 'count: 1'.")
    return Profile(name, weights)


def _number(value: Any) -> float:
    # A number may be quoted, and true must not pass for 1.
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
