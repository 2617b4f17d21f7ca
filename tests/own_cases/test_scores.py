"""Imported cases are graded, summed up, compared and reported like ours."""

import json

import pytest
from PIL import Image

from spot_diff_bench import InputError, compare, export, load_dataset, report, run, score_reply

MANY = [f"breed {n}" for n in range(30)]


@pytest.mark.parametrize(
    ("row", "track", "right", "wrong"),
    [
        ({"answer": "dog", "options": "cat|dog"}, "choice", ["Answer: B", "dog", "(b)"], ["A", "A or B"]),
        ({"answer": "B", "a": "cat", "b": "dog"}, "choice", ["Answer: B. dog"], ["Answer: B. cat"]),
        ({"answer": "b", "question": "Which?\nA. cat\nB. dog"}, "choice", ["Answer: dog"], ["cat"]),
        ({"answer": 3, "options": [2, 3, 4]}, "choice", ["Answer: B", "Answer: 3"], ["Answer: C"]),
        ({"answer": "breed 27", "options": MANY}, "choice", ["Answer: AB", "Breed 27."], ["Answer: A"]),
        ({"answer": "breed 8", "options": MANY}, "choice", ["Answer: I"], ["I cannot tell."]),
        ({"answer": "Yes."}, "yes_no", ["yes", "Answer: **Yes**", "Yes, it is."], ["No.", "Yes or no"]),
        ({"answer": False}, "yes_no", ["Answer: NO"], ["No idea.", "Answer: yes"]),
        ({"answer": 0.3, "tolerance": 0.1}, "number", ["Answer: 0.4", "0.2 cm"], ["0.41", "0.3 or 0.4"]),
        ({"answer": 2000, "tolerance": "5%"}, "number", ["Answer: 2,100"], ["Answer: 2101", "2"]),
        ({"answer": 7}, "number", ["Answer: 7.0", "There are seven."], ["Answer: -7", "Answer: 7.5"]),
        ({"answer": "The Louvre"}, "text", ["Answer: louvre.", "**LOUVRE**"], ["Answer: not the Louvre"]),
        ({"answer": ["sofa", "couch"]}, "text", ["Answer: a couch"], ["Answer: sofa bed"]),
        ({"answer": [10, 10, 30, 30]}, "boxes", ["Answer: [[11, 9, 30, 31]]"], ["[[20, 20, 40, 40]]", "[]"]),
        ({"answer": []}, "boxes", ["Answer: []"], ["Answer: [[1, 1, 9, 9]]"]),
        ({"answer": [40, 30], "tolerance": 5}, "point", ["Answer: (45, 25)"], ["Answer: (46, 30)"]),
        ({"answer": [10, 10, 30, 30], "kind": "click"}, "point", ["[12, 29]"], ["[31, 20]"]),
    ],
)
def test_each_kind_is_found_and_graded(bring, row, track, right, wrong):
    (case,) = bring(json.dumps({"image": "p0.png", "question": "Q?", **row}), "q.jsonl")
    assert case.track == f"own_{track}"
    assert "\nAnswer: <" in case.prompt
    assert [score_reply(case, reply) for reply in right + wrong] == [1] * len(right) + [0] * len(wrong)


def test_boxes_follow_the_runs_convention(bring):
    (case,) = bring('image,question,answer\np0.png,Where?,"[8, 6, 40, 30]"')
    assert score_reply(case, "Answer: [[100, 100, 500, 500]]", coords="norm1000") == 1


@pytest.mark.parametrize(("answers", "truths"), [("012", "ABC"), ("123", "ABC"), ("12", None)])
def test_an_options_number_is_read_only_where_the_file_shows_how_it_counts(bring, answers, truths):
    rows = [f"p{n}.png,Q?,cat|dog|fox,{answer}" for n, answer in enumerate(answers)]
    sheet = "\n".join(["image,question,options,answer", *rows])
    if truths:
        assert [case.truth for case in bring(sheet)] == list(truths)
    else:
        with pytest.raises(InputError, match=r"row 2: .* may be option"):
            bring(sheet)


