"""Entries sorted into boards, and ranked with ties where the difference is noise."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from spot_diff_bench.leaderboard.checking import Entry
from spot_diff_bench.reports.chart.rows import Row, limit_rows
from spot_diff_bench.reports.words import GATE_NOTE
from spot_diff_bench.scoring.comparison import BASELINE_ADAPTERS, find_gaps, paired_samples, shared_ranks
from spot_diff_bench.scoring.model import TrackScore

UNAIDED, ASSISTED, BASELINES = "Unaided models", "Tool-assisted runs", "Baselines"
GROUPS = {
    UNAIDED: "The model got the prompt and the images, and nothing else.",
    ASSISTED: f"Never ranked with unaided models. {GATE_NOTE}",
    BASELINES: "Not vision-language models, and not ranked. They mark the floor and what the pixels allow.",
}


@dataclass(frozen=True)
class Standing:
    entry: Entry
    rank: str
    """Such as "1", or "=2" where it is shared. Empty for a baseline, and where the index is null."""


@dataclass(frozen=True)
class Group:
    title: str
    explanation: str
    standings: Mapping[str, Sequence[Standing]]
    """For each profile, best first."""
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
    charts.sort(key=lambda entry: (is_baseline(entry), -len(entry.score.tracks), entry.slug))
    return LimitsBoard(charts, limit_rows([entry.scored for entry in charts]))


def is_baseline(entry: Entry) -> bool:
    return entry.listing.baseline or entry.score.adapter in BASELINE_ADAPTERS


def make_boards(entries: Sequence[Entry]) -> list[Board]:
    """One for each version and split, the newest version first."""
    shelves: dict[tuple[str, str], list[Entry]] = {}
    for entry in (entry for entry in entries if not entry.score.eyechart):
        shelves.setdefault((entry.score.dataset.version, entry.score.dataset.split), []).append(entry)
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
            {name: _standings(members, name, title != BASELINES) for name in profiles},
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
    if is_baseline(entry):
        return BASELINES
    return ASSISTED if entry.score.tools else UNAIDED


def _standings(entries: Sequence[Entry], profile: str, ranked: bool) -> list[Standing]:
    def best_first(entry: Entry) -> tuple[bool, float, str]:
        index = entry.score.vpi[profile]
        mean = fmean([track.score or 0 for track in entry.score.tracks.values()] or [0])
        return index is None, -(mean if index is None else index), entry.slug

    ordered = sorted(entries, key=best_first)
    rivals = [entry for entry in ordered if ranked and entry.score.vpi[profile] is not None]
    ranks = shared_ranks(rivals, lambda a, b: _is_ahead(a, b, profile))
    labels = [f"={rank}" if ranks.count(rank) > 1 else str(rank) for rank in ranks]
    return [
        Standing(entry, labels[place] if place < len(labels) else "") for place, entry in enumerate(ordered)
    ]


def _is_ahead(a: Entry, b: Entry, profile: str) -> bool:
    """By the test of `compare`, on the tracks that both have run."""
    _, gap = find_gaps(paired_samples(a.scored, b.scored), a.score.vpi_details[profile].weights)
    return gap is not None and gap.verdict == "better"
