"""A matplotlib figure in the project's style. matplotlib is imported only when one is drawn.

Lengths are CSS pixels from the top left. One of them is one of matplotlib's points.
"""

from __future__ import annotations

import base64
import io
import logging
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spot_diff_bench.core.messages import visible

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.font_manager import FontProperties

PICTURE_SUFFIXES = (".svg", ".png", ".pdf")
# The report's colours for its runs, in order.
COLORS = ("#2457c5", "#c2530a", "#8a3ecb", "#077c8c", "#c12b7d", "#7a6c00", "#566175", "#85492f")
INK, MUTED, LINE, WASH = "#1a1f29", "#5d6675", "#d9dee6", "#f5f7fa"
WEB_FONT = Path(__file__).parents[2] / "tracks" / "diffspot" / "pages" / "fonts" / "inter.woff2"
FONT_FILES = {
    False: Path(__file__).with_name("fonts") / "Inter-Regular.ttf",
    True: Path(__file__).with_name("fonts") / "Inter-SemiBold.ttf",
}
"""By whether it is bold."""
# For text that Inter lacks. The first comes with matplotlib, and the rest have Chinese, Japanese and Korean.
_OTHER_FAMILIES = ("DejaVu Sans", "Noto Sans CJK SC", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_POINTS_AN_INCH = 72
_PNG_ZOOM = 2
_LONGEST_TEXT = 200
_STYLE: dict[Any, Any] = {
    "axes.facecolor": WASH,
    "axes.axisbelow": True,
    "axes.linewidth": 0,
    "figure.dpi": _POINTS_AN_INCH,
    "grid.color": LINE,
    "grid.linewidth": 1,
    "lines.markeredgewidth": 0,
    "lines.solid_capstyle": "butt",
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "spot_diff_bench",
    "text.hinting": "no_hinting",
    "text.parse_math": False,
}
_style_lock = threading.RLock()


class Drawing:
    """Make one with `new_drawing`."""

    def __init__(self, width: int, height: int, description: str) -> None:
        from matplotlib.figure import Figure

        self.width, self.description = width, description
        self._figure = Figure()
        self.page = self._figure.add_axes((0, 0, 1, 1), zorder=1, xticks=[], yticks=[])
        """The whole picture, in pixels. It lies over every plot."""
        self.page.set_axis_off()
        self.set_height(height)

    def set_height(self, height: int) -> None:
        """Call it before any plot is added."""
        self.height = height
        self._figure.set_size_inches(self.width / _POINTS_AN_INCH, height / _POINTS_AN_INCH)
        self.page.set(xlim=(0, self.width), ylim=(height, 0))

    def text(
        self, x: float, y: float, words: str, size: float, color: str, bold: bool = False, ha: str = "left"
    ) -> None:
        """`y` is the baseline."""
        words = visible(words)
        self.page.text(x, y, words, fontproperties=_font(words, size, bold), color=color, ha=ha)

    def badge(self, x: float, y: float, letter: str, color: str) -> None:
        """A run's letter on a dot of its colour."""
        self.page.plot(x, y, "o", markersize=16, color=color, zorder=3)
        self.text(x, y + 3.5, letter, 10, "white", bold=True, ha="center")

    def sign(self, source: str) -> None:
        """Say on the last line where the figures come from, since a picture travels without its page."""
        made_by = f". {product()}"
        source = shortened(source, self.width - 16 - text_width(made_by, 10), 10)
        self.text(self.width - 8, self.height - 5, source + made_by, 10, MUTED, ha="right")

    def add_plot(self, left: float, top: float, right: float, bottom: float) -> Axes:
        width, height = self.width, self.height
        plot = self._figure.add_axes(
            (left / width, 1 - bottom / height, (right - left) / width, (bottom - top) / height)
        )
        plot.grid()
        plot.tick_params(which="both", length=0, pad=5, labelcolor=MUTED)
        return plot

    def encoded(self, suffix: str) -> bytes:
        """The file of one of `PICTURE_SUFFIXES`. The same picture always has the same bytes."""
        if suffix.lower() == ".png":
            return self._saved("png", dpi=_POINTS_AN_INCH * _PNG_ZOOM, pil_kwargs={"compress_level": 3})
        if suffix.lower() == ".pdf":
            return self._saved("pdf", metadata={"CreationDate": None})
        return self.svg.encode()

    @cached_property
    def svg(self) -> str:
        """It is sized in pixels and carries its font, and can stand in a file or inside a page."""
        document = self._saved("svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))).decode()
        shapes = document.partition("<svg")[2].partition(">")[2]
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img" '
            f'width="{self.width}" height="{self.height}" viewBox="0 0 {self.width} {self.height}">\n'
            f"<desc>{escape(visible(self.description))}</desc>\n"
            "<!-- Typeface: Inter, by The Inter Project Authors, under the SIL Open Font License 1.1. -->\n"
            "<style>@font-face { font-family: Inter; font-weight: 100 900; "
            f"src: url(data:font/woff2;base64,{base64.b64encode(WEB_FONT.read_bytes()).decode()}) }}\n"
            "text { font-family: Inter, Helvetica, Arial, sans-serif !important; "
            f"text-rendering: geometricPrecision }}</style>{shapes}"
        )

    def _saved(self, kind: str, **options: Any) -> bytes:
        file = io.BytesIO()
        with _own_style():
            self._figure.savefig(file, format=kind, **options)
        return file.getvalue()


@contextmanager
def new_drawing(width: int, height: int, description: str) -> Iterator[Drawing]:
    """Draw inside the block. `description` is what a screen reader says."""
    with _own_style():
        yield Drawing(width, height, description)


def product() -> str:
    return f"Spot-Diff Bench {version('spot-diff-bench')}"


def set_ticks(plot: Axes, x: Mapping[float, str], y: Mapping[float, str]) -> None:
    """Label these places and no others, without moving the ends of the axes."""
    for axis, ticks in ((plot.xaxis, x), (plot.yaxis, y)):
        low, high = sorted(axis.get_view_interval())
        shown = {place: visible(label) for place, label in ticks.items() if low <= place <= high}
        axis.set_ticks(list(shown), list(shown.values()), fontproperties=_font("".join(shown.values()), 11))
        axis.set_ticks([], minor=True)


def round_ticks(low: float, high: float, most: int, whole: bool = False) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, from about `low` to about `high`."""
    from matplotlib.ticker import MaxNLocator

    ticks = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    return [round(float(tick), 12) for tick in ticks]


@lru_cache(maxsize=1024)
def text_width(words: str, size: float, bold: bool = False) -> float:
    from matplotlib.textpath import text_to_path

    words = visible(words)
    return text_to_path.get_text_width_height_descent(words, _font(words, size, bold), ismath=False)[0]


def shortened(words: str, width: float, size: float, bold: bool = False) -> str:
    """The words, cut to fit the width."""
    shown = kept = words[:_LONGEST_TEXT]
    while kept and (needed := text_width(shown, size, bold)) > width:
        kept = kept[: max(int(len(kept) * width / needed) - 1, 0)]
        shown = f"{kept}…"
    return shown


def paler(color: str) -> str:
    return "#" + "".join(f"{round(0.4 * value + 0.6 * 255):02x}" for value in bytes.fromhex(color[1:]))


@contextmanager
def _own_style() -> Iterator[None]:
    """Our settings in place of the user's, who gets theirs back. They are the process's, hence the lock.

    matplotlib copes with a cache folder that it cannot write and with a missing glyph, but says so each time.
    """
    log = logging.getLogger("matplotlib")
    with _style_lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        level = log.level
        log.setLevel(logging.ERROR)
        try:
            import matplotlib

            with matplotlib.rc_context({**_default_style(), **_STYLE}):
                yield
        finally:
            log.setLevel(level)


@cache
def _default_style() -> dict[Any, Any]:
    import matplotlib

    defaults = matplotlib.rcParamsDefault
    # Reading the backend would import pyplot.
    return {name: defaults[name] for name in defaults if name not in ("backend", "interactive")}


def _font(words: str, size: float, bold: bool = False) -> FontProperties:
    from matplotlib.font_manager import FontProperties

    weight = "semibold" if bold else "normal"
    if _inter_characters().issuperset(words):
        return FontProperties(family="Inter", weight=weight, size=size, fname=FONT_FILES[bold])
    return FontProperties(family=_installed_families(), weight=weight, size=size)


@cache
def _inter_characters() -> frozenset[str]:
    from matplotlib.font_manager import get_font

    return frozenset(map(chr, get_font(FONT_FILES[False]).get_charmap()))


@cache
def _installed_families() -> list[str]:
    from matplotlib.font_manager import get_font_names

    return [name for name in _OTHER_FAMILIES if name in get_font_names()]
