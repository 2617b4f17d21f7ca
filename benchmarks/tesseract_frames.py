"""Tesseract as a reader of what is inside magenta frames."""

import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from spot_diff_bench import Question
from spot_diff_bench.core.images import decode_png, encode_png
from spot_diff_bench.tracks.probes.places import magenta_pixels

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from examples.tesseract_adapter import tesseract


def tesseract_in_frames(question: Question, shrink: float = 1) -> str:
    """The frames' contents, cut from a copy `shrink` times smaller, go one below the other on a sheet."""
    image = decode_png(question.images[0])
    frames = cv2.connectedComponentsWithStats(magenta_pixels(np.asarray(image)))[2][1:]
    seen = image.resize([round(side / shrink) for side in image.size], Image.Resampling.LANCZOS).convert("L")
    sheet, top = Image.new("L", (600, 1000), 255), 20
    for x, y, width, height, _ in frames:
        box = np.array([x + 2, y + 2, x + width - 2, y + height - 2]) / shrink
        inside = np.asarray(seen.crop((*np.ceil(box[:2]), *np.floor(box[2:]))))
        ink = np.abs(inside - np.median(inside)).astype(np.uint8)
        sheet.paste(Image.fromarray(255 - ink), (20, top))
        top += round(height / shrink) + 20
    return tesseract(Question("", (encode_png(sheet.crop((0, 0, 600, top)).convert("RGB")),)))
