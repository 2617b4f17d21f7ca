"""What every simple form must do."""

import asyncio
from random import Random

import pytest

from spot_diff_bench import InputError, audit, generate, load_dataset, open_model, score_reply
from spot_diff_bench.tracks import CANVAS, Grade, Outcome, Variant, get_track, track_names

FORMS = [
    "text_read:digits",
    "count:dots",
    "color:square",
    "relative_size:circles",
    "shift:row",
    "text_faint:digits",
    "text_noisy:digits",
    "odd_color:digits",
]


def form_of(name):
    track, series = name.split(":")
    return get_track(track).for_series(series)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Each form's cases, at both ends of its axis and at two levels between them."""
    cases = {}
    for name in FORMS:
        folder, axis = tmp_path_factory.mktemp("simple"), form_of(name).axis
        levels = [*axis.bounds, axis.levels[2], axis.levels[5]]
        generate(folder, tracks=[name], n=4, seed=11, levels=levels, workers=1)
        cases[name] = load_dataset(folder)
    return cases


def replies(adapter, form, cases):
    async def ask_all():
        async with open_model(adapter) as ask:
            return [(await ask(form.wordings(case, Variant())[0].question(case))).text for case in cases]

    return asyncio.run(ask_all())


def test_a_simple_form_is_one_more_series_of_its_track():
    tracks = [track for track in map(get_track, track_names()) if track.simple_series]
    assert {f"{track.name}:{track.simple_series}" for track in tracks} == set(FORMS)
    for track in tracks:
        assert track.for_series(track.simple_series).name == track.name
        assert all(track.for_series(series) is track for series in (None, "", *track.series))


@pytest.mark.parametrize("name", FORMS)
def test_the_oracle_answers_every_level_and_no_case_has_a_flaw(name, made):
    form, cases = form_of(name), made[name]
    for case, reply in zip(cases, replies("pixel_oracle", form, cases), strict=True):
        assert score_reply(case, reply) == 1, (case.level, case.truth, reply)
        assert (case.size, form.check(case), form.flaw(case)) == (CANVAS, None, None)


@pytest.mark.parametrize("name", FORMS)
def test_the_question_is_the_same_in_every_wording_and_has_no_placeholder(name, made):
    form, case = form_of(name), made[name][0]
    for wording in ("standard", "described", "plain"):
        assert [each.prompt for each in form.wordings(case, Variant(wording=wording))] == [case.prompt]
    assert "<" not in case.prompt
    for reply in ("", "I'm sorry, I can't help with that.", case.prompt):
        assert score_reply(case, reply) == 0


@pytest.mark.parametrize("name", FORMS)
def test_a_small_models_way_of_answering_is_read(name, made):
    for case in made[name]:
        word = str(case.truth).capitalize()
        for reply in (f" {word}.", f"{word}\nThe answer is: {word}", f"Answer: {word}"):
            assert score_reply(case, reply) == 1, reply


@pytest.mark.parametrize("name", FORMS)
def test_a_guess_earns_the_stated_chance(name, made):
    form, cases, rng = form_of(name), made[name], Random(1)
    assert form.wordings(cases[0], Variant())[0].read(replies("blind", form, cases[:1])[0]) is not None
    guesses = [form.guess(cases[0].prompt, rng) for _ in range(2000)]
    for case in cases:
        assert guesses.count(str(case.truth)) / 2000 == pytest.approx(form.chance(case), abs=0.03)


@pytest.mark.parametrize("name", FORMS)
def test_a_trial_belongs_to_the_forms_series(name, made):
    for case in made[name]:
        (trial,) = form_of(name).trials(Outcome(case, case.truth, Grade(1.0)))
        level = case.truth if name == "count:dots" else case.level
        assert (trial.series, trial.level, trial.success) == (name.split(":")[1], level, True)


def test_a_shade_counts_as_its_colour_and_as_no_other(made):
    shades = {"red": "Crimson", "green": "Emerald", "blue": "Navy", "yellow": "Gold", "purple": "Violet"}
    for case in made["color:square"] + made["shift:row"]:
        for color, shade in shades.items():
            assert score_reply(case, shade) == (color == case.truth)


def test_audit_takes_a_series(tmp_path):
    generate(tmp_path, tracks=["count:dots"], n=16, seed=12, workers=1)
    (result,) = audit(tmp_path)
    assert result.ok
    assert {shortcut.name: shortcut.floor for shortcut in result.shortcuts}["ink area"] == 0.22


@pytest.mark.parametrize(
    ("tracks", "levels", "message"),
    [
        (["count:digits"], [], "count has no series 'digits'. It has: dots"),
        (["count", "count:dots"], [], "one series of count"),
        (["shift:row"], [0.01], "from 0.05 to 440"),
    ],
)
def test_generate_names_what_is_wrong_with_a_series(tmp_path, tracks, levels, message):
    with pytest.raises(InputError, match=message):
        generate(tmp_path, tracks=tracks, n=1, seed=1, levels=levels)
