"""The pages on making, importing and exporting cases, and on comparing two images."""

import json
import re
import tomllib
from pathlib import Path

import pyarrow.parquet
import pytest
from PIL import Image
from ruamel.yaml import YAML

import spot_diff_bench
from spot_diff_bench import diff_images, generate, gold_reply, load_dataset, run, score_reply
from tests.diff.screens import feed
from tests.support.docs import page_text
from tests.support.facts import LITE_TRACKS, ROOT, pixel_hash
from tests.support.running import lines


@pytest.mark.docs("docs/tracks.md", "generate --out small")
def test_cases_are_made_at_the_levels_asked_for_and_audited(doc):
    assert "text_read" in doc.run()["audit"]
    small = {(case.level, case.attributes["script"]) for case in load_dataset("small")}
    assert small == {(9, "English"), (11, "English")}


@pytest.mark.docs("docs/reference.md", "git+URL")
def test_the_extras_and_the_wheel_have_the_names_shown(doc):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    text, version = doc.text(), (ROOT / "VERSION").read_text("utf-8").strip()
    assert f"{project['name'].replace('-', '_')}-{version}-py3-none-any.whl" in text
    assert f"{project['name']}[local] @" in text
    for extra in project["optional-dependencies"].keys() - {"dev"}:
        assert f"`{extra}`" in page_text("docs/reference.md")


@pytest.mark.docs("docs/reference.md", "<dataset>/<track>")
def test_a_dataset_has_the_files_and_fields_shown(doc):
    generate("set", tracks=["count"], n=1)
    (record,) = lines(Path("set/count/cases.jsonl"))
    name = pixel_hash(Image.open(Path("set/count", *record["images"])))
    shown = doc.text().replace("<dataset>/<track>/", "").replace("<pixel hash>", name)
    assert all(Path("set/count", line.split()[0]).is_file() for line in shown.splitlines())
    assert all(re.search(f'[`"]{field}[`"]', page_text("docs/reference.md")) for field in record)


@pytest.mark.docs("docs/reference.md", "shelf-1")
def test_a_case_written_by_hand_runs(doc):
    doc.save("cases.jsonl")
    Image.new("RGB", (30, 20)).save("shelf.png")
    score = run(lambda question: "Answer: 12", "cases.jsonl", "run", probe=False)
    assert score.tracks["count"].score == 1 and "custom(not-frozen)" in score.signature


@pytest.mark.docs("docs/own-cases.md", "image,question,answer", "import-cases questions.csv")
def test_a_sheet_is_imported_and_run(doc):
    doc.save("questions.csv", doc.blocks[0])
    for shade, name in enumerate(("shelf.jpg", "gauge.jpg", "door.jpg")):
        Image.new("RGB", (80, 60), (90 * shade, 90, 200)).save(name)
    replies = {"full?": "yes", "brand": "Acme", "gauge": "2.45", "sign say": "the fire exit"}
    oracle = doc.model
    doc.model = lambda request: (
        next((f"Answer: {reply}" for word, reply in replies.items() if word in request.prompt), None)
        or oracle(request)
    )
    doc.run()
    kinds = [case.track for case in sorted(load_dataset("my-cases"), key=lambda case: case.id)]
    assert kinds == ["own_yes_no", "own_choice", "own_number", "own_text"]
    scores = {name: track["score"] for name, track in doc.score("results/mine")["tracks"].items()}
    assert scores == dict.fromkeys(kinds, 1)


@pytest.mark.docs("docs/extending.md", "--format prompts")
def test_replies_made_elsewhere_are_scored(doc, cli):
    export, import_replies = doc.commands()
    assert "import-replies" in cli(*export[1:]).output
    right = {case.images[-1].png(): gold_reply(case) for case in load_dataset(limit=1)}
    with Path("replies.jsonl").open("w") as file:
        for line in lines(Path("questions/prompts.jsonl")):
            assert line.keys() - {"format"} == {"id", "prompt", "images"}
            reply = right[Path("questions", line["images"][-1]).read_bytes()]
            print(json.dumps({"id": line["id"], "reply": reply}), file=file)
    assert cli(*import_replies[1:]).exit_code == 0
    score = doc.score("results/my-model")
    assert (score["adapter"], {track["score"] for track in score["tracks"].values()}) == ("imported", {1})


@pytest.mark.docs("docs/extending.md", "--format hf")
def test_each_track_is_a_config_of_the_parquet_export(doc):
    doc.run()
    card = YAML(typ="safe").load(Path("spot-diff-lite/README.md").read_text("utf-8").split("---")[1])
    assert [config["config_name"] for config in card["configs"]] == list(LITE_TRACKS)
    assert load_dataset("spot-diff-lite") == load_dataset(limit=1)


@pytest.mark.docs("docs/extending.md", "--format lmms-eval")
def test_the_exported_task_has_the_name_that_lmms_eval_is_given(doc):
    doc.cuts["export"] = ""
    printed = doc.run()
    folder, task = re.search(r"--include_path (\S+) --tasks (\S+)", doc.text()).groups()
    assert task in printed["export"] and f"task: {task}" in Path(folder, f"{task}.yaml").read_text("utf-8")


