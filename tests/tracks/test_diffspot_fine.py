"""The tiers below one step. Only the tests that take `cases` need a browser."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from spot_diff_bench import Case, Reply, export, load_dataset
from spot_diff_bench.core.case import COORDS
from spot_diff_bench.datasets.audit.inspection import inspect_case
from spot_diff_bench.datasets.images import store_images
from spot_diff_bench.datasets.records import write_cases
from spot_diff_bench.tracks import Draw, Grade, Variant, track_of_prompt
from spot_diff_bench.tracks.diffspot import TRACK
from spot_diff_bench.tracks.diffspot.browser import close_browser
from spot_diff_bench.tracks.diffspot.edits import Edit
from spot_diff_bench.tracks.diffspot.fine import shows_amount, shrink
from spot_diff_bench.tracks.diffspot.grounding import pixel_change
from spot_diff_bench.tracks.diffspot.operators import FINE_LEVELS, FINE_TIERS, deal_card, operators_of
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle

SEED = 5
BLOCK = SimpleNamespace(
    box=(10, 10, 50, 30),
    width=40,
    height=20,
    lines=(),
    is_bare_text=False,
    picture=False,
    surface=(0, 0, 0),
    backdrop=(255, 255, 255),
)
"""A black rectangle on white, with as much of an element as these tests need."""


@pytest.fixture(scope="module")
def cases():
    yield [make_case(Draw(SEED, "diffspot", index, level)) for index, level in enumerate(FINE_LEVELS)]
    close_browser()


def block(right=0.0, tone=0):
    """The rectangle, moved right by up to a pixel."""
    pixels = np.full((40, 60), 255.0)
    pixels[10:30, 10:50] = tone
    return Image.fromarray(np.uint8(np.round((1 - right) * pixels + right * np.roll(pixels, 1, 1)))).convert(
        "RGB"
    )


def shows(edit, operator, tier, after):
    return shows_amount(edit, operator, tier, pixel_change(block(), after), block(), after)


def changed(operator, level):
    return Case("c", "diffspot", "", (), (1280, 768), {"operator": operator, "box": [0, 0, 9, 9]}, level, {})


def test_a_tier_deals_its_own_operators_and_identical_pairs_mimic_all():
    def dealt(level, n):
        cards = [deal_card(Draw(SEED, "diffspot", index, level)) for index in range(n)]
        assert {card.level for card in cards} == {level}
        return {(card.tier, card.operator) for card in cards}

    every = {(tier, operator) for tier in FINE_TIERS for operator in operators_of(tier)}
    assert set().union(*(dealt(tier, len(operators_of(tier))) for tier in FINE_TIERS)) == every
    assert dealt("no_diff_fine", 400) == every


@pytest.mark.parametrize(
    ("operator", "tier", "old", "hard", "fine"),
    [
        ("position", "hard/2", "0px 0px", "0px -4px", ["0px -1px"]),
        ("position", "hard/4", "0px 0px", "0px -4px", []),
        ("position", "hard/32", "0px 0px", "4px 0px", ["0.0625px 0px"]),
        ("line_height", "hard/2", "21px", "22.75px", ["22px"]),
        ("opacity", "hard/8", "1", "0.9", ["0.9875"]),
        ("color", "hard/8", "#202020", "#383028", ["#232221"]),
        ("color", "hard/32", "#202020", "#282828", []),
        (
            "gradient",
            "hard/2",
            "(90deg, #000000, #404040)",
            "(90deg, #000000, #505050)",
            ["(90deg, #000000, #484848)"],
        ),
        ("gradient", "hard/2", "(90deg, #000000, #404040)", "(135deg, #000000, #404040)", []),
        ("rounded", "hard/4", "6px", "8px", ["6.5px"]),
        ("rounded", "hard/4", "0px", "2px", []),
    ],
)
def test_a_fine_edit_goes_part_of_the_way(operator, tier, old, hard, fine):
    assert [edit.new for edit in shrink([Edit(BLOCK, "", old, hard, "")], operator, tier)] == fine


@pytest.mark.parametrize(("drawn", "kept"), [(0.125, True), (0.25, False), (1, False), (0.0625, False)])
def test_a_move_that_snaps_is_rejected(drawn, kept):
    edit = Edit(BLOCK, "translate", "0px 0px", "0.125px 0px", "")
    assert shows(edit, "position", "hard/16", block(right=drawn)) == kept


def test_a_fade_must_be_even_and_of_its_size():
    edit = Edit(BLOCK, "opacity", "1", "0.9875", "")
    seamed = block(tone=3)
    seamed.paste((4, 4, 4), (10, 10, 20, 30))
    assert shows(edit, "opacity", "hard/8", block(tone=3))
    assert not shows(edit, "opacity", "hard/8", block(tone=6))
    assert not shows(edit, "opacity", "hard/8", seamed)


@pytest.mark.parametrize(("operator", "name"), [("gradient", "color"), ("font_weight", "letter_spacing")])
def test_lookalikes_are_right_only_in_the_fine_tiers(operator, name):
    answer = {"changed": True, "property": name, "box": [0, 0, 9, 9]}
    assert [TRACK.grade(changed(operator, level), answer).score for level in ("hard", "hard/2")] == [0, 1]


def test_the_fine_tiers_are_reported_only_where_they_were_asked():
    def figures(level):
        case = changed("color", level)
        return TRACK.metrics(
            [replace(grade_reply(case, TRACK.wordings(case, Variant())[0], Reply("")), grade=Grade(1.0))]
        )

    assert figures("hard/4").keys() - figures("hard").keys() == FINE_TIERS.keys()
    assert (figures("hard/4")["hard/4"], figures("hard/4")["hard"]) == (1, None)


def test_a_level_must_agree_with_its_truth():
    assert "must be null" in TRACK.check(changed("color", "no_diff_fine"))
    assert "truth is null" in TRACK.check(replace(changed("color", "hard/8"), truth=None))


def test_cases_are_fair_however_faint(cases):
    assert [case.level for case in cases] == list(FINE_LEVELS)
    assert [(TRACK.check(case), inspect_case(case).flaw) for case in cases] == [(None, None)] * len(cases)
    assert "outside" in TRACK.flaw(replace(cases[0], truth={**cases[0].truth, "box": [0, 0, 1, 1]}))


def test_levels_share_no_page(cases):
    assert make_case(Draw(SEED, "diffspot", 0, "no_diff_fine")).images[0] != cases[0].images[0]


@pytest.mark.parametrize("coords", COORDS)
def test_changed_and_identical_pairs_get_one_prompt(cases, coords):
    (prompt,) = {TRACK.wordings(case, Variant(coords=coords))[0].prompt for case in cases}
    assert "smallest one" in prompt
    assert "in the first screenshot" in prompt
    assert track_of_prompt(prompt) is TRACK


def test_the_oracle_locates_them(cases):
    wordings = [TRACK.wordings(case, Variant(coords="norm1"))[0] for case in cases]
    replies = [pixel_oracle(wording.question(case)) for case, wording in zip(cases, wordings, strict=True)]
    figures = TRACK.metrics(list(map(grade_reply, cases, wordings, map(Reply, replies))))
    assert (figures["located"], figures["no_diff"]) == (1, 1)
    assert figures["diff"] >= 0.8


def test_the_published_schema_keeps_their_levels_and_prompt(cases, tmp_path):
    stored = [store_images(case, tmp_path) for case in cases[-2:]]
    write_cases(tmp_path / "cases.jsonl", stored, with_images=True)
    export(tmp_path / "a.parquet", "parquet", dataset=tmp_path / "cases.jsonl")
    for case, back in zip(stored, load_dataset(tmp_path / "a.parquet"), strict=True):
        assert (back.level, back.images) == (case.level, case.images)
        assert TRACK.wordings(back, Variant())[0].prompt == case.prompt
