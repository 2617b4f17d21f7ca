"""The files of a search: shrink.json, the picture, and a page with the cases that were lost first."""

from dataclasses import dataclass
from pathlib import Path

from spot_diff_bench.core.files import to_json, write_json, write_whole
from spot_diff_bench.core.images import media_type
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.core.sending import Sending
from spot_diff_bench.reports.shrink.picture import draw_curve
from spot_diff_bench.reports.shrink.result import Shrunk, a_million
from spot_diff_bench.reports.templating import write_sheet
from spot_diff_bench.runs.shrinking import Shrinking
from spot_diff_bench.runs.size_search import ORIGINAL, Call
from spot_diff_bench.scoring.model import rounded
from spot_diff_bench.stored.run import REPORT_FILE, SHRINK_FILE, SHRINK_PICTURES
from spot_diff_bench.tracks import track_of

MOST_SHOWN = 12
_IMAGE_BYTES = 16_000_000


@dataclass(frozen=True)
class _LostCase:
    name: str
    question: str
    sending: Sending
    before: str
    after: str
    images: list[tuple[str, bytes]]
    """As they were sent, each with its media type."""


def write_files(folder: Path, result: Shrunk, source: Shrinking) -> None:
    write_json(folder / SHRINK_FILE, rounded(result.model_dump(), 9))
    picture = draw_curve(result, source.longest) if result.measured else None
    if picture:
        for name in SHRINK_PICTURES:
            write_whole(folder / name, picture.encoded(Path(name).suffix))
    lost = _lost_first(result, source) if result.complete else []
    measured = {each.sending: each for each in result.measured}
    values = {
        "result": result,
        "measured": measured,
        "drawing": picture,
        "lost": lost,
        "a_million": a_million,
    }
    write_sheet(folder / REPORT_FILE, "shrink.html.jinja", **values)


def _lost_first(result: Shrunk, source: Shrinking) -> list[_LostCase]:
    """Each case at the mildest setting that lost it, the mildest first."""
    drops, first = source.search.drops, dict[int, Sending]()
    for sending in (each.sending for each in result.tried):
        first |= {case: sending for case, drop in drops[sending].items() if drop > 0 and case not in first}
    shown, room = [], _IMAGE_BYTES
    for place, sending in list(first.items())[:MOST_SHOWN]:
        case = source.cases[place]
        files = sending.files(case.images, as_jpeg=True)
        room -= sum(map(len, files))
        question = one_line(case.prompt.partition(track_of(case).marker)[0] or case.prompt, 200)
        before, after = (_said(source, Call(place, each)) for each in (ORIGINAL, sending))
        images = [(media_type(file), file) for file in files] if room >= 0 else []
        shown.append(
            _LostCase(str(case.attributes.get("file", case.id)), question, sending, before, after, images)
        )
    return shown


def _said(source: Shrinking, call: Call) -> str:
    answer = source.answer(call)
    if answer is None:
        return f"no answer: {one_line(source.response(call).reply or '', 120)}"
    return one_line(answer if isinstance(answer, str) else to_json(rounded(answer, 2)), 120)