def test_runs_get_intervals_groups_a_threshold_a_comparison_and_a_report(bring, photos, cli):
    rows = [
        f"p{n}.png,Code at blur {blur}?,k{blur},{'indoor' if n < 6 else '<b>out</b>'},{blur}"
        for n in range(12)
        for blur in (1, 2, 4, 8, 16)
    ]
    bring("\n".join(["image,question,answer,group,level", *rows]))

    def sees_up_to(limit):
        def ask(question):
            blur = int(question.prompt.split()[3].rstrip("?"))
            return f"Answer: K{blur}" if blur <= limit else "Answer: k0"

        return run(ask, dataset=bring.imported.path, out=photos / f"run{limit}").tracks["own_text"]

    good, _ = sees_up_to(4), sees_up_to(1)
    assert (good.score, good.n, good.clusters) == (0.6, 60, 12)
    assert good.ci95[0] < 0.6 < good.ci95[1]
    assert good.metrics["by_group"] == {"indoor": 0.6, "<b>out</b>": 0.6}
    assert 4 < good.threshold[0].value < 8
    assert compare(photos / "run4", photos / "run1").tracks["own_text"].gap.verdict == "better"
    report([photos / "run4", photos / "run1"], photos / "report.html")
    page = (photos / "report.html").read_text("utf-8")
    assert "Score by group" in page
    assert "<b>out</b>" not in page
    printed = cli("score", photos / "run4"), cli("compare", photos / "run4", photos / "run1")
    assert [("own_text" in each.output, "index" in each.output.lower()) for each in printed] == [
        (True, False)
    ] * 2
    assert "not included" not in page


def test_rotated_options_expose_a_favourite_letter(bring, photos):
    bring("image,question,options,answer\np0.png,Q?,cat|dog|fox,cat")
    for name, reply, earned in (("letter", "Answer: A", 0), ("text", "Answer: cat", 1)):
        score = run(lambda _, said=reply: said, bring.imported.path, photos / name, circular=True)
        assert score.tracks["own_choice"].score == earned


def test_pairs_get_the_diffs_help(bring, photos):
    with Image.open(photos / "p0.png") as image:
        image.paste("white", (10, 10, 30, 30))
        image.save(photos / "marked.png")
    bring("before,after,question,answer\np0.png,marked.png,Did it change?,yes\np1.png,p1.png,Did it?,no")
    asked = []

    def ask(question):
        asked.append(question)
        return "Answer: yes" if len(question.images) > 2 else "Answer: no"

    assert run(ask, bring.imported.path, photos / "run", tools=["diff"]).tracks["own_yes_no"].score == 1
    assert max(len(question.images) for question in asked) > 2


def test_the_blind_baseline_and_a_parquet_export_take_every_kind(bring, photos):
    answers = ["B,x|y", "yes,", "3,", "2026-01-02,", "cat,", '"[1, 1, 9, 9]",', '"[4, 4]",']
    rows = [f"p{n}.png,Q?,{answer}" for n, answer in enumerate(answers)]
    cases = bring("\n".join(["image,question,answer,options", *rows]))
    score = run("blind", bring.imported.path, photos / "run")
    assert len(score.tracks) == 7
    assert score.complete
    export(photos / "hf", "hf", dataset=bring.imported.path)
    assert [(c.prompt, c.truth) for c in load_dataset(photos / "hf")] == [(c.prompt, c.truth) for c in cases]


@pytest.mark.parametrize("name", ["q.csv", "q.jsonl", "."])
def test_a_sheet_given_as_a_dataset_points_to_the_import(photos, name):
    (photos / "q.csv").write_text("image,question,answer\np0.png,Q?,1", "utf-8")
    (photos / "q.jsonl").write_text('{"image": "p0.png", "question": "Q?", "answer": 1}', "utf-8")
    with pytest.raises(InputError, match="import-cases"):
        load_dataset(photos / name)
