"""text_read: match the script's glyphs against the only ink on the page."""

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.oracle.measuring.reading import read_line
from spot_diff_bench.tracks.text_read import TRACK, script_of


def answer(question: Question) -> str:
    script, image = script_of(question.prompt), decode_png(question.images[0])
    text = script and read_line(image, script.characters, script.length, script.fonts, TRACK.axis.bounds)
    return f"Answer: {text}" if text else "I see no line that I can read."
