"""The docs' links lead somewhere, and their tables agree with the shipped data."""

import json
import re

import pytest

from spot_diff_bench.tracks import track_names
from tests.support.facts import ROOT, SPLITS

_PATTERNS = ("*.md", "docs/**/*.md", "results/*/README.md", "benchmarks/README.md")
PAGES = sorted(page.relative_to(ROOT) for pattern in _PATTERNS for page in ROOT.glob(pattern))


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_each_link_leads_to_a_file_and_a_heading(page):
    text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", (ROOT / page).read_text("utf-8"))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings
            ], link


def test_the_table_of_tracks_gives_the_frozen_sizes():
    table = (ROOT / "docs" / "tracks.md").read_text("utf-8")
    for name in track_names():
        sizes = (split["tracks"].get(name, {}).get("n", "") for split in SPLITS.values())
        assert re.search(rf"\[{name}\].*\|" + "".join(rf" *{n} \|" for n in sizes), table), name


@pytest.mark.parametrize(
    ("split", "entries"),
    [("lite", ("blind", "smolvlm-500m", "pixel-oracle")), ("hard", ("blind-hard", "pixel-oracle-hard"))],
)
def test_the_headline_figures_are_the_leaderboards(split, entries):
    scores = [json.loads((ROOT / "leaderboard/runs" / slug / "score.json").read_bytes()) for slug in entries]
    (row,) = re.findall(rf"^\| `{split}` \|.*", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    cases, *on_the_board, _frontier, oracle = re.findall(r"\d[\d.]*", row)
    assert int(cases) == sum(track["n"] for track in scores[0]["tracks"].values())
    assert [*on_the_board, oracle] == [f"{score['vpi']['balanced']:.3f}" for score in scores]
