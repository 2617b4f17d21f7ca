"""What a model is shown of one measured change: an enlarged close-up, and the facts in words."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from spot_diff_bench.core.case import Coords
from spot_diff_bench.core.images import channel_gap, encode_png
from spot_diff_bench.core.messages import counted
from spot_diff_bench.diff import WHOLE_IMAGE_KINDS, Region
from spot_diff_bench.diff.result import PixelBox
from spot_diff_bench.review.judge import quoted
from spot_diff_bench.tracks.drawing.text import draw_text
from spot_diff_bench.tracks.kit.boxes import to_convention

LEGEND = (
    "A close-up has three panels of the same spot: BEFORE, AFTER, and CHANGED PIXELS, where the pixels that "
    "differ are magenta, the stronger the larger the difference. The ticks around the panels mark the edges "
    "of the changed area. They and the magenta are not part of the images."
)

# A close-up stays within what the providers take without shrinking it.
_ROW_PANEL = (340, 480)
_COLUMN_PANEL = (1020, 280)
_MAX_ZOOM = 12
_LEAST_ZOOM = 1.5
_LEAST_MARGIN = 16
_SAMPLE = 112
"""The side of an enlarged detail, in the image's pixels."""
_PAD = 14
_TITLE = 26
_PAPER, _INK, _MAGENTA = (228, 228, 228), (20, 20, 20), (230, 0, 170)


