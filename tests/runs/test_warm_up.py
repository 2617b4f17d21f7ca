"""The warm-up finds how to ask a model, so that its score and its limits are about its sight."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from spot_diff_bench import CallFailed, InputError, Question, Reply, estimate, eyechart, import_cases, run
from spot_diff_bench.tracks import get_track, track_of_prompt
from spot_diff_bench.tracks.oracle import pixel_oracle
from tests.support.fault_server import error
from tests.support.running import lines, real_cases, small_cases

COLOURS = {(255, 230, 0): "yellow", (0, 160, 0): "green"}


def opened(png):
    return Image.open(io.BytesIO(png)).convert("RGB")


def red_box(png):
    red, green, _ = np.moveaxis(np.asarray(opened(png)), 2, 0)
    rows, columns = np.nonzero((red > 200) & (green < 40))
    return int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1


def capable(question):
    """It sees all, and points in pixels."""
    if "plain colour" in question.prompt:
        seen = [rgb for png in question.images for _, rgb in opened(png).getcolors()]
        return " and ".join(name for rgb, name in COLOURS.items() if rgb in seen)
    if "red square." in question.prompt:
        x1, y1, x2, y2 = red_box(question.images[0])
        click = "single point" in question.prompt
        return f"Answer: {[(x1 + x2) // 2, (y1 + y2) // 2] if click else [[x1, y1, x2, y2]]}"
    return pixel_oracle(question)


@pytest.fixture
def model(server):
    server.script_sees_warm_up = True
    server.script = lambda request: capable(request.question)
    return server


def test_a_capable_model_is_asked_little_once_and_keeps_the_usual_signature(model, tmp_path):
    cases = [*real_cases("count", 1), *real_cases("change_spot", 1)]
    options = {"model": "m", "price": "0,1000"}
    expected = estimate("openai", cases, tmp_path, **options)
    result = run("openai", cases, tmp_path, **options)
    assert len(model.requests) == expected.requests == 2 + expected.warm_up
    assert len(lines(tmp_path / "warm-up.jsonl")) == expected.warm_up <= 8
    assert result.cost.total == pytest.approx(0.01 * expected.requests)
    assert result.signature.endswith("|coords:pixel")
    run("openai", [*cases, *real_cases("change_spot", 2)[1:]], tmp_path, **options)
    assert len(model.requests) == expected.requests + 1


def test_it_asks_only_what_the_tracks_need_and_the_flags_leave_open(model, tmp_path):
    def warm_up(track, **options):
        return estimate("openai", small_cases(1, track), model="m", **options).warm_up

    assert [warm_up("count"), warm_up("shift"), warm_up("change_spot")] == [3, 4, 6]
    assert warm_up("change_spot", coords="pixel", wording="standard", side_by_side=False) == 0
    assert warm_up("change_spot", coords="auto", wording="Auto") == 6
    assert warm_up("change_spot", probe=False) == estimate(capable, small_cases(1)).warm_up == 0


def copies_placeholders(question):
    if "<" in question.prompt:
        return "Answer: " + question.prompt[question.prompt.rindex("<") :]
    return pixel_oracle(question).removeprefix("Answer: ")


def test_a_model_that_copies_the_placeholder_gets_the_plain_wording_which_is_signed(model, tmp_path, cli):
    model.script = lambda request: copies_placeholders(request.question)
    cases = real_cases("count", 3)
    result = run("openai", cases[:2], tmp_path, model="m")
    assert (result.tracks["count"].score, result.signature.endswith("|wording:plain")) == (1, True)
    assert [line["prompt"] for line in lines(tmp_path / "cases.jsonl")] == [case.prompt for case in cases[:2]]
    assert "plain wording" in " ".join(cli("score", tmp_path).output.split())

    asked = len(model.requests)
    assert (run("openai", cases, tmp_path, model="m").tracks["count"].score, len(model.requests)) == (
        1,
        asked + 1,
    )
    with pytest.raises(InputError, match="--wording was plain and is now standard"):
        run("openai", cases, tmp_path, model="m", wording="standard")


def test_a_model_that_answers_easy_cases_out_of_form_gets_the_plain_wording(model, tmp_path):
    model.script = lambda request: pixel_oracle(request.question).removeprefix("Answer: ")
    assert run("openai", real_cases("count", 1), tmp_path, model="m").variant.wording == "plain"


def test_one_slip_does_not_change_the_wording(model, tmp_path):
    model.script = lambda request: "Nice." if request is model.requests[0] else capable(request.question)
    assert run("openai", real_cases("count", 1), tmp_path, model="m").variant.wording == "standard"


@pytest.fixture
def photo(tmp_path):
    """A user's case: to click a red thing on an image that a provider shrinks."""
    image = Image.new("RGB", (2016, 1512), "grey")
    image.paste((230, 0, 0), (1700, 300, 1780, 380))
    image.save(tmp_path / "photo.png")
    (tmp_path / "q.csv").write_text(
        'image,question,answer,kind\nphoto.png,Click the lamp.,"[1700, 300, 1780, 380]",point\n'
    )
    import_cases(tmp_path / "q.csv", tmp_path / "cases")
    return tmp_path / "cases"


def pointing(habit):
    def script(request):
        if "point" not in request.prompt and "Click" not in request.prompt:
            return capable(request.question)
        (x1, y1, x2, y2), (width, height) = red_box(request.images[0]), opened(request.images[0]).size
        x, y = habit((x1 + x2) / 2 / width, (y1 + y2) / 2 / height, width, height, request.prompt)
        return f"Answer: [{x:.0f}, {y:.0f}]"

    return script


