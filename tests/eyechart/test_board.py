import json
import shutil

import pytest
from playwright.sync_api import expect

from spot_diff_bench import compare, report
from spot_diff_bench.api import leaderboard
from spot_diff_bench.core.errors import CheckFailed
from tests.reports.svg import words
from tests.support.running import lines


@pytest.fixture
def entry(charts, tmp_path):
    return leaderboard.add(charts[0], "sharp", root=tmp_path)


def rewrite(path, change):
    records = lines(path)
    change(records)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_a_phone_shows_the_boards_whole_picture_with_a_link_to_it(entry, tmp_path, visit):
    page = visit(leaderboard.build(tmp_path)[1], viewport={"width": 390, "height": 900})
    expect(page.locator("#limits img")).to_be_in_viewport(ratio=1)
    link = page.get_by_role("link", name="Open the picture at full size")
    assert (tmp_path / "site" / link.get_attribute("href")).is_file()


def test_an_eye_chart_goes_on_the_board_of_limits(entry, tmp_path, visit):
    markdown, site = leaderboard.build(tmp_path)
    (limit,) = json.loads((entry / "score.json").read_text())["tracks"]["odd_color"]["threshold"]
    assert f"**{limit['value']:.2g} levels**" in markdown.read_text()
    assert f"{limit['value']:.2g} levels" in visit(site).locator("table").inner_text()
    assert not any(words in markdown.read_text().split("## Limits")[1] for words in ("VPI", "Rank"))
    assert (site.parent / "runs" / "sharp" / "trials.jsonl").is_file()


def test_the_boards_picture_marks_a_baseline(entry, charts, tmp_path):
    leaderboard.add(charts[1], "dull", root=tmp_path, baseline=True)
    _, site = leaderboard.build(tmp_path)
    assert {"sharp", "dull (baseline)"} <= set(words(site.with_name("eyechart.svg")))


@pytest.mark.parametrize(
    ("file", "change", "fault"),
    [
        ("trials.jsonl", lambda steps: steps[9].update(level=90), "trial 9 of odd_color is at level 90"),
        ("trials.jsonl", lambda steps: steps.pop(), "ends before its trial 23"),
        ("trials.jsonl", lambda steps: steps.append(steps[0] | {"index": 24}), "does not ask trial 24"),
        ("trials.jsonl", lambda steps: steps[0].update(method=99), "method 99"),
        ("responses.jsonl", lambda replies: replies.pop(), "is missing"),
        ("responses.jsonl", lambda replies: replies[0].update(reply="No idea."), "score.json: tracks"),
    ],
)
def test_the_check_replays_and_grades_again(entry, tmp_path, file, change, fault):
    rewrite(entry / file, change)
    with pytest.raises(CheckFailed, match=fault):
        leaderboard.check(tmp_path)


def test_a_grade_that_has_changed_since_does_not_void_a_chart(entry, tmp_path):
    """A reply that now reads otherwise stands for a mended parser."""
    rewrite(entry / "responses.jsonl", lambda replies: replies[0].update(reply="No idea."))
    assert leaderboard.rescore(tmp_path).rewritten == ["sharp"]
    assert leaderboard.check(tmp_path).entries[0].score.tracks["odd_color"].status["unparsed"] == 1


def test_a_chart_that_was_stopped_at_a_lucky_moment_is_refused(charts, tmp_path, cli):
    shutil.copytree(charts[0], tmp_path / "short")
    rewrite(tmp_path / "short" / "trials.jsonl", lambda steps: steps.pop())
    result = cli("leaderboard", "add", tmp_path / "short", "--slug", "short", "--root", tmp_path / "board")
    assert result.exit_code == 2
    assert "finishes the chart" in result.output


def test_a_charts_entry_opens_as_a_run_with_its_images(entry, charts, tmp_path):
    assert compare(entry, charts[1]).limits[0].verdict == "better"
    assert report(entry, tmp_path / "entry.html").embedded == 24
