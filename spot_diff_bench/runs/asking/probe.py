"""A trivial pair that shows whether an endpoint passes both images to its model."""

import logging

from PIL import Image

from spot_diff_bench.answers import strip_thinking
from spot_diff_bench.core.case import Question, Usage
from spot_diff_bench.core.images import encode_png
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.models.base import Ask, CallFailed
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Probe, RunSettings, total_usage

PROMPT = "Each image is one plain colour. Name the colour of image 1, then the colour of image 2."
# Not red and blue, which a model that saw nothing would guess. One size, since servers fuse only such pairs.
_COLOURS = {"yellow": (255, 230, 0), "green": (0, 160, 0)}
SIZE = (448, 448)

log = logging.getLogger(__name__)


async def probe_and_record(ask: Ask, settings: RunSettings, folder: RunFolder) -> None:
    probe = await run_probe(ask)
    if earlier := settings.probe:
        probe.usage = total_usage([earlier.usage, probe.usage])
        settings.warnings = [warning for warning in settings.warnings if warning != probe_warning(earlier)]
    settings.probe = probe
    if warning := probe_warning(probe):
        settings.warnings.append(warning)
        log.warning("Warning: %s --side-by-side sends each pair as one image.", warning)
    folder.save_settings(settings)


async def run_probe(ask: Ask) -> Probe:
    images = tuple(encode_png(Image.new("RGB", SIZE, colour)) for colour in _COLOURS.values())
    try:
        reply = await ask(Question(PROMPT, images))
    except CallFailed as failure:
        return Probe(passed=False, error=str(failure), usage=failure.usage or Usage())
    said = (strip_thinking(reply.text) or "").lower()
    passed = all(name in said for name in _COLOURS)
    error = "the token cap cut its reply off" if reply.finish_reason == "length" and not passed else None
    return Probe(passed=passed, reply=reply.text, error=error, usage=reply.usage)


def probe_warning(probe: Probe) -> str | None:
    if probe.passed:
        return None
    if probe.error is not None:
        return f"The two-image probe got no answer ({probe.error}), so the server may not take two images."
    return (
        f"The model failed the two-image probe: of a yellow image and a green one it said "
        f"{one_line(probe.reply or '', 120)!r}. The server may drop or merge images, which would void the "
        "two-image tracks; a weak model may also just fail it."
    )