@pytest.mark.parametrize(
    ("habit", "coords", "score"),
    [
        (lambda x, y, w, h, prompt: (x * w, y * h), "pixel", 1),
        (lambda x, y, w, h, prompt: (x * 1000, y * 1000), "norm1000", 1),
        (lambda x, y, w, h, prompt: (y * 1000, x * 1000), "norm1000_yx", 1),
        # It follows the request, but its pixels are those of a copy that is a little smaller.
        (
            lambda x, y, w, h, prompt: (
                (x * 1000, y * 1000) if "1000" in prompt else (x * w * 0.9, y * h * 0.9)
            ),
            "norm1000",
            1,
        ),
        (lambda x, y, w, h, prompt: (0, 0), "pixel", 0),
    ],
)
def test_the_grid_is_found_at_the_size_of_the_images(model, tmp_path, photo, habit, coords, score):
    model.script = pointing(habit)
    result = run("openai", photo, tmp_path / "run", model="m")
    assert (result.variant.coords, result.tracks["own_point"].score) == (coords, score)
    assert len(model.requests) <= 1 + 8


@pytest.mark.parametrize(
    ("server_habit", "side_by_side"),
    [
        (lambda request: capable(Question(request.prompt, request.images[-1:])), True),
        (
            lambda request: (
                error(400, "At most 1 image.") if request.images[1:] else capable(request.question)
            ),
            True,
        ),
        (lambda request: "A square.", False),
    ],
    ids=["drops one", "refuses two", "is weak"],
)
def test_a_lost_image_is_told_from_a_weak_model(model, tmp_path, server_habit, side_by_side):
    model.script = lambda request: server_habit(request) if "plain colour" in request.prompt else "Answer: A"
    result = run("openai", small_cases(1, "shift"), tmp_path, model="m")
    assert (result.variant.side_by_side, len(model.requests[-1].images)) == (side_by_side, 2 - side_by_side)
    assert any("could not show" in warning for warning in result.warnings) != side_by_side


def test_a_failed_warm_up_settles_nothing_and_its_replies_are_not_another_models(model, tmp_path):
    model.script, cases = lambda request: error(400, "Temperature is not allowed."), real_cases("count", 1)
    with pytest.raises(CallFailed, match=r"warm-up got no reply.*Temperature is not allowed"):
        run("openai", cases, tmp_path, model="m")
    model.script = lambda request: (
        error(400) if request.images[0] == cases[0].images[0].png() else copies_placeholders(request.question)
    )
    assert run("openai", cases, tmp_path, model="m").variant.wording == "plain"
    asked = len(model.requests)
    run("openai", cases, tmp_path, model="m")
    assert len(model.requests) == asked + 1
    model.script = lambda request: capable(request.question)
    assert run("openai", cases, tmp_path, model="other").variant.wording == "standard"


def test_a_folder_from_before_the_warm_up_keeps_its_settings(model, tmp_path):
    run("openai", real_cases("count", 1), tmp_path, model="m", probe=False, coords="norm1")
    recorded = json.loads((tmp_path / "run.json").read_bytes())
    del recorded["warmed_up"], recorded["wording"]
    (tmp_path / "run.json").write_text(json.dumps(recorded))
    result = run("openai", real_cases("change_spot", 1), tmp_path, model="m")
    assert (result.variant.coords, len(model.requests)) == ("norm1", 2)


def series_of(result):
    return {limit.track: (limit.series, limit.unable) for limit in result.eyechart.limits}


def test_a_chart_falls_back_to_the_simple_form_and_then_says_that_the_model_could_not(tmp_path, cli):
    asked = []

    def small_model(question):
        """It does odd_color as it is, counts only plain discs, and is lost in both forms of text_faint."""
        asked.append(question.prompt)
        name = track_of_prompt(question.prompt)
        if name.name == "text_faint" or name is get_track("count"):
            return "Answer: 777"
        return pixel_oracle(question)

    options = {"tracks": ["odd_color", "count", "text_faint"], "calls": 12, "seed": 1}
    result = eyechart(small_model, tmp_path, **options)
    simple = {name: get_track(name).simple_series for name in ("count", "text_faint")}
    assert series_of(result) == {
        "odd_color": ("", False),
        "count": (simple["count"], False),
        "text_faint": (simple["text_faint"], True),
    }
    assert not any("<" in prompt for prompt in asked)
    assert "could not do this task" in " ".join(cli("score", tmp_path).output.split())

    asked.clear()
    assert (eyechart(small_model, tmp_path, **options).tracks, asked) == (result.tracks, [])
    both = eyechart(small_model, tmp_path, **options | {"tracks": ["odd_color"], "form": "simple"})
    assert [limit.series for limit in both.tracks["odd_color"].threshold] == [
        "",
        get_track("odd_color").simple_series,
    ]


def test_replies_that_are_cut_off_in_the_warm_up_are_no_reason_to_fall_back(tmp_path):
    result = eyechart(lambda question: Reply("Let me", "length"), tmp_path, tracks=["count"], calls=12)
    assert series_of(result) == {"count": ("", False)}


def test_the_warm_up_adds_a_tenth_at_most_to_a_capable_models_default_chart(server, cli):
    said = cli("eyechart", "--adapter", "openai", "--model", "m", "--dry-run").output
    total, warm_up = (int(line.split()[0]) for line in said.splitlines() if "requests" in line)
    assert 0 < warm_up <= (total - warm_up) / 10
