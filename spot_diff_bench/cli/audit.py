import click

from spot_diff_bench.cli import echo


@click.command()
@click.argument("dataset", required=False, metavar="[DIR]")
@click.option("--split", metavar="NAME", help="Audit a split in place of DIR.  [default: lite]")
@click.option("--track", "tracks", multiple=True, metavar="NAME", help="Only this track. Repeatable.")
def command(dataset: str | None, split: str | None, tracks: tuple[str, ...]) -> None:
    """Try to beat each track without doing its task.

    Exits 1 if a shortcut beats its floor by five points, significantly after correction, or if a case
    is a duplicate or too faint to see.
    """
    from spot_diff_bench.api.cases import audit
    from spot_diff_bench.core.errors import CheckFailed
    from spot_diff_bench.core.messages import listing

    audits = audit(dataset, split=split, tracks=tracks)
    for result in audits:
        echo(f"{result.track}: {result.n} cases, {'pass' if result.ok else 'FAIL'}")
        periodic = [shortcut for shortcut in result.shortcuts if shortcut.name.startswith("index modulo")]
        for shortcut in result.shortcuts:
            if shortcut not in periodic or shortcut is max(periodic, key=lambda other: other.score):
                figures = f"{shortcut.score:.3f}  floor {shortcut.floor:.3f}  p {shortcut.p_value:.3f}"
                echo(f"  {shortcut.name:<36} {figures}{'  LEAK' if shortcut.leaks else ''}")
        if not result.shortcuts:
            echo("  Too few cases to try shortcuts.")
        if result.flaws:
            echo(listing(result.flaws))
    if failed := [result.track for result in audits if not result.ok]:
        raise CheckFailed(f"The audit failed for {', '.join(failed)}.")
