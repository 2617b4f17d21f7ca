"""Screenshots to compare: a small dashboard with one thing altered at a time, text, and a browser."""

from contextlib import contextmanager

import pytest
from PIL import Image, ImageDraw

from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS, find_chromium
from spot_diff_bench.tracks.drawing.text import draw_text

INK, BLUE = "#111827", "#2563eb"
LINES = ("Orders rose in the north and fell in the south,", "while returns stayed level across every region")


@contextmanager
def chromium():
    program = find_chromium()
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=LAUNCH_FLAGS)


def ink(text, font, size):
    """A mask of the text."""
    image = Image.new("RGB", (size * (len(text) + 1), 2 * size))
    box = draw_text(image, (0, 0), text, font, size, "white")
    return image.crop(box).convert("L")


def dashboard(
    *,
    value="196",
    value_x=0,
    below="412",
    title="Weekly report",
    lines=LINES,
    card=(0, 0),
    card_text="Revenue 1,204",
    radius=4,
    button=BLUE,
    second_button="#059669",
    button_width=110,
    bar=90,
    badge=None,
    stars=3,
    page="#f3f4f6",
):
    image = Image.new("RGB", (640, 400), page)
    draw = ImageDraw.Draw(image)
    draw_text(image, (20, 12), title, "sans_bold", 24, INK)
    for row, line in enumerate(lines):
        draw_text(image, (20, 56 + 22 * row), line, "sans", 14, INK)

    draw.rectangle((20, 120, 300, 220), "white")
    for row, (name, number, x) in enumerate(
        (("North", "305", 0), ("South", value, value_x), ("East", below, 0))
    ):
        y = 128 + 30 * row
        draw_text(image, (30, y), name, "sans", 13, INK)
        draw_text(image, (200, y), "$", "mono", 13, INK)
        draw_text(image, (209 + x, y), number, "mono", 13, INK)
        draw.line((20, y + 23, 300, y + 23), "#d1d5db")

    x, y = 380 + card[0], 110 + card[1]
    draw.rounded_rectangle((x, y, x + 200, y + 110), radius, "white", "#9ca3af")
    draw_text(image, (x + 24, y + 20), card_text, "sans", 16, INK)
    draw.ellipse((x + 140, y + 60, x + 165, y + 85), "#f59e0b")

    draw.rounded_rectangle((20, 260, 19 + button_width, 295), 6, button)
    draw_text(image, (40, 268), "Export", "sans", 14, "white")
    draw.rounded_rectangle((20, 300, 129, 335), 6, second_button)
    draw.rectangle((380, 270, 579, 279), "#d1d5db")
    draw.rectangle((380, 270, 379 + bar, 279), BLUE)
    for star in range(stars):
        draw.regular_polygon((390 + 18 * star, 320, 7), 5, fill="#f59e0b")
    if badge:
        draw.ellipse((*badge, badge[0] + 15, badge[1] + 15), "#dc2626")
    return image


def feed(rows):
    image = Image.new("RGB", (400, 480), "white")
    for row, text in enumerate(rows):
        draw_text(image, (16, 12 + 36 * row), text, "sans", 15, INK)
    return image
