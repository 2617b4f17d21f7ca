"""JUnit XML, with a test case for each file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from spot_diff_bench.core.messages import visible
from spot_diff_bench.diff.folders import FileDifference

_SUITE = "screenshots"


def render_junit(files: Sequence[FileDifference], overlays: Mapping[str, Path]) -> str:
    errors = sum(file.status == "unreadable" for file in files)
    failures = sum(not file.passed for file in files) - errors
    totals = {"name": _SUITE, "tests": str(len(files)), "failures": str(failures), "errors": str(errors)}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, skipped="0", time="0")
    for file in files:
        case = ElementTree.SubElement(suite, "testcase", classname=_SUITE, name=file.label, time="0")
        output = []
        if not file.passed:
            tag = "error" if file.status == "unreadable" else "failure"
            ElementTree.SubElement(case, tag, message=file.headline(), type=file.status).text = _details(file)
        elif file.status != "same":
            output.append(_details(file))
        if file.name in overlays:
            # GitLab and Jenkins show the file that such a line names.
            output.append(f"[[ATTACHMENT|{visible(str(overlays[file.name]))}]]")
        if output:
            ElementTree.SubElement(case, "system-out").text = "\n".join(output)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _details(file: FileDifference) -> str:
    return "\n".join(filter(None, (file.describe(), file.review)))
