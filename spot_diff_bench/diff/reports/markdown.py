"""A summary for a pull request."""

import re
from collections.abc import Sequence
from itertools import accumulate

from spot_diff_bench.core.messages import counted
from spot_diff_bench.diff.folders import FileDifference, by_status, summarise

_MOST_BYTES = 60_000
"""GitHub refuses a comment of more than 65,536 characters."""
_MOST_CAUSES = 5


def render_markdown(files: Sequence[FileDifference]) -> str:
    verdict = "passed" if all(file.passed for file in files) else "failed"
    entries = [_entry(file) for file in by_status(files) if file.status != "same"]
    room = sum(size <= _MOST_BYTES for size in accumulate(len(entry.encode()) + 1 for entry in entries))
    if room < len(entries):
        entries[room:] = [f"- and {counted(len(entries) - room, 'more file')}"]
    return "\n".join([f"### Screenshots {verdict}: {summarise(files)}", "", *entries]).rstrip() + "\n"


def _entry(file: FileDifference) -> str:
    status = "accepted by the model" if file.acceptable else file.status
    start = f"- **{status}** {_code(file.label)}"
    if not file.difference:
        return f"{start}: {_code(file.headline())}" if file.error else start
    lines, causes = [file.headline()], file.difference.causes
    if 1 < len(causes) <= _MOST_CAUSES:
        lines += [f"{region.describe()} {_code(str(list(region.box)))}" for region in causes]
    # Outside a code span, a colour such as #123456 would link to an issue.
    return f"{start}: " + re.sub(r"#\w+", r"`\g<0>`", "\n  - ".join(lines))


def _code(text: str) -> str:
    """A code span, in which no text is markup, a link or a mention."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * ("`" in text)
    return f"{fence}{space}{text}{space}{fence}"
