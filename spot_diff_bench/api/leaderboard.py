"""Add a run to the leaderboard, check its entries, and build its pages."""

from pathlib import Path

from spot_diff_bench.api.opening import open_run
from spot_diff_bench.core.errors import CheckFailed
from spot_diff_bench.core.files import validate
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.leaderboard.checking import Findings, check_entries
from spot_diff_bench.leaderboard.entries import Listing, add_entry
from spot_diff_bench.leaderboard.pages import write_pages

__all__ = ["add", "build", "check", "rescore"]

DEFAULT_ROOT = "leaderboard"


def add(
    run: Path | str,
    slug: str,
    *,
    root: Path | str = DEFAULT_ROOT,
    model: str | None = None,
    baseline: bool = False,
    note: str = "",
    force: bool = False,
) -> Path:
    """Write `root/runs/slug`, with no keys, private URLs or local paths. `model` renames the model."""
    listing = validate(Listing, {"baseline": baseline, "note": note}, "The entry")
    return add_entry(open_run(run), Path(root), slug, listing, load_freeze(), model=model, force=force)


def check(root: Path | str = DEFAULT_ROOT) -> Findings:
    """Score every entry again from its replies. Raises CheckFailed, naming each entry and field at fault."""
    return _passed(check_entries(Path(root), load_freeze()))


def rescore(root: Path | str = DEFAULT_ROOT) -> Findings:
    """Replace each score.json with what its replies earn today, after a change to a parser or a scorer."""
    return _passed(check_entries(Path(root), load_freeze(), rewrite=True))


def build(root: Path | str = DEFAULT_ROOT) -> list[Path]:
    """Check the entries, then write LEADERBOARD.md and the static site."""
    return write_pages(Path(root), check(root).entries)


def _passed(findings: Findings) -> Findings:
    if findings.faults:
        faults = "\n".join(f"  {fault}" for fault in findings.faults)
        raise CheckFailed(
            f"The leaderboard fails its check:\n{faults}\n"
            "Write the entry again from its run: spot_diff_bench leaderboard add RUN --slug NAME --force"
        )
    return findings
