"""`compare` of any number of runs, and its page."""

import json
import re
from dataclasses import replace

import pytest

from spot_diff_bench import InputError, compare, eyechart, load_dataset, rank, report
from spot_diff_bench.tracks import get_track
from tests.reports.cut_text import cut_text
from tests.scoring.simulated import NO_ANSWER, counting_cases, skilled, truthful, write_run

MARKUP = "<img src=x onerror=alert(1)>\u202e[red]" + "W" * 30
REAL_NAMES = [
    "HuggingFaceTB/SmolVLM-500M-Instruct",
    "HuggingFaceTB/SmolVLM-256M-Instruct",
    "meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8",
    "Qwen/Qwen3-VL-235B-A22B-Instruct",
    "mistralai/Mistral-Small-3.2-24B-Instruct-2506",
    "accounts/fireworks/models/qwen2p5-vl-32b-instruct",
    "gemini-2.5-flash-lite-preview-09-2025",
    "us.anthropic.claude-3-5-sonnet-20241022-v2:0",
    "claude-sonnet-4-5-20250929",
]


def right_on(first, cost=None, fails=()):
    def observer(case, wording, repeat):
        index = int(case.id[-4:])
        if index in fails:
            return {"error": "HTTP 500"}
        return {"reply": f"Answer: {5 if index < first else 4}", "usage": {"cost": cost}, "seconds": 2}

    return observer


def counter(folder, observer, n=100, **settings):
    return write_run(folder, counting_cases(n), observer, **{"model": folder.name} | settings)


def test_ranks_and_ties_are_the_verdicts_of_compare(tmp_path, cli):
    skills = {"c": (60, 0.001), "a": (90, 0.02), "d": (58, None), "b": (88, 0.004)}
    runs = {name: counter(tmp_path / name, right_on(*skill)) for name, skill in skills.items()}
    oracle = counter(tmp_path / "oracle", right_on(100), adapter="pixel_oracle")
    ranking = rank([oracle, *runs.values()])
    assert [(s.name, s.rank, s.tied, s.mean) for s in ranking.standings] == [
        *(("a", 1, True, 0.9), ("b", 1, True, 0.88), ("c", 3, True, 0.6), ("d", 3, True, 0.58)),
        ("oracle", None, False, 1),
    ]
    for standing in ranking.standings[1:4]:
        pair = compare(runs["a"], runs[standing.name]).tracks["count"].gap
        assert (standing.behind.difference, standing.behind.verdict) == (pair.difference, pair.verdict)
    assert [cell.leads for cell in ranking.tracks[0].cells] == [True, True, False, False, False]
    assert (ranking.figure, ranking.standings[3].cost) == ("mean score", None)
    said = " ".join(cli("compare", *runs.values()).stdout.split())
    assert "b costs $4.00 for 1,000 cases, against $20.00 for a, but it may score as much as" in said


def test_only_the_cases_that_all_have_answered_count(tmp_path, cli):
    runs = [
        counter(tmp_path / "whole", right_on(20)),
        counter(tmp_path / "short", right_on(20), n=40),
        counter(tmp_path / "holed", right_on(10, fails=range(10, 20))),
        counter(tmp_path / "broken", right_on(100, fails=range(3, 100))),
    ]
    result = cli("compare", *runs, "--json")
    ranking = json.loads(result.stdout)
    assert (result.exit_code, ranking["cases"]) == (3, 30)
    assert [standing["mean"] for standing in ranking["standings"]] == [0.333333] * 3
    assert ranking["left_out"] == [{"name": "broken", "why": "it has answered only 3 of its 100 cases."}]
    assert "short only 40" in ranking["notes"][0]
    assert "holed failed on 10 cases" in ranking["notes"][1]
    assert "Ranked on the 40 cases" in cli("compare", *runs[:2], "--rank").stdout


