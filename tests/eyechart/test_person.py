import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from playwright.sync_api import expect

from spot_diff_bench import generate, load_dataset, score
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


def wait_for_question(page, number):
    expect(page.locator("#status")).to_contain_text(f"Question {number}.", timeout=60_000)


def type_answer(page, text):
    page.fill("input", text)
    page.press("input", "Enter")


def test_a_person_takes_a_chart_and_resumes_it(page, tmp_path):
    command = "eyechart", "--track", "shift", "--track", "change_spot", "--calls", 12, "--out", tmp_path
    with asking(*command) as (process, address):
        assert address.startswith("http://127.0.0.1:")
        page.goto(address)
        wait_for_question(page, 1)
        first, second = (image.bounding_box() for image in page.locator("img").all())
        assert (first["width"] * 2, first["y"]) == (896, second["y"])
        assert second["x"] > first["x"] + first["width"]
        for number in (2, 3):
            type_answer(page, "c")
            wait_for_question(page, number)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert [line["reply"] for line in lines(tmp_path / "responses.jsonl")] == ["Answer: c"] * 2

    with asking(*command) as (process, address):
        page.goto(address)
        for number in range(1, 11):
            wait_for_question(page, number)
            type_answer(page, "c")
        assert process.wait(60) == 0
    assert {name: track.status["answered"] for name, track in score(tmp_path).tracks.items()} == {"shift": 12}


def test_a_click_hits_one_pixel_and_only_the_page_may_answer(page, tmp_path):
    generate(tmp_path / "cases", tracks=["point"], n=1, seed=4, levels=[1], workers=1)
    (case,) = load_dataset(tmp_path / "cases")
    run = "run", "--dataset", tmp_path / "cases", "--coords", "norm1000_yx", "--out", tmp_path / "run"
    with asking(*run) as (process, address):
        origin, answer = address.rsplit("/", 2)[0], {"number": 1, "point": [0, 0]}
        with httpx2.Client(trust_env=False, timeout=60) as client:
            assert client.get(f"{address}question").json().keys() == {"number", "prompt", "images", "click"}
            assert client.get(f"{origin}/question").status_code == 404
            assert client.get(f"{address}question", headers={"Host": "elsewhere.test"}).status_code == 404
            for headers in ({}, {"Origin": "http://elsewhere.test"}):
                assert client.post(f"{address}answer", json=answer, headers=headers).status_code == 403
        page.goto(address)
        wait_for_question(page, 1)
        corner = page.locator("img").bounding_box()
        page.mouse.click(corner["x"] + (case.truth[0] + 0.5) / 2, corner["y"] + (case.truth[1] + 0.5) / 2)
        assert process.wait(60) == 0
    assert score(tmp_path / "run").tracks["point"].score == 1
