"""A check of a new run against its baseline, as plain text, as Markdown and as JUnit XML."""

from collections import Counter
from xml.etree import ElementTree

from spot_diff_bench.core.messages import code_span, visible
from spot_diff_bench.scoring.regression import Check

HEADLINES = {
    "worse": "Failed: the new run is worse",
    "no verdict": "No verdict: the evidence is missing, failed or stale",
    "passed": "Passed: the new run is not shown to be worse",
}
_SUITE = "spot_diff_bench"
_JUNIT_TAGS = {"worse": "failure", "no verdict": "error", "skipped": "skipped"}
_MOST_LISTED = 100
"""A sheet may have thousands of groups, and GitHub refuses a long summary."""


def render_text(check: Check) -> str:
    findings = (f"{each.status}  {each.name}: {each.text}" for each in check.findings)
    return "\n".join(map(visible, [f"{HEADLINES[check.status]}.", *findings, *check.changes]))


def render_markdown(check: Check) -> str:
    """Names and sentences may quote a sheet or a provider, so they stand in code spans."""

    def quoted(text: str) -> str:
        return code_span(visible(text))

    lines = [f"- **{each.status}** {quoted(each.name)}: {quoted(each.text)}" for each in check.findings]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"- and {len(lines) - _MOST_LISTED:,} more"]
    lines += [f"- **changed** {quoted(change)}" for change in check.changes]
    lines += [f"- **warning** {quoted(warning)}" for warning in check.warnings]
    runs = f"{quoted(check.new)} against the baseline {quoted(check.baseline)}"
    return "\n".join([f"### {HEADLINES[check.status]}", "", runs, "", *lines]) + "\n"


def render_junit(check: Check) -> str:
    counts = Counter(finding.status for finding in check.findings)
    totals = {
        "name": _SUITE,
        "tests": str(counts.total()),
        "failures": str(counts["worse"]),
        "errors": str(counts["no verdict"]),
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, skipped=str(counts["skipped"]), time="0")
    for finding in check.findings:
        case = ElementTree.SubElement(
            suite, "testcase", classname=_SUITE, name=visible(finding.name), time="0"
        )
        if tag := _JUNIT_TAGS.get(finding.status):
            ElementTree.SubElement(case, tag, message=visible(finding.text))
        ElementTree.SubElement(case, "system-out").text = visible(finding.text)
    if notes := [*check.changes, *check.warnings]:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(map(visible, notes))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'
