import re

import pytest

from spot_diff_bench import load_dataset, run, score
from spot_diff_bench.scoring.floors import could_be_guessing, index_floor
from tests.scoring.simulated import truthful, write_run


def first_letter(question):
    return "Answer: " + "".join(re.findall(r"(?m)^([A-D])\. ", question.prompt)[:1])


def test_behind_the_gate_the_floor_is_what_a_guesser_earns(tmp_path):
    """One identical pair, and three whose answers are the first, second and third of the letters left."""
    places = {}
    for case in load_dataset(tracks=["vdiff"]):
        left = re.findall(r"(?m)^([A-D])\. (?!There is no difference)", case.prompt)
        places.setdefault(left.index(case.truth) if case.truth in left else None, case)
    track = run(first_letter, list(places.values()), tmp_path, tools=["diff"]).tracks["vdiff"]
    assert (track.n, track.score, track.floor) == (4, 0.5, 0.5)


@pytest.mark.parametrize(("tools", "vdiff"), [([], 0.25), (["diff"], 0.5)])
def test_the_gate_raises_only_the_floor_of_a_choice(tmp_path, tools, vdiff):
    cases = load_dataset(tracks=["vdiff", "change_spot", "relative_size"])
    tracks = score(write_run(tmp_path, cases, truthful, tools=tools), limit=200).tracks
    floors = {name: track.floor for name, track in tracks.items()}
    assert floors == {"vdiff": vdiff, "change_spot": 0.125, "relative_size": 0.5}


def test_the_blind_index_lies_at_its_floor():
    blind = score("board:blind")
    floor = index_floor(blind, "balanced")
    assert floor == pytest.approx(sum(track.floor for track in blind.tracks.values()) / 8, abs=1e-6)
    assert could_be_guessing(blind.vpi_details["balanced"].ci95, floor)