def test_cases_are_shared_by_content_and_not_by_id(tmp_path):
    others = [replace(case, truth=4) for case in counting_cases(5)]
    runs = counter(tmp_path / "a", right_on(5), n=5), write_run(tmp_path / "b", others, right_on(5))
    with pytest.raises(InputError, match="no case in common"):
        rank(runs)


def test_a_profile_weights_a_sample(tmp_path):
    cases = load_dataset(tracks=["count", "relative_size"], limit=6)

    def only(track):
        return lambda case, wording, repeat: wording.write(case.truth) if case.track == track else "?"

    runs = [write_run(tmp_path / track, cases, only(track)) for track in ("count", "relative_size")]
    ranking = rank(runs, profile={"count": 1, "relative_size": 3, "vdiff": 9})
    assert [(s.name, s.mean) for s in ranking.standings] == [("relative_size", 0.75), ("count", 0.25)]
    with pytest.raises(InputError, match="weights none"):
        rank(runs, profile={"vdiff": 1})


def test_a_limit_is_worded_as_in_its_score(tmp_path):
    cases = load_dataset(tracks=["count"])
    ranking = rank(
        [write_run(tmp_path / "a", cases, skilled(1)), write_run(tmp_path / "b", cases, skilled(0))]
    )
    (line,) = ranking.limits
    for standing, cell in zip(ranking.standings, line.cells, strict=True):
        text = standing.score.tracks["count"].threshold[0].text
        assert all(part in text for part in cell.text.split("; "))
    assert [cell.leads for cell in line.cells] == [True, False]


def counts_up_to(most):
    return lambda case, wording, repeat: f"Answer: {case.truth + (case.truth > most)}"


def test_a_limit_has_its_interval_and_one_not_run_is_told_from_one_not_found(tmp_path):
    cases, others = load_dataset(tracks=["count"]), load_dataset(tracks=["color"], limit=2)
    runs = [
        write_run(tmp_path / "a", cases, counts_up_to(15), model="a"),
        write_run(tmp_path / "b", cases[:4], truthful, model="b"),
        write_run(tmp_path / "c", others, truthful, model="c"),
    ]
    (line,) = rank(runs).limits
    assert re.match(r"1\d objects \(\d+ to \d+\); 9 in 10 right at ", line.cells[0].text)
    assert [cell.text for cell in line.cells[1:]] == [
        "no limit found; it takes 12 cases over 3 levels",
        "not run",
    ]


def test_weak_models_gain_nothing_from_limits_that_a_strong_one_was_not_asked(tmp_path, cli):
    cases, more = load_dataset(tracks=["count"]), load_dataset(tracks=["text_confusable"])
    chart = {"seed": 1, "method": 1, "limits": [{"track": "count", "calls": 48}]}

    def weak(case, *asked):
        return (counts_up_to(6) if case.track == "count" else truthful)(case, *asked)

    runs = [write_run(tmp_path / name, [*cases, *more], weak, model=name) for name in "ab"]
    runs.append(write_run(tmp_path / "strong", cases, counts_up_to(30), model="strong", eyechart=chart))
    assert cli("compare", *runs).stdout.startswith(
        "strong wins or ties 1 of the 1 limit that all were asked."
    )


def test_a_signed_setting_that_differs_is_named_unless_it_is_the_grid(tmp_path):
    settings = {"usual": {}, "grid": {"coords": "norm1000"}, "plain": {"wording": "plain"}}
    usual, grid, plain = (counter(tmp_path / name, right_on(9), n=9, **own) for name, own in settings.items())
    assert compare(usual, grid).warnings == rank([usual, grid]).notes == []
    (note,) = rank([usual, plain]).notes
    assert "differently (wording)" in note and compare(usual, plain).warnings == [note]
    assert note in report([usual, plain], tmp_path, images="none").path.read_text("utf-8")


