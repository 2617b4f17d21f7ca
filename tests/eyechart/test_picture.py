import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from PIL import Image

from spot_diff_bench import InputError, __version__, load_dataset, report, run, score
from spot_diff_bench.reports.chart.drawing import text_width
from tests.reports.svg import marks, words
from tests.scoring.simulated import write_run

BLUE, ORANGE = "fill: #2457c5", "fill: #c2530a"


def test_a_run_with_thresholds_writes_its_picture(charts):
    root = ElementTree.parse(charts[0] / "eyechart.svg").getroot()
    shown = set(words(charts[0] / "eyechart.svg"))
    (limit,) = score(charts[0]).tracks["odd_color"].threshold
    assert {"sharp", "Smallest colour difference seen", f"{limit.value:.2g} levels"} <= shown
    assert {"eye chart, seed 1, 24 scored calls", f"Spot-Diff Bench {__version__}"} <= shown
    assert len(root.findall(".//{*}image")) == 1
    with Image.open(charts[0] / "eyechart.png") as png:
        assert png.size == (2 * int(root.get("width")), 2 * int(root.get("height")))


def test_a_limits_label_stands_over_its_dot(charts, tmp_path):
    picture = report(charts, tmp_path / "both.svg").path
    for folder, color in zip(charts, (BLUE, ORANGE), strict=True):
        (limit,) = score(folder).tracks["odd_color"].threshold
        label = f"{limit.value:.2g} levels"
        texts = ElementTree.parse(picture).findall(".//{*}text")
        (text,) = (each for each in texts if each.text == label and color in each.get("style"))
        x, y = max(marks(picture, color), key=lambda at: at[1])
        assert float(text.get("x")) + text_width(label, 12, bold=True) / 2 == pytest.approx(x, abs=1)
        assert 5 < y - float(text.get("y")) < 12


def test_the_sharper_model_is_further_right_and_a_name_stays_text(charts, tmp_path, cli):
    name = "</text><script>x</script>&\x01 $x^2$ 千问"
    shutil.copytree(charts[1], tmp_path / "odd")
    settings = tmp_path / "odd" / "run.json"
    settings.write_text(
        settings.read_text().replace('"dull"', '"</text><script>x</script>&\\u0001 $x^2$ \\u5343\\u95ee"')
    )
    assert cli("report", charts[0], tmp_path / "odd", "--out", tmp_path / "both.svg").exit_code == 0
    assert name.replace("\x01", "\\x01") in words(tmp_path / "both.svg")
    (sharp, _), (dull, _) = (
        min(marks(tmp_path / "both.svg", c), key=lambda at: -at[1]) for c in (BLUE, ORANGE)
    )
    assert sharp > dull + 50


@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_picture_is_the_same_whatever_the_user_has_set_in_matplotlib(charts, tmp_path, suffix, start):
    first = report(charts, tmp_path / f"a.{suffix}").path.read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight", "svg.fonttype": "path"}):
        before = matplotlib.rcParams.copy()
        assert report(charts, tmp_path / f"b.{suffix}").path.read_bytes() == first
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert first.startswith(start)


def test_matplotlib_loads_only_to_draw_and_is_silent_with_no_cache_folder(charts, tmp_path):
    (tmp_path / "file").touch()
    code = (
        "import sys, spot_diff_bench as bench\n"
        "bench.run('blind', tracks=['count'], limit=2, out='run')\n"
        "assert 'matplotlib' not in sys.modules\n"
        "print('drawing', file=sys.stderr)\n"
        "bench.report(sys.argv[1], 'chart.svg')\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    settings = os.environ | {"MPLCONFIGDIR": str(tmp_path / "file" / "cache")}
    command = [sys.executable, "-c", code, charts[0]]
    done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True, check=True)
    assert done.stderr.endswith("drawing\n")
    assert (tmp_path / "chart.svg").read_bytes() == (charts[0] / "eyechart.svg").read_bytes()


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
    assert not any(part in shown for part in ("VPI", "Score", "partial", "not asked the same cases"))


def test_the_picture_uses_the_scores_own_words_for_bounds_and_for_tasks_not_done(tmp_path):
    def observer(case, wording, repeat):
        if case.track == "count" and case.level > 8:
            return {"reply": "Let me see", "finish_reason": "length"}
        return wording.write(case.truth) if case.track == "count" or case.level >= 12 else "Answer: ZZ"

    cases = load_dataset(tracks=["count", "text_read"])
    limits = [{"track": "shift", "calls": 40, "unable": True}]
    write_run(tmp_path, cases, observer, eyechart={"seed": 1, "method": 1, "limits": limits})
    scored = score(tmp_path)
    shown = words(tmp_path / "eyechart.svg")
    (cut,) = scored.tracks["count"].threshold
    (label,) = (text for text in shown if "cut off" in text)
    assert label.startswith("at least") and label in cut.text
    assert {"acme/seer-1: could not do this task", "Smallest shift seen"} <= set(shown)
    reliable = [limit for limit in scored.tracks["text_read"].threshold if limit.reliable.value]
    hollow = marks(tmp_path / "eyechart.svg", "fill: #ffffff; stroke: #2457c5")
    assert reliable and len(hollow) == len(reliable) + bool(cut.reliable and cut.reliable.value)
    # No dot of the report's curve takes a cut-off reply for a miss.
    page = (tmp_path / "report.html").read_text("utf-8")
    curve = page.partition('id="track-count"')[2].partition("</svg>")[0]
    assert set(re.findall(r"objects?: ([\d.]+) \(", curve)) == {"1.00"}


def test_a_bound_in_doubt_is_in_doubt_in_the_picture_too(tmp_path):
    report("board:blind", tmp_path / "chart.svg", images="none")
    labels = [text for text in words(tmp_path / "chart.svg") if "fails" in text]
    texts = [limit.text for track in score("board:blind").tracks.values() for limit in track.threshold or ()]
    bounds = [text for text in texts if "fails" in text]
    assert all(label in text for label, text in zip(labels, bounds, strict=True))
    assert {label.startswith("probably") for label in labels} == {True, False}
