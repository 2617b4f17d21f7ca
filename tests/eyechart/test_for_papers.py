"""Results in a notebook, and pictures that stand alone in a paper."""

import base64
import re
from html import unescape
from io import BytesIO

import pytest

from spot_diff_bench import (
    InputError,
    Reply,
    Score,
    Usage,
    __version__,
    assert_no_worse,
    audit,
    compare,
    diff_images,
    generate,
    load_dataset,
    rank,
    report,
    run,
    score,
)
from tests.reports.svg import words
from tests.support.facts import SPLITS
from tests.support.running import Knower

SECRET_SEED = 918273645
NAME = "</pre><script>alert(1)</script>\n\x1b[31m"


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    """Two priced runs on cases from a seed that their owner keeps secret."""
    root = tmp_path_factory.mktemp("private")
    generate(root / "cases", tracks=["count"], n=15, seed=SECRET_SEED)
    knower = Knower(load_dataset(root / "cases"))
    for name in ("a", "b"):
        options = {"model": name, "price": "1,1", "probe": False}
        run(lambda asked: Reply(knower(asked), usage=Usage(90, 9)), root / "cases", root / name, **options)
    return root / "a", root / "b"


def test_a_score_shows_the_commands_table_and_its_picture_and_a_name_stays_text(charts, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    found = Score.model_validate_json((charts[0] / "score.json").read_bytes())
    assert cli("score", charts[0]).stdout.startswith(f"{found}\n")
    found.model = NAME
    text, picture = re.fullmatch(
        r'<pre>([^<]*)</pre><img [^<>]*base64,([^"]*)">', found._repr_html_()
    ).groups()
    assert unescape(text) == str(found) and "<script>" in str(found) and "\x1b" not in str(found)
    (limit,) = found.tracks["odd_color"].threshold
    assert f"{limit.value:.2g} levels" in words(BytesIO(base64.b64decode(picture)))
    assert repr(found).isprintable() and found.signature in repr(found)


def test_a_score_of_a_track_that_is_not_installed_shows_its_table(charts):
    found = Score.model_validate_json((charts[0] / "score.json").read_text().replace("odd_color", "gone"))
    assert "gone" in found._repr_html_() and "<img" not in found._repr_html_()


def test_results_have_short_reprs_and_print_as_their_commands_do(private):
    shown = {
        "count  1.000": score(private[0]),
        "No track tells them apart": compare(*private),
        "a and b are tied for first": rank(private),
        "Passed": assert_no_worse(*private),
    }
    for said, result in shown.items():
        assert said in str(result) and said in result._repr_html_()
    pair = max(load_dataset(tracks=["change_spot"], limit=9), key=lambda case: len(case.truth))
    for result in (*shown.values(), audit(private[0].parent / "cases"), diff_images(*pair.images)):
        assert len(repr(result)) < 200


@pytest.mark.parametrize(
    ("draw", "calls"),
    [
        (lambda runs, out: report(runs[0], out), 15),
        (lambda runs, out: report(runs, out, steps=[1, 2]), 30),
        (rank, 30),
    ],
)
def test_each_picture_can_be_pdf_and_names_its_source_but_no_secret_seed(private, tmp_path, draw, calls):
    for name in ("figure.svg", "figure.pdf"):
        draw(private, tmp_path / name)
    shown, digest = " ".join(words(tmp_path / "figure.svg")), score(private[0]).dataset.digest[:12]
    assert f"dataset {digest}, {calls} scored calls" in shown and f"Spot-Diff Bench {__version__}" in shown
    assert str(SECRET_SEED) not in (tmp_path / "figure.svg").read_text()
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_a_splits_picture_has_its_public_seed(tmp_path):
    report("board:pixel-oracle", tmp_path / "lite.svg", images="none")
    assert f"lite, seed {SPLITS['lite']['seed']}, 807 scored calls" in words(tmp_path / "lite.svg")


def test_a_ranking_without_prices_has_no_picture(charts, tmp_path):
    with pytest.raises(InputError, match="no model here has a price"):
        rank(charts, tmp_path / "ranking.pdf")
