"""scripts/pilot_frontier.py."""

import runpy
import sys
from collections import Counter
from pathlib import Path

import pytest

from spot_diff_bench import load_dataset
from spot_diff_bench.stored.run import read_run

SCRIPT = str(Path(__file__).parents[2] / "scripts/pilot_frontier.py")


def test_the_sample_spreads_over_the_levels_of_each_track():
    cases = load_dataset()
    sample = runpy.run_path(SCRIPT)["balanced_sample"](cases, 9)
    for track in {case.track for case in cases}:
        levels = Counter(case.level for case in sample if case.track == track)
        assert levels.total() == 9
        assert len(levels) == min(9, len({case.level for case in cases if case.track == track}))
        assert max(levels.values()) - min(levels.values()) <= 1


def test_it_runs_and_a_larger_sample_extends_it(server, tmp_path, monkeypatch):
    for size in ("1", "2"):
        monkeypatch.setattr(
            sys, "argv", [SCRIPT, "--model", "m", "--out", str(tmp_path), "--per-track", size]
        )
        with pytest.raises(SystemExit, match="0"):
            runpy.run_path(SCRIPT, run_name="__main__")
    cases = read_run(tmp_path).cases
    assert set(Counter(case.track for case in cases).values()) == {2}
    assert len(server.requests) == len(cases)
