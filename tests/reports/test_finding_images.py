"""A run records where its images are, and no image is lost when a report is written again."""

import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from spot_diff_bench import generate, load_dataset, report, run, score
from tests.reports.embedded import embedded, pngs


def answer(question):
    return "Answer: 1"


def afresh(folder):
    """The images of a report that has no earlier one to go by."""
    (folder / "report.html").unlink()
    score(folder)
    return embedded(folder / "report.html")


@pytest.fixture
def work(own_dataset, tmp_path):
    """A folder with a dataset and a run on it."""
    dataset = shutil.copytree(own_dataset, tmp_path / "work" / "data")
    run(answer, load_dataset(dataset), tmp_path / "work" / "run")
    return tmp_path / "work"


def test_a_run_finds_its_dataset_when_either_it_or_both_have_moved(work, own_dataset, tmp_path):
    expected = pngs(load_dataset(own_dataset))
    assert afresh(work / "run") == expected
    assert afresh(shutil.copytree(work / "run", tmp_path / "far" / "away" / "run")) == expected
    assert afresh(work.rename(tmp_path / "moved") / "run") == expected


def test_only_the_record_names_the_dataset(work):
    report(work / "run", public=True)
    naming = [path.name for path in (work / "run").iterdir() if b"data/count" in path.read_bytes()]
    assert naming == ["images.json"]


def test_cases_that_live_only_in_memory_are_copied_into_the_run(own_dataset, tmp_path):
    cases = [
        replace(case, images=tuple(replace(image, source=image.png()) for image in case.images))
        for case in load_dataset(own_dataset)
    ]
    run(answer, cases, tmp_path)
    assert afresh(tmp_path) == pngs(cases)


def test_the_images_of_a_parquet_dataset_are_found(cli, own_dataset, tmp_path):
    assert cli("export", "--format", "hf", "--dataset", own_dataset, "--out", tmp_path / "hf").exit_code == 0
    run(answer, load_dataset(tmp_path / "hf"), tmp_path / "run")
    assert afresh(tmp_path / "run") == pngs(load_dataset(own_dataset))


def test_files_with_names_of_their_own_are_found(own_dataset, tmp_path):
    case = load_dataset(own_dataset)[0]
    photo = tmp_path / "my photo.png"
    photo.write_bytes(case.images[0].png())
    run(answer, [replace(case, images=(replace(case.images[0], source=photo),))], tmp_path / "run")
    assert afresh(tmp_path / "run") == pngs([case])


def test_a_run_resumed_on_a_further_dataset_finds_both(work):
    generate(work / "more", tracks=["color"], n=2, seed=7, workers=1)
    run(answer, load_dataset(work / "more"), work / "run")
    assert afresh(work / "run") == pngs([*load_dataset(work / "data"), *load_dataset(work / "more")])
    assert not list((work / "run").glob("report-*"))


def test_a_run_with_no_record_finds_the_dataset_that_its_report_links_to(work):
    (work / "run" / "images.json").unlink()
    score(work / "run")
    assert embedded(work / "run" / "report.html") == pngs(load_dataset(work / "data"))
    assert not list((work / "run").glob("report-*"))


@pytest.mark.parametrize("again", ["score", "report", "run"])
def test_a_report_with_the_only_copy_of_an_image_is_kept(work, caplog, again):
    folder, before = work / "run", (work / "run" / "report.html").read_bytes()
    (folder / "images.json").unlink()
    shutil.rmtree(work / "data")
    if again == "score":
        score(folder)
    elif again == "report":
        report(folder, images="none")
    else:
        run(answer, load_dataset(tracks=["color"], limit=1), folder)
    score(folder)
    assert [path.read_bytes() for path in folder.glob("report-earlier-*")] == [before]
    assert caplog.text.count("report-earlier-1.html") == 1


def test_a_record_cannot_lead_to_other_files(work, tmp_path):
    folder, other = work / "run", tmp_path / "other.png"
    digests = list(pngs(load_dataset(work / "data")))
    shutil.rmtree(work / "data")
    Image.new("RGB", (8, 8), "red").save(other)
    (tmp_path / "notes.txt").write_text("not an image")
    shutil.copy(other, tmp_path / f"{digests[2]}.png")
    files = {digests[0]: [str(other)], digests[1]: [str(tmp_path / "notes.txt"), "a\0b", "x" * 5000]}
    (folder / "images.json").write_text(json.dumps({"folders": [str(tmp_path)], "files": files}))
    (folder / "report.html").unlink()
    written = report(folder)
    assert (written.missing, embedded(written.path)) == (4, {})
    assert "other.png" not in written.path.read_text("utf-8")


def test_a_damaged_record_costs_no_score(work):
    (work / "run" / "images.json").write_text("[")
    assert score(work / "run").tracks["count"].n == 4