def test_a_simple_form_is_never_set_against_the_standard_one(tmp_path, cli):
    forms = {"standard": "count", "simple": f"count:{get_track('count').simple_series}"}
    for name, limit in forms.items():
        eyechart("pixel_oracle", tmp_path / name, tracks=[limit], calls=12, seed=1)
        settings = tmp_path / name / "run.json"
        # A baseline would lead nothing in any case.
        settings.write_text(settings.read_text().replace("pixel_oracle", name))
    runs = [tmp_path / name for name in forms]
    cells = [[(cell.text == "not run", cell.leads) for cell in line.cells] for line in rank(runs).limits]
    assert cells == [[(True, False), (False, False)], [(False, False), (True, False)]]
    found = compare(*runs)
    assert (found.limits, list(found.a.limits), list(found.b.limits)) == ([], ["count"], [forms["simple"]])
    assert f"B: {found.b.limits[forms['simple']]}" in " ".join(cli("compare", *runs).stdout.split())


def test_a_model_with_no_readable_reply_gets_no_rank(tmp_path, cli):
    guessers = [counter(tmp_path / name, right_on(1)) for name in "yz"]
    mute = counter(tmp_path / "mute", lambda *_: NO_ANSWER)
    ranking = rank([mute, *guessers])
    assert [(s.name, s.rank) for s in ranking.standings] == [("y", 1), ("z", 1), ("mute", None)]
    assert [cell.leads for cell in ranking.tracks[0].cells] == [True, True, False]
    assert "mute gets no rank" in cli("compare", mute, *guessers).stdout


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("five"), load_dataset(limit=16)

    def observer(skill):
        return lambda *asked: {"reply": skilled(skill)(*asked), "usage": {"cost": skill / 50}, "seconds": 1}

    return [write_run(folder / f"{n}", cases, observer(n / 6), model=f"{n}{MARKUP}") for n in range(1, 6)]


def test_the_page_keeps_names_as_text_and_prints_on_one_sheet(five, tmp_path, visit):
    rank(five, tmp_path / "five.html")
    page = visit(tmp_path / "five.html")
    assert page.locator("img").count() == 0
    assert "5<img src=x onerror=alert(1)>\\u202e[red]WWW" in page.locator(".standings").text_content()
    assert [sheets(page, paper) for paper in ("A4", "Letter")] == [1, 1]
    assert str(five[0].parent) not in (tmp_path / "five.html").read_text("utf-8")


@pytest.mark.parametrize("count", [8, 9])
def test_no_cell_of_runs_with_long_names_is_cut_on_screen_or_on_paper(tmp_path, visit, count):
    cases, names = load_dataset(tracks=["count", "relative_size"]), REAL_NAMES[:count]

    def observer(n):
        def reply(case, *asked):
            sees = truthful if case.track == "count" and case.level < 5 * n else skilled(n / 12)
            return {"reply": sees(case, *asked), "usage": {"cost": (n + 1) / 500}, "seconds": 12.5}

        return reply

    settings = {"max_tokens": 16384, "temperature": 0, "processor_options": {"do_image_splitting": False}}
    runs = [
        write_run(tmp_path / f"{n}", cases, observer(n), model=name, **settings)
        for n, name in enumerate(names)
    ]
    ranking = rank(runs, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert cut_text(page) == {}
    heads, cells = (page.locator(f".limits {part}").all_inner_texts() for part in ("thead th", "tbody td"))
    assert all(any(head.endswith(name.split("/")[-1]) for head in heads) for name in names)
    assert sorted(" ".join(text.split()) for text in cells) == sorted(
        cell.text.replace(";", "") for line in ranking.limits for cell in line.cells
    )


def sheets(page, paper):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper)))


def test_the_terminal_fits_80_columns_and_cuts_nothing_off(five, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = cli("compare", *five, "--all").stdout
    table = printed[printed.index("\nrank") : printed.index("Ranked on")]
    assert max(map(len, printed.splitlines())) <= 80
    assert (table.count("W"), table.count("["), "…" in printed) == (5 * 30, 5, False)