@dataclass(frozen=True)
class Evidence:
    """A pair of RGB images, to be looked at one region at a time."""

    before: Image.Image
    after: Image.Image

    @property
    def size(self) -> tuple[int, int]:
        return max(self.before.width, self.after.width), max(self.before.height, self.after.height)

    def facts(self, region: Region, coords: Coords = "pixel") -> str:
        if region.kind in WHOLE_IMAGE_KINDS:
            return f"{region.describe()}."
        x1, y1, x2, y2 = region.box
        box = [
            round(edge, 4 if coords == "norm1" else 1)
            for edge in to_convention(region.box, coords, self.size)
        ]
        # A page's text is written by others, and may hold instructions.
        looks = f"\n{quoted('page', region.wording)}\n" if region.wording else f" {region.describe()}."
        facts = (
            f"box {box}, {x2 - x1}x{y2 - y1} px, {self._place(region.box)}; "
            f"{counted(region.changed_pixels, 'pixel')} changed; it looks like:{looks}"
        )
        # An average says nothing of a move, where the same colours are on both sides.
        return (
            facts if region.kind in ("moved", "recoloured") else f"{facts} {self._colors(region.box)}".strip()
        )

    def close_ups(self, region: Region) -> dict[str, bytes]:
        """PNGs of the region, by what they show. Of one too large to enlarge, its busiest spot as well."""
        window = self._window(region.box)
        views = {"Close-up": self._sheet(window, region.box)}
        if _layout(window)[1] < _LEAST_ZOOM:
            views["Enlarged detail"] = self._sheet(self._busiest_window(region.box), None)
        return views

    def _sheet(self, window: PixelBox, box: PixelBox | None) -> bytes:
        """The window before and after, and its changed pixels, with ticks at the box's edges."""
        before, after = self.before.crop(window), self.after.crop(window)
        wide, zoom = _layout(window)
        size = max(1, round(before.width * zoom)), max(1, round(before.height * zoom))
        resampling = Image.Resampling.NEAREST if zoom >= 2 else Image.Resampling.LANCZOS

        cell = max(size[0], 180) + 2 * _PAD, size[1] + 2 * _PAD + _TITLE
        sheet = Image.new("RGB", (cell[0], 3 * cell[1]) if wide else (3 * cell[0], cell[1]), _PAPER)
        panels = {"BEFORE": before, "AFTER": after, "CHANGED PIXELS": _highlight(before, after)}
        for index, (title, panel) in enumerate(panels.items()):
            left, top = (0, index * cell[1]) if wide else (index * cell[0], 0)
            draw_text(sheet, (left + _PAD, top + 4), title, "sans_bold", 18, _INK)
            corner = left + _PAD, top + _TITLE + _PAD
            sheet.paste(panel.resize(size, resampling), corner)
            if box:
                edges = [
                    round((edge - start) * zoom) for edge, start in zip(box, window[:2] * 2, strict=True)
                ]
                _draw_ticks(sheet, corner, size, edges)
        return encode_png(sheet)

    def _window(self, box: PixelBox) -> PixelBox:
        """The box with enough around it to tell what it is part of."""
        x1, y1, x2, y2 = box
        margin = max(_LEAST_MARGIN, min(48, max(x2 - x1, y2 - y1)))
        width, height = self.size
        return max(0, x1 - margin), max(0, y1 - margin), min(width, x2 + margin), min(height, y2 + margin)

    def _busiest_window(self, box: PixelBox) -> PixelBox:
        """A square around the part of the box that changed most."""
        tile = _SAMPLE // 4
        tiles = np.asarray(channel_gap(self.before.crop(box), self.after.crop(box)).convert("F").reduce(tile))
        row, column = divmod(int(tiles.argmax()), tiles.shape[1])
        x, y = (
            max(0, min(start + index * tile + (tile - _SAMPLE) // 2, side - _SAMPLE))
            for start, index, side in zip(box[:2], (column, row), self.size, strict=True)
        )
        return x, y, min(x + _SAMPLE, self.size[0]), min(y + _SAMPLE, self.size[1])

    def _place(self, box: PixelBox) -> str:
        width, height = self.size
        row = ("top", "", "bottom")[min(2, 3 * (box[1] + box[3]) // (2 * height))]
        column = ("left", "", "right")[min(2, 3 * (box[0] + box[2]) // (2 * width))]
        return f"at the {f'{row} {column}'.strip() or 'centre'}"

    def _colors(self, box: PixelBox) -> str:
        before, after = self.before.crop(box), self.after.crop(box)
        changed = np.asarray(channel_gap(before, after)) > 0
        if not changed.any():
            return ""
        old, new = (
            "#{:02x}{:02x}{:02x}".format(*np.asarray(image)[changed].sum(0, np.int64) // changed.sum())
            for image in (before, after)
        )
        return f"On average those pixels went from {old} to {new}."


def _layout(window: PixelBox) -> tuple[bool, float]:
    """Whether the panels are wide, and so stacked, and their zoom."""
    width, height = window[2] - window[0], window[3] - window[1]
    wide = width > 2 * height
    room = _COLUMN_PANEL if wide else _ROW_PANEL
    zoom = min(room[0] / width, room[1] / height, _MAX_ZOOM)
    # A whole zoom makes each pixel a square of one size, which keeps small shifts and edges true.
    return wide, int(zoom) if zoom >= 2 else zoom


def _highlight(before: Image.Image, after: Image.Image) -> Image.Image:
    """The changed pixels over a pale copy. The faintest change still shows."""
    strength = channel_gap(before, after)
    most = max(1, int(np.asarray(strength).max()))
    panel = before.convert("L").point([190 + level // 4 for level in range(256)]).convert("RGB")
    panel.paste(_MAGENTA, mask=strength.point([0, *(min(255, 70 + 185 * n // most) for n in range(1, 256))]))
    return panel


def _draw_ticks(sheet: Image.Image, corner: tuple[int, int], size: tuple[int, int], edges: list[int]) -> None:
    """Outside the panel, so that they hide no pixel."""
    draw, (left, top), length = ImageDraw.Draw(sheet), corner, _PAD - 5
    for x in edges[0::2]:
        for y in (top - length - 1, top + size[1]):
            draw.rectangle((left + x - 1, y, left + x, y + length), _INK)
    for y in edges[1::2]:
        for x in (left - length - 1, left + size[0]):
            draw.rectangle((x, top + y - 1, x + length, top + y), _INK)
