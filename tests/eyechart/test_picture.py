import shutil
from xml.etree import ElementTree

import pytest
from PIL import Image

from spot_diff_bench import InputError, report, run, score

SVG = "{http://www.w3.org/2000/svg}"


def test_a_run_with_thresholds_writes_its_picture(charts):
    root = ElementTree.parse(charts[0] / "eyechart.svg").getroot()
    words = [text.text for text in root.iter(f"{SVG}text")]
    (limit,) = score(charts[0]).tracks["odd_color"].threshold
    assert {"sharp", "Smallest colour difference seen", f"{limit.value:.2g} levels"} <= set(words)
    assert len(root.findall(f"{SVG}image")) == 1
    with Image.open(charts[0] / "eyechart.png") as png:
        assert png.size == (2 * int(root.get("width")), 2 * int(root.get("height")))


def test_the_sharper_model_is_further_right_and_a_name_stays_text(charts, tmp_path, cli):
    name = "</text><script>x</script>&\x01"
    shutil.copytree(charts[1], tmp_path / "odd")
    settings = tmp_path / "odd" / "run.json"
    settings.write_text(settings.read_text().replace('"dull"', '"</text><script>x</script>&\\u0001"'))
    assert cli("report", charts[0], tmp_path / "odd", "--out", tmp_path / "both.svg").exit_code == 0
    root = ElementTree.parse(tmp_path / "both.svg").getroot()
    assert name.replace("\x01", "\\x01") in [text.text for text in root.iter(f"{SVG}text")]
    sharp, dull = (float(dot.get("cx")) for dot in root.findall(f"{SVG}circle")[2:])
    assert sharp > dull + 50


def test_a_run_without_thresholds_has_no_picture(tmp_path):
    run("blind", tracks=["count"], limit=2, out=tmp_path)
    assert not (tmp_path / "eyechart.svg").exists()
    with pytest.raises(InputError, match="threshold"):
        report(tmp_path, tmp_path / "chart.png")


def test_the_picture_leads_a_report_that_shows_the_cases_and_no_score(charts, tmp_path, visit):
    written = report(charts, tmp_path / "both.html")
    assert (written.embedded, written.missing) == (48, 0)
    page = visit(written.path)
    assert page.locator("#overview img").first.evaluate("image => image.naturalWidth") > 600
    shown = page.locator("#overview").inner_text()
    assert "worse than A" in shown
    assert not any(words in shown for words in ("VPI", "Score", "partial", "not asked the same cases"))


def test_a_bound_in_doubt_is_in_doubt_in_the_picture_too(tmp_path):
    entry = "board:smolvlm-500m-chart"
    report(entry, tmp_path / "chart.svg")
    words = [text.text for text in ElementTree.parse(tmp_path / "chart.svg").iter(f"{SVG}text")]
    texts = [limit.text for track in score(entry).tracks.values() for limit in track.threshold]
    assert {"probably fails at 64 px", "fails even at 32 px"} <= set(words)
    assert sum("probably" in word for word in words) == sum("probably" in text for text in texts)
