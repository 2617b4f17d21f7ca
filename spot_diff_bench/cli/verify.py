import click

from spot_diff_bench.cli import echo
from spot_diff_bench.core.messages import counted


@click.command()
@click.argument("dataset", required=False, metavar="[DIR]")
@click.option("--split", metavar="NAME", help="Require all of this split.  [default: the tracks in DIR]")
def command(dataset: str | None, split: str | None) -> None:
    """Compare a dataset with the freeze.

    Names each case that differs, and exits 1 if any does. Without DIR, it checks the shipped cases.
    """
    from spot_diff_bench.api.cases import verify
    from spot_diff_bench.core.errors import CheckFailed

    result = verify(dataset, split=split)
    for fault in result.faults:
        echo(fault)
    if not result.ok:
        differences = counted(len(result.faults), "difference")
        raise CheckFailed(f"This is not the frozen split {result.split}: {differences}.")
    for track, n in result.tracks.items():
        echo(f"{track}: {n} cases")
    echo(f"All {sum(result.tracks.values())} cases match the frozen split {result.split}.")
    if result.absent:
        echo(f"Its other tracks are not in this dataset: {', '.join(result.absent)}.")
