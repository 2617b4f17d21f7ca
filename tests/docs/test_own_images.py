"""docs/own-images.md: from a folder of images to the size to send, and to a nightly check."""

from pathlib import Path

import pytest
from PIL import Image

from spot_diff_bench import import_cases
from spot_diff_bench.core.images import decode_png
from tests.support.invoices import save_invoices, total_on


@pytest.fixture
def invoices(doc):
    Path("invoices").mkdir()
    for shade, name in enumerate(("a-101.jpg", "a-102.jpg")):
        Image.new("RGB", (480, 300), (250, 250, 200 + 40 * shade)).save(Path("invoices", name))


@pytest.mark.docs("docs/own-images.md", "shrink --adapter", "found = shrink(")
def test_a_size_is_found_with_labels_and_without(doc):
    import_cases(save_invoices(Path("invoices"), 20), "my-cases")
    doc.model = lambda request: f"Answer: {total_on(decode_png(request.images[0]))}"
    doc.cuts["shrink"] = "--max-loss 0.14"
    printed = doc.run(doc.blocks[0])
    advice = "Send images at 100 px on their longer side, as JPEG of quality 30. That lost 0 of 20 answers"
    assert all(advice in each for each in printed.values())
    assert "which may be wrong too" in printed["--question"]
    assert {"shrink.png", "shrink.json", "report.html"} <= {
        each.name for each in Path("results/shrink").iterdir()
    }
    names = {}
    exec(doc.text(doc.blocks[1]).replace("0.05", "0.14"), names)
    assert (names["found"].max_side, names["found"].jpeg_quality) == (100, 30)


@pytest.mark.docs("docs/own-images.md", "--out results/baseline", "--fail-if-worse", "assert_no_worse(")
def test_a_night_is_checked_against_the_baseline(doc, invoices):
    printed = doc.run(*doc.blocks[:2])
    assert printed["compare"].startswith("Passed") and "Passed" in Path("summary.md").read_text("utf-8")
    Path("junit.xml").unlink()
    assert "could have been missed" in doc.python(doc.blocks[2])["check"].findings[0].text
    assert Path("junit.xml").is_file()
