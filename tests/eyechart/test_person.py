import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from PIL import Image
from playwright.sync_api import expect

from spot_diff_bench import generate, import_cases, load_dataset, parse_reply, score
from spot_diff_bench.tracks import task_of_prompt
from spot_diff_bench.tracks.prompts import for_a_person
from tests.support.running import lines


@contextmanager
def asking(*arguments):
    """The command, and the address of its page."""
    command = [sys.executable, "-m", "spot_diff_bench", *map(str, arguments), "--adapter", "human"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"BROWSER": "true"}
    ) as process:
        try:
            yield process, next(m[0] for line in process.stderr if (m := re.search(r"http://\S+", line)))
        finally:
            process.kill()


@pytest.fixture
def page(browser):
    page = browser.new_page(device_scale_factor=2, viewport={"width": 1000, "height": 700})
    page.set_default_timeout(60_000)
    yield page
    page.close()


def wait_for_question(page, place):
    expect(page.locator("#status")).to_contain_text(f"Question {place}.", timeout=60_000)


def wait_until_clicks_count(page):
    expect(page.locator("#unseen")).to_be_enabled(timeout=60_000)


def replies(folder):
    return [line["reply"] for line in lines(folder / "responses.jsonl")]


def type_answer(page, text):
    page.fill("input", text)
    page.press("input", "Enter")


def test_a_person_takes_a_chart_and_resumes_it(page, tmp_path):
    command = "eyechart", "--track", "shift", "--track", "change_spot", "--calls", 12, "--out", tmp_path
    with asking(*command) as (process, address):
        assert address.startswith("http://127.0.0.1:")
        page.goto(address)
        wait_for_question(page, "1 of 12")
        first, second = (image.bounding_box() for image in page.locator("img").all())
        assert (first["width"] * 2, first["y"]) == (896, second["y"])
        assert second["x"] > first["x"] + first["width"]
        for width, height, advice in ((600, 700, "right"), (600, 400, "right and down"), (1000, 700, None)):
            page.set_viewport_size({"width": width, "height": height})
            expect(page.locator("#scroll")).to_have_text(
                f"Scroll {advice} to see the whole of each image." if advice else ""
            )
        for number in (2, 3):
            type_answer(page, "c")
            wait_for_question(page, f"{number} of 12")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    type_answer(page, "d")
    expect(page.locator("#status")).to_contain_text("The run has stopped.")
    assert replies(tmp_path) == ["Answer: c"] * 2

    with asking(*command) as (process, address):
        page.goto(address)
        for number in range(3, 13):
            wait_for_question(page, f"{number} of 12")
            type_answer(page, "c")
        assert process.wait(60) == 0
    expect(page.locator("#status")).to_contain_text("Done.")
    assert {name: track.status["answered"] for name, track in score(tmp_path).tracks.items()} == {"shift": 12}


def test_a_click_hits_one_pixel_and_only_the_page_may_answer(page, tmp_path):
    generate(tmp_path / "cases", tracks=["point"], n=1, seed=4, levels=[1], workers=1)
    (case,) = load_dataset(tmp_path / "cases")
    run = "run", "--dataset", tmp_path / "cases", "--coords", "norm1000_yx", "--out", tmp_path / "run"
    with asking(*run) as (process, address):
        origin, answer = address.rsplit("/", 2)[0], {"number": 1, "point": [0, 0]}
        with httpx2.Client(trust_env=False, timeout=60) as client:
            given = client.get(f"{address}question").json()
            assert given.keys() == {"number", "place", "prompt", "images", "click"}
            assert client.get(f"{origin}/question").status_code == 404
            assert client.get(f"{address}question", headers={"Host": "elsewhere.test"}).status_code == 404
            for headers in ({}, {"Origin": "http://elsewhere.test"}):
                assert client.post(f"{address}answer", json=answer, headers=headers).status_code == 403
        page.goto(address)
        wait_for_question(page, "1 of 1")
        wait_until_clicks_count(page)
        corner = page.locator("img").bounding_box()
        page.mouse.click(corner["x"] + (case.truth[0] + 0.5) / 2, corner["y"] + (case.truth[1] + 0.5) / 2)
        assert process.wait(60) == 0
    assert score(tmp_path / "run").tracks["point"].score == 1


