"""Entries sorted into boards, and ranked with ties where the difference is noise."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from spot_diff_bench.leaderboard.checking import Entry
from spot_diff_bench.reports.chart.rows import Row, limit_rows
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.lineup import GATE_NOTE, Lineup, Standing
from spot_diff_bench.scoring.model import TrackScore

UNAIDED, ASSISTED, BASELINES = "Unaided models", "Tool-assisted runs", "Baselines"
GROUPS = {
    UNAIDED: "The model got the prompt and the images, and nothing else.",
    ASSISTED: f"Never ranked with unaided models. {GATE_NOTE}",
    BASELINES: "Not vision-language models, and not ranked. They mark the floor and what the pixels allow.",
}


@dataclass(frozen=True)
class Group:
    title: str
    explanation: str
    standings: Mapping[str, Sequence[Standing]]
    """For each profile, best first. Each is named by its entry's slug."""
    floors: Mapping[str, float]
    """Of each track. A tool can raise them, so they are the group's own."""


@dataclass(frozen=True)
class Board:
    version: str
    split: str
    profiles: Mapping[str, Mapping[str, float]]
    """The weights of each. The first is the default."""
    tracks: Mapping[str, TrackScore]
    """Some entry's score for each track, for its n."""
    groups: Sequence[Group]


@dataclass(frozen=True)
class LimitsBoard:
    """The eye charts. They are not ranked, since their limits have no common unit."""

    entries: Sequence[Entry]
    """The models, then the baselines. Of each, the fullest charts come first."""
    rows: Sequence[Row]


def make_limits_board(entries: Sequence[Entry]) -> LimitsBoard:
    charts = [entry for entry in entries if entry.score.eyechart]
    charts.sort(key=lambda entry: (entry.baseline, -len(entry.score.tracks), entry.slug))
    return LimitsBoard(charts, limit_rows([entry.scored for entry in charts]))


def make_boards(entries: Sequence[Entry]) -> list[Board]:
    """One for each version and split, the newest version first."""
    shelves: dict[tuple[str, str], list[Entry]] = {}
    for entry in (entry for entry in entries if not entry.score.eyechart):
        dataset = entry.score.dataset
        assert dataset.version is not None
        shelves.setdefault((dataset.version, dataset.split), []).append(entry)
    keys = sorted(shelves, key=lambda key: ([-int(part) for part in re.findall(r"\d+", key[0])], key))
    return [_board(*key, shelves[key]) for key in keys]


def _board(version: str, split: str, entries: Sequence[Entry]) -> Board:
    fullest_first = sorted(entries, key=lambda entry: -len(entry.score.tracks))
    profiles = {
        name: detail.weights
        for name, detail in entries[0].score.vpi_details.items()
        if all(name in entry.score.vpi for entry in entries)
    }
    groups = [
        Group(
            title,
            explanation,
            {name: _standings(members, Profile(name, weights)) for name, weights in profiles.items()},
            _floors(members),
        )
        for title, explanation in GROUPS.items()
        if (members := [entry for entry in entries if _group_of(entry) == title])
    ]
    tracks = {name: track for entry in fullest_first for name, track in entry.score.tracks.items()}
    return Board(version, split, profiles, tracks, groups)


def _floors(entries: Sequence[Entry]) -> dict[str, float]:
    return {name: track.floor for entry in entries for name, track in entry.score.tracks.items()}


def _group_of(entry: Entry) -> str:
    if entry.baseline:
        return BASELINES
    return ASSISTED if entry.score.tools else UNAIDED


def _standings(entries: Sequence[Entry], profile: Profile) -> list[Standing]:
    """An entry with no index under the profile has no rank, and is placed by the mean of its tracks."""

    def best_first(entry: Entry) -> tuple[float, str]:
        index = entry.score.vpi[profile.name]
        mean = fmean(track.score or 0 for track in entry.score.tracks.values()) if index is None else index
        return -mean, entry.slug

    runs = {entry.slug: entry.scored for entry in sorted(entries, key=best_first)}
    indexed = {slug: run for slug, run in runs.items() if run.score.vpi[profile.name] is not None}
    overall = Lineup(indexed).overall(profile) if indexed else None
    return Lineup(runs).standings(overall, [entry.slug for entry in entries if entry.baseline])
