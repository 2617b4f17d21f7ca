"""The files that 0.3.0 wrote."""

import json
import math

import pytest

from spot_diff_bench import (
    Score,
    assert_no_worse,
    diff_images,
    eyechart,
    generate,
    load_dataset,
    report,
    run,
    score,
    shrink,
)
from spot_diff_bench.api import leaderboard
from tests.releases.figures import pixel_hash, same_fields, stored_figures
from tests.releases.models import reads_totals, weak
from tests.support.fault_server import FaultServer
from tests.support.running import lines

VERSION = "0.3.0"


def test_its_jpeg_cases_open_with_their_export_and_are_sent_as_they_are(release):
    folder = release / "datasets" / "jpeg"
    cases = load_dataset(folder)
    assert {case.id: case.truth for case in cases} == {
        r["id"]: r["truth"] for r in lines(folder / "cases.jsonl")
    }
    assert [pixel_hash(case.images[0]) for case in cases] == [case.images[0].digest for case in cases]
    assert load_dataset(release / "exports" / "hf") == cases
    with FaultServer() as server:
        run("openai", folder, release / "again", model="m", base_url=server.url, probe=False)
    sent = {request.images[0] for request in server.requests}
    assert sent == {file.read_bytes() for file in folder.glob("images/*.jpg")}


@pytest.mark.parametrize("name", ["chart", "own-images", "jpeg", "baseline", "nightly"])
def test_each_kind_of_run_keeps_its_whole_score_and_its_images(release, name):
    folder = release / "runs" / name
    then = stored_figures(folder)
    assert Score.model_validate_json((folder / "score.json").read_bytes()).signature == then["signature"]
    assert same_fields(score(folder).model_dump(mode="json"), then) == then
    written = report(folder)
    assert (written.embedded, written.missing) == (len(lines(folder / "cases.jsonl")), 0)


def test_its_eye_charts_resume_without_asking_again(release):
    chart, own = release / "runs" / "chart", release / "runs" / "own-images"
    journals = [chart / "warm-up.jsonl", chart / "responses.jsonl", own / "responses.jsonl"]
    before = [file.read_bytes() for file in journals]
    found = eyechart(weak, chart, tracks="text_read,color,odd_tilt", calls=12, success=0.9)
    forms = [(limit.series, limit.unable) for limit in found.eyechart.limits]
    assert found.complete and forms == [("digits", False), ("", False), ("", True)]
    assert eyechart("pixel_oracle", own, images=release / "shots", tracks="text_read").complete
    assert [file.read_bytes() for file in journals] == before


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("labelled", {"dataset": "datasets/invoices", "price": "1,1"}),
        ("unlabelled", {"images": "invoices", "question": "What is the total?"}),
    ],
)
def test_its_search_gives_the_same_result_without_asking_again(release, monkeypatch, name, options):
    monkeypatch.chdir(release)
    folder = release / "shrink" / name
    then, replies = json.loads((folder / "shrink.json").read_bytes()), lines(folder / "responses.jsonl")
    del then["summary"]
    assert shrink(reads_totals, out=folder, max_loss=0.25, **options).max_side == then["max_side"] == 210
    assert same_fields(json.loads((folder / "shrink.json").read_bytes()), then) == then
    assert lines(folder / "responses.jsonl") == replies


def test_its_nightly_check_has_the_same_verdict_and_its_baseline_serves_a_new_run(release, cli, monkeypatch):
    monkeypatch.chdir(release)
    then = json.loads((release / "check.json").read_bytes())
    for finding in then["findings"]:
        del finding["text"]
    now = cli("compare", then["baseline"], then["new"], "--fail-if-worse", "--json", "--max-age", math.inf)
    assert (now.exit_code, same_fields(json.loads(now.stdout), then)) == (1, then)
    run(reads_totals, "datasets/invoices", "tonight", probe=False)
    assert assert_no_worse(then["baseline"], "tonight").status == "passed"


def test_its_captured_pages_still_name_their_causes(release):
    difference = diff_images(release / "captures" / "before.png", release / "captures" / "after.png")
    assert difference.notes == ()
    assert {cause.details["element"]: cause.details["changes"] for cause in difference.causes} == {
        'button "Pay now"': [{"name": "padding", "from": "6px", "to": "14px"}],
        '::after in paragraph "Total 64.50"': [{"name": "text", "from": " net", "to": " gross"}],
    }


def test_its_leaderboard_entries_pass_the_check(release):
    entries = leaderboard.check(release / "leaderboard").entries
    assert [entry.slug for entry in entries] == ["oracle-pack", "weak-chart"]


def test_a_fresh_seed_draws_the_simple_forms_that_it_drew(release):
    then = json.loads((release / "digests.json").read_bytes())
    for number, (name, digests) in enumerate(then["cases"].items()):
        generate(release / str(number), tracks=[name], n=len(digests), seed=then["seed"])
        assert [case.digest()[:16] for case in load_dataset(release / str(number))] == digests, name
