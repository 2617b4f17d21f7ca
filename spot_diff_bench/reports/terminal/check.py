"""A new run, checked against its baseline."""

from rich.console import Console

from spot_diff_bench.reports.checks import HEADLINES
from spot_diff_bench.reports.terminal.page import Page
from spot_diff_bench.scoring.regression import STATUSES, Check

_STYLES = {"worse": "bold red", "no verdict": "yellow", "passed": "", "skipped": "dim"}


def print_check(check: Check, console: Console | None = None) -> None:
    page = Page(console)
    page.line((f"{HEADLINES[check.status]}.", _STYLES[check.status] or "bold green"))
    page.line((f"{check.new} against the baseline {check.baseline}", "dim"))
    page.line()
    width = max(map(len, STATUSES)) + 2
    for finding in check.findings:
        words = f"{finding.name}: {finding.text}".split()
        page.flow(words, lead=finding.status.ljust(width), style=_STYLES[finding.status])
    for change in check.changes:
        page.flow(change.split(), lead="changed".ljust(width), style="yellow")
    page.warnings(check.warnings)
