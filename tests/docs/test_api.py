"""docs/reference.md: it names all that is public, and each function does what it says."""

import asyncio
import re
import shutil
from itertools import islice
from pathlib import Path

import pytest
from PIL import Image

import spot_diff_bench
import spot_diff_bench.tracks
from spot_diff_bench import (
    BatchPending,
    BenchError,
    CallFailed,
    Case,
    Curriculum,
    InputError,
    Question,
    Reply,
    Score,
    StopRun,
    TryAgain,
    Usage,
    assert_same_image,
    audit,
    compare,
    composite_index,
    diff_images,
    estimate,
    estimate_sweep,
    export,
    eyechart,
    generate,
    give_up,
    gold_reply,
    import_cases,
    import_replies,
    load_dataset,
    open_model,
    parse_reply,
    rank,
    report,
    review_pairs,
    run,
    score,
    score_reply,
    stream,
    sweep,
    tables,
    verify,
)
from spot_diff_bench.api import leaderboard
from tests.support.docs import page_text, table
from tests.support.facts import DATA
from tests.support.fault_server import error
from tests.support.running import lines

PAGE = "docs/reference.md"
COUNT = {"tracks": ["count"], "limit": 2}


@pytest.mark.docs("docs/reference.md", "always-left")
def test_the_example(doc):
    assert isinstance(doc.python()["score"], Score)
    assert Path("results/always-left/report.html").is_file()


def test_the_page_names_all_that_is_public_and_nothing_else():
    named = {name for _, names in table(PAGE, "to") for name in re.findall(r"`(\w+)`", names)}
    assert named <= set(spot_diff_bench.__all__)
    assert [name for name in spot_diff_bench.__all__ if not re.search(rf"`{name}\b", page_text(PAGE))] == []


def test_a_track_has_what_its_page_says_to_define():
    text = page_text("docs/extending.md").partition("| to get | define |")[2].partition("\n\n")[0]
    defined = {name for row in text.splitlines() for name in re.findall(r"`(\w+)`", row.rpartition(" | ")[2])}
    track = spot_diff_bench.tracks.get_track("count")
    assert isinstance(track, spot_diff_bench.tracks.Track) and len(defined) > 10
    assert {name for name in defined if not hasattr(track, name) and not hasattr(track.axis, name)} == set()


def test_bad_input_is_a_bench_error_and_a_value_error():
    with pytest.raises(InputError, match="The splits are") as raised:
        load_dataset(split="huge")
    assert isinstance(raised.value, BenchError) and isinstance(raised.value, ValueError)


def test_cases_are_made_loaded_and_checked(doc):
    (made,) = generate("set", tracks=["count"], n=2, seed=7, levels=[5])
    case, _ = cases = load_dataset("set", tracks=["count"], limit=2)
    assert (made.track, made.n, isinstance(case, Case)) == ("count", 2, True)
    assert (case.id, case.track, case.truth, case.level) == ("count-0000", "count", 5, 5)
    assert "How many" in case.prompt and case.attributes
    assert case.images[0].png().startswith(b"\x89PNG") and case.images[0].open().size == case.size
    assert list(islice(stream(["count"], seed=7, levels=[5], start=0, step=1, coords="pixel"), 2)) == cases
    assert next(Curriculum(["count"], seed=7)).track == "count"

    shutil.copytree(DATA / "synthetic/color", "frozen/color")
    assert verify("frozen").ok and not verify("set").ok
    assert "count: the track is missing" in verify("frozen", split="lite").faults
    (mine,), (frozen,) = audit("set"), audit(split="lite", tracks=["color"])
    assert (mine.track, frozen.track, frozen.ok) == ("count", "color", True) and frozen.shortcuts


def test_replies_are_read_and_scored():
    assert parse_reply("point", "[500, 500]", (800, 600), "norm1000") == [400, 300]
    case = next(case for case in load_dataset(tracks=["change_spot"], limit=4) if case.truth)
    assert score_reply(case, gold_reply(case, coords="norm1"), coords="norm1") == 1
    scores = dict.fromkeys(["change_spot", "text_read", "text_confusable", "count", "color"], 1)
    assert composite_index(scores | {"relative_size": 0.4}, "core", split="lite") == pytest.approx(0.9)
    assert composite_index(scores, "core") is None


def test_an_estimate_counts_what_the_run_has_yet_to_ask(doc):
    options = COUNT | {"model": "gpt-5.4", "max_tokens": 100, "probe": False}
    before = estimate("openai", None, "run", **options)
    assert (before.requests, before.images, before.max_output_tokens) == (2, 2, 200)
    assert before.input_tokens > 0 and 0 < before.cost[0] <= before.cost[1]
    assert not doc.server().requests and not Path("run").exists()
    with pytest.raises(BatchPending):
        run("openai", None, "run", batch=True, wait=False, **options)
    assert run("openai", None, "run", batch=True, **options).complete
    after = estimate("openai", None, "run", **options)
    assert (after.requests, after.already_answered) == (0, 2)