def swipe(page, x, y, distance):
    touch = page.context.new_cdp_session(page)
    for step in range(11):
        finger = {"x": x - distance * step / 10, "y": y}
        touch.send(
            "Input.dispatchTouchEvent",
            {"type": "touchMove" if step else "touchStart", "touchPoints": [finger]},
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_swipe_scrolls_and_a_double_click_or_tap_answers_once(browser, tmp_path):
    generate(tmp_path / "cases", tracks=["point"], n=4, seed=4, workers=1)
    with (
        asking("run", "--dataset", tmp_path / "cases", "--out", tmp_path) as (process, address),
        browser.new_page(has_touch=True, viewport={"width": 390, "height": 800}) as page,
    ):
        # The page's time moves only when the test says so, however slow the machine is.
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        page.goto(address)
        wait_for_question(page, "1 of 4")
        corner = page.locator("img").bounding_box()

        def at(x, y):
            return corner["x"] + x + 0.5, corner["y"] + y + 0.5

        page.clock.run_for(1000)
        page.mouse.move(*at(100, 100))
        page.mouse.down()
        page.mouse.move(*at(200, 100))
        page.mouse.up()
        page.mouse.click(*at(10, 10))
        wait_for_question(page, "2 of 4")
        page.clock.run_for(1000)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)

        page.touchscreen.tap(*at(120, 120))
        wait_for_question(page, "3 of 4")
        page.clock.run_for(300)
        page.touchscreen.tap(*at(220, 220))
        page.clock.run_for(1000)
        page.mouse.click(*at(30, 30))

        wait_for_question(page, "4 of 4")
        page.clock.run_for(1000)
        swipe(page, *at(300, 100), 250)
        page.wait_for_function("scrollX > 100")
        page.locator("#unseen").dblclick()
        assert process.wait(60) == 0
    clicks = [parse_reply("point", reply) for reply in replies(tmp_path)]
    assert [list(map(int, click)) for click in clicks[:3]] == [[10, 10], [120, 120], [30, 30]]
    assert ["reasoning" in line for line in lines(tmp_path / "responses.jsonl")] == [False] * 3 + [True]


def test_what_is_no_answer_is_refused_and_not_seeing_is_a_guess(page, tmp_path):
    slips = {
        "text_read": ["?"],
        "count": ["?", "many"],
        "vdiff": ["?", "E"],
        "shift": ["?", "I", "z", "A or B"],
    }
    generate(tmp_path / "cases", tracks=list(slips), n=1, seed=4, workers=1)
    cases = {for_a_person(task_of_prompt(case.prompt)): case for case in load_dataset(tmp_path / "cases")}
    with asking("run", "--dataset", tmp_path / "cases", "--out", tmp_path) as (process, address):
        page.goto(address)
        for number in range(1, 5):
            wait_for_question(page, f"{number} of 4")
            for slip in slips[cases[page.text_content("#prompt")].track]:
                type_answer(page, slip)
                expect(page.locator("#refusal")).to_contain_text("That is not an answer.")
            page.get_by_role("button", name="I can't see it").click()
        assert process.wait(60) == 0
    result = score(tmp_path)
    assert [track.status["answered"] for track in result.tracks.values()] == [1] * 4
    assert not any("sight" in warning for warning in result.warnings)


def test_not_seeing_is_a_wrong_answer_to_an_own_question_of_any_kind(tmp_path):
    answers = {"text": "Acme", "number": "0", "date": "2026-01-31", "yes_no": "yes"}
    Image.new("RGB", (40, 40), "white").save(tmp_path / "a.png")
    rows = (f"a.png,What is the {kind}?,{answer},{kind}\n" for kind, answer in answers.items())
    (tmp_path / "sheet.csv").write_text("image,question,answer,kind\n" + "".join(rows))
    import_cases(tmp_path / "sheet.csv", tmp_path / "cases")
    with (
        asking("run", "--dataset", tmp_path / "cases", "--out", tmp_path / "run") as (process, address),
        httpx2.Client(trust_env=False, timeout=60, headers={"Origin": address.rsplit("/", 2)[0]}) as client,
    ):
        shown = client.get(f"{address}question").json()
        for _ in answers:
            shown = client.post(f"{address}answer", json={"number": shown["number"], "unseen": True}).json()
        assert process.wait(60) == 0
    result = score(tmp_path / "run")
    assert [track.status["answered"] for track in result.tracks.values()] == [1] * 4
    assert [result.tracks[f"own_{kind}"].score for kind in ("text", "number", "date")] == [0] * 3
    assert not result.warnings
