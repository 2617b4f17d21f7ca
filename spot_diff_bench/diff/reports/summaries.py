"""A comparison as text for CI: a summary for a pull request, and JUnit XML with a test case for each file."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from xml.etree import ElementTree

from spot_diff_bench.core.messages import code_span, counted, one_line, visible
from spot_diff_bench.diff.folders import FileDifference, by_status, summarise

_MOST_BYTES = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""
_MOST_CAUSES = 5

_SUITE = "screenshots"


def render_markdown(files: Sequence[FileDifference], problem: str | None) -> str:
    verdict = "passed" if not problem and all(file.passed for file in files) else "failed"
    entries = [_markdown_entry(file) for file in by_status(files) if file.status != "same"]
    room = sum(size <= _MOST_BYTES for size in accumulate(len(entry.encode()) + 1 for entry in entries))
    if room < len(entries):
        entries[room:] = [f"- and {counted(len(entries) - room, 'more file')}"]
    why = [code_span(one_line(problem)), ""] if problem else []
    return (
        "\n".join([f"### Screenshots {verdict}: {summarise(files, problem)}", "", *why, *entries]).rstrip()
        + "\n"
    )


def _markdown_entry(file: FileDifference) -> str:
    status = "accepted by the model" if file.acceptable else file.status
    start = f"- **{status}** {code_span(file.label)}"
    if not file.difference:
        return f"{start}: {code_span(file.headline())}" if file.error else start
    causes = file.difference.causes
    lines = [_as_markdown(file.headline(), any(region.wording for region in file.difference.regions))]
    if 1 < len(causes) <= _MOST_CAUSES:
        lines += [
            f"{_as_markdown(region.describe(), bool(region.wording))} {code_span(str(list(region.box)))}"
            for region in causes
        ]
    return f"{start}: " + "\n  - ".join([*lines, *file.difference.notes])


def _as_markdown(words: str, quotes_the_page: bool) -> str:
    # Outside a code span, a colour such as #123456 would link to an issue.
    return code_span(words) if quotes_the_page else re.sub(r"#\w+", r"`\g<0>`", words)


def render_junit(files: Sequence[FileDifference], overlays: Mapping[str, Path], problem: str | None) -> str:
    errors = sum(file.status == "unreadable" for file in files)
    failures = sum(not file.passed for file in files) - errors
    tests, errors = len(files) + bool(problem), errors + bool(problem)
    totals = {"name": _SUITE, "tests": str(tests), "failures": str(failures), "errors": str(errors)}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, skipped="0", time="0")
    if problem:
        case = ElementTree.SubElement(suite, "testcase", classname=_SUITE, name="the run", time="0")
        ElementTree.SubElement(case, "error", message=one_line(problem))
    for file in files:
        case = ElementTree.SubElement(suite, "testcase", classname=_SUITE, name=file.label, time="0")
        output = []
        if not file.passed:
            tag = "error" if file.status == "unreadable" else "failure"
            ElementTree.SubElement(
                case, tag, message=file.headline(), type=file.status
            ).text = _junit_details(file)
        elif file.status != "same":
            output.append(_junit_details(file))
        if file.name in overlays:
            # GitLab and Jenkins show the file that such a line names, from the project's folder.
            overlay = overlays[file.name]
            if overlay.is_relative_to(Path.cwd()):
                overlay = overlay.relative_to(Path.cwd())
            output.append(f"[[ATTACHMENT|{visible(str(overlay))}]]")
        if output:
            ElementTree.SubElement(case, "system-out").text = "\n".join(output)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _junit_details(file: FileDifference) -> str:
    return "\n".join(filter(None, (file.describe(), file.review)))