def test_an_adapter_may_say_more_than_text_and_may_fail(doc):
    cases, asked = load_dataset(**COUNT), []

    def adapter(question):
        assert isinstance(question, Question) and question.no_difference is None
        assert list(question.parts())[-2:] == [question.images[0], question.prompt]
        asked.append(question)
        if question.images[0] == cases[1].images[0].png():
            raise CallFailed("Rejected.")
        if asked.count(question) == 1:
            raise TryAgain("Busy.", after=0)
        return Reply(gold_reply(cases[0]), finish_reason="stop", usage=Usage(9, 1, cost=0.5))

    partial = run(adapter, cases, "run", probe=False)
    assert (partial.complete, partial.tracks["count"].score, partial.usage.cost) == (False, None, 0.5)
    assert give_up("run").tracks["count"].score == 0.5

    def stop(question):
        raise StopRun("The weights are missing.")

    with pytest.raises(BenchError, match="The weights are missing"):
        run(stop, cases, "stopped")


def test_runs_are_scored_compared_ranked_and_reported(doc, finished):
    folders = finished("a"), finished("b", "blind")
    Path("counting.yaml").write_text("count: 1")
    assert score("a", "counting.yaml").vpi["counting"] == 1
    assert score("a", tracks=["count"], limit=24).tracks["count"].n == 24

    comparison = compare("a", "b", profile="counting.yaml", tracks=["count"], limit=24)
    row = comparison.tracks["count"]
    assert (comparison.a.model, comparison.b.model, row.a, row.gap.n) == ("right", "blind", 1, 24)
    assert row.gap.verdict == "better" and 0 < row.gap.ci[0] < row.gap.difference == pytest.approx(1 - row.b)
    assert comparison.disagreements and comparison.limits

    ranking = rank(folders, "ranking.html", profile="counting.yaml", tracks=["count"], limit=24)
    assert [(each.name, each.rank) for each in ranking.standings] == [("right", 1), ("blind", None)]
    assert ranking.cases == 24 and Path("ranking.html").is_file()
    written = tables(folders, "tables")
    assert [path.name for path in written if path.is_file()] == ["cases.csv", "tracks.csv", "limits.csv"]
    assert report(folders, "both.html", images="none").path.samefile("both.html")

    entry = leaderboard.add("a", "mine", root="board")
    assert entry.samefile("board/runs/mine") and len(leaderboard.check("board").entries) == 1
    assert len(leaderboard.rescore("board").entries) == 1
    assert "LEADERBOARD.md" in [path.name for path in leaderboard.build("board")]


def test_a_sweep_gives_its_ranking_spending_and_problems(doc):
    config = {"adapter": "openai", "models": ["good", "bad"], "price": "1,1", "max_tokens": 9, "probe": False}
    config |= {"tracks": ["count"]}
    doc.model = lambda request: "Answer: 3" if request.body["model"] == "good" else error(401)
    planned = estimate_sweep(config, limit=2)
    assert [each.requests for each in planned.runs.values()] == [2, 2] and planned.cost[0] > 0
    done = sweep(config, "sweep", max_cost=5, limit=2, profile="core")
    assert (done.complete, done.max_cost, done.stopped_at_cap) == (False, 5, False) and 0 < done.spent < 0.01
    (failed,), (standing,) = done.problems, done.ranking.standings
    assert failed.startswith("bad") and standing.name.startswith("good")


def test_an_eye_chart_takes_its_tracks_calls_and_seed(doc):
    chart = eyechart("blind", "chart", tracks=["color"], calls=12, seed=7)
    assert (chart.eyechart.seed, chart.tracks["color"].n, len(chart.tracks["color"].threshold)) == (7, 12, 1)


def test_cases_and_replies_go_out_and_come_in(doc):
    Image.new("RGB", (30, 20)).save("a.png")
    Path("sheet.csv").write_text("image,question,answer\na.png,Is it dark?,yes")
    imported = import_cases("sheet.csv", "mine")
    exported = export("questions", "prompts", dataset=imported.path)
    (line,) = lines(exported.path / "prompts.jsonl")
    Path("replies.jsonl").write_text(f'{{"id": "{line["id"]}", "reply": "Yes."}}')
    scored = import_replies("replies.jsonl", "theirs", "run", dataset="mine")
    assert (imported.cases, exported.cases, scored.model, scored.tracks["own_yes_no"].score) == (
        1,
        1,
        "theirs",
        1,
    )


def test_images_are_compared_asserted_and_reviewed(doc):
    before, after = Image.new("RGB", (60, 40), "white"), Image.new("RGB", (60, 40), "white")
    after.paste("red", (5, 5, 15, 15))
    (region,) = diff_images(before, after).regions
    assert (region.box, region.kind, region.changed_pixels) == ((5, 5, 15, 15), "appeared", 100)
    before.save("baseline.png")
    assert_same_image(after, "baseline.png", max_pixels=100)
    with pytest.raises(AssertionError, match="appeared"):
        assert_same_image(after, "baseline.png")

    def reviewer(question):
        return "A red square." if question.images else "Answer: unacceptable"

    same, changed = review_pairs([(before, before), (before, after)], reviewer, rule="Nothing may appear.")
    assert (same.acceptable, changed.acceptable, len(changed.regions)) == (True, False, 1)

    async def ask_once():
        async with open_model(reviewer, retries=0) as ask:
            return await ask(Question("Well?", ()))

    assert asyncio.run(ask_once()).text == "Answer: unacceptable"