@pytest.mark.docs("docs/training.md", "islice(cases, 4)")
def test_the_stream_keeps_to_its_levels_and_convention(doc):
    names = doc.python()
    assert {image.size for image in names["images"]} == {(896, 672)}
    further = [next(names["cases"]) for _ in range(4)]
    assert {case.level for case in further} - {"identical"} == {5, 10, 64}
    assert all("0 to 1000" in case.prompt for case in further if case.track == "change_spot")


@pytest.mark.docs("docs/training.md", "--format sft")
def test_a_trainers_file_has_n_rows_with_the_columns_shown(doc):
    del doc.cuts["export"]
    doc.run()
    rows = pyarrow.parquet.read_table("sft-data/train.parquet").to_pylist()
    assert [score_reply(row, row["completion"]) for row in rows] == [1] * 12
    assert rows[0].keys() == {"prompt", "images", "completion", "track", "case"}


@pytest.mark.docs("docs/training.md", "SFTTrainer(", "custom_reward_function")
def test_our_names_in_the_trainers_examples_exist(doc):
    """The blocks need a real model: make test-models and make test-verl run them."""
    trl, verl = map(doc.text, doc.blocks)
    ours = [line for line in trl.splitlines() if line.startswith(("from spot_diff_bench", "curriculum ="))]
    exec("\n".join(ours), names := {})
    case = next(curriculum := names["curriculum"])
    row, reply = names["trl_row"](case), gold_reply(case)
    assert curriculum.trl_reward(completions=[reply], case=[row["case"]]) == [1]
    assert list(curriculum.limits) == ["relative_size"]
    assert getattr(spot_diff_bench, re.search(r"\.name=(\w+)", verl)[1])("", reply, row["case"]) == 1


@pytest.mark.docs("docs/scoring.md", "import parse_reply")
def test_the_replies_are_read_as_the_page_asserts(doc):
    assert "assert parse_reply" in doc.text()
    doc.python()


@pytest.mark.docs("docs/tracks.md", 'Answer: {"changed": false}')
def test_replies_about_a_page_have_the_form_shown(doc):
    changed, same = doc.text().splitlines()
    cases = {case.truth and case.truth["operator"]: case for case in load_dataset(tracks=["diffspot"])}
    assert all(f"`{operator}`" in page_text("docs/tracks.md") for operator in filter(None, cases))
    assert (score_reply(cases[None], same), score_reply(cases[None], changed)) == (1, 0)
    located = re.sub(r"\[.*\]", str(cases["font_size"].truth["box"]), changed)
    assert (score_reply(cases["font_size"], located), score_reply(cases["border"], located)) == (1, 0)


@pytest.mark.docs("docs/tracks.md", "--html my-site")
def test_ones_own_pages_make_cases(doc):
    Path("my-site").mkdir()
    cards = "".join(f"<p style='border: 1px solid; width: 300px'>Order {n} of pears" for n in range(8))
    Path("my-site/index.html").write_text(f"<h1>Weekly report</h1>{cards}")
    doc.run()
    cases = load_dataset("cases")
    assert len(cases) == 4 and {case.size for case in cases} == {(1280, 768)}
    assert all(case.truth["text"] in f"Weekly report {cards}" for case in cases if case.truth)


@pytest.mark.docs("docs/tracks.md", "--images ~/photos")
def test_ones_own_photos_make_low_level_cases(doc):
    Path("photos").mkdir()
    photo = next(case for case in load_dataset(tracks=["vdiff"]) if case.attributes["category"] == "texture")
    photo.images[0].open().save("photos/a.jpg")
    Image.new("RGB", (100, 100)).save("photos/small.png")
    assert "small.png" in doc.run()["generate"]
    low_level = {"global_color", "noise_resolution", "texture", "illumination", None, "identical"}
    assert {case.attributes.get("category") for case in load_dataset("mine")} <= low_level


@pytest.mark.docs("docs/diff.md", "$ spot_diff_bench diff", "import diff_images", '"kind": "appeared"')
def test_a_new_row_is_explained_in_the_forms_shown(doc, cli):
    console, python, shown = doc.blocks
    rows = [
        f"{word} order {37 * n}" for n, word in enumerate(["Paid", "Sent", "Held", "Lost", "Open", "Void"])
    ]
    feed(rows).save("before.png")
    feed([*rows[:3], "A wholly new line", *rows[3:]]).save("after.png")

    printed = re.sub(r"\d[\d,]*", "N", doc.run(console, exit_code=1)["diff"])
    for line in map(str.strip, re.sub(r"\d[\d,]*", "N", console.text).splitlines()):
        if re.search("row appeared|regions|moved N", line):
            assert line.removesuffix(" (and N more)") in printed
    assert Image.open("overlay.png").height >= 480

    whole = json.loads(cli("diff", "before.png", "after.png", "--json").stdout)
    assert whole.keys() >= {"same", "passed", "before_size", "after_size", "changed_pixels", "regions"}
    assert whole["regions"][0].keys() == json.loads(doc.text(shown)).keys()

    with pytest.raises(AssertionError, match="a 36 px row appeared"):
        doc.python(python)
    feed(["Paid at 9:15", *rows[1:]]).save("after.png")
    assert doc.python(python)["difference"].same and not diff_images("before.png", "after.png").same
