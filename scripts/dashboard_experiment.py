"""Does a model notice small changes to a dashboard, unaided and behind the diff gate?

    python scripts/dashboard_experiment.py --adapter openai --model ID

One analytics dashboard is compared with itself, with a copy where a cell reads 186 for 196, and with a copy
where one value sits 4 px further right. Exits with 3 if a call got no reply.
"""

import asyncio
from collections import Counter
from pathlib import Path
from typing import Any

import click
from PIL import Image, ImageDraw
from rich.console import Console
from rich.table import Table

from spot_diff_bench import BenchError, Question, diff_images, open_model, parse_reply
from spot_diff_bench.cli._settings import SettingsCommand, given
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import encode_png
from spot_diff_bench.models.base import Ask, CallFailed
from spot_diff_bench.review.gate import gated_reply
from spot_diff_bench.tracks.drawing.text import draw_text, text_size

OPTIONS = (
    "Nothing: they are the same.",
    "Some text or a number changed.",
    "Something moved.",
    "A colour changed.",
)
PROMPT = (
    "These are two screenshots of a dashboard. They may be the same. What differs between them?\n\n"
    + "".join(f"{letter}. {option}\n" for letter, option in zip("ABCD", OPTIONS, strict=True))
    + "\nEnd with a line of the form\nAnswer: <letter>"
)
# What is drawn differently in the second screenshot, and the right answer.
PAIRS: dict[str, tuple[dict[str, int], str]] = {
    "identical": ({}, "A"),
    "one cell 196 -> 186": ({"signups": 186}, "B"),
    "one value moved 4 px": ({"nudge": 4}, "C"),
}

SIZE = (1280, 768)
FINE = 3
PAGE, CARD, RULE, NIGHT = "#f4f6fa", "#ffffff", "#e3e8ef", "#111a2e"
INK, MUTED, ACCENT, WASH, GOOD, BAD = "#17202f", "#66738a", "#4f5be7", "#e9ebfd", "#12855a", "#d1384a"
MENU = ("Overview", "Acquisition", "Engagement", "Revenue", "Reports", "Settings")
FIGURES = (
    ("Visitors", "48,205", "+12.4%"),
    ("Sign-ups", "1,342", "+5.1%"),
    ("Revenue", "$27,930", "+8.7%"),
    ("Avg. session", "3m 42s", "-1.9%"),
)
VISITS = (92, 104, 99, 121, 133, 118, 126, 149, 141, 163, 156, 172, 165, 188, 196)
CHANNELS = (("Organic search", 42), ("Direct", 27), ("Referral", 16), ("Social", 10), ("Email", 5))
COLUMNS = (("Visitors", 660), ("Sign-ups", 840), ("Conversion", 1030), ("Revenue", 1224))


def dashboard(signups: int = 196, nudge: int = 0) -> Image.Image:
    image = _shapes()

    def write(
        x: float, y: float, text: str, size: int, fill: str = INK, bold: bool = False, end: bool = False
    ) -> None:
        font = "sans_bold" if bold else "sans"
        draw_text(image, (x - text_size(text, font, size)[0] if end else x, y), text, font, size, fill)

    write(60, 27, "Analytics", 18, CARD, bold=True)
    for row, item in enumerate(MENU):
        write(32, 98 + 42 * row, item, 14, CARD if row == 0 else "#9aa7c0", bold=row == 0)
    write(232, 22, "Overview", 24, bold=True)
    write(232, 55, "Traffic and revenue across all sites", 13, MUTED)
    write(1046, 36, "Last 30 days", 13)
    write(1183, 36, "Export", 13, CARD, bold=True)
    for column, (name, value, trend) in enumerate(FIGURES):
        x = 252 + 258 * column
        write(x, 110, name, 13, MUTED)
        write(x + (nudge if name == "Revenue" else 0), 136, value, 28, bold=True)
        write(x + 202, 110, trend, 13, GOOD if trend[0] == "+" else BAD, bold=True, end=True)
    write(252, 224, "Daily visitors", 15, bold=True)
    for step in range(5):
        write(286, 436 - 44 * step, f"{500 * step:,}", 11, MUTED, end=True)
        write(296 + 140 * step, 454, f"Jun {1 + 7 * step}", 11, MUTED)
    write(940, 224, "Channels", 15, bold=True)
    for row, (name, share) in enumerate(CHANNELS):
        write(940, 262 + 43 * row, name, 13)
        write(1228, 262 + 43 * row, f"{share}%", 13, MUTED, end=True)
    rows = (
        ("/pricing", "12,480", "412", "3.3%", "$9,860"),
        ("/features", "9,115", "287", "3.1%", "$6,240"),
        ("/docs/quickstart", "7,902", str(signups), "2.5%", "$4,115"),
        ("/blog/release-notes", "5,634", "128", "2.3%", "$2,570"),
        ("/integrations", "3,871", "94", "2.4%", "$1,935"),
    )
    write(252, 520, "Landing page", 12, MUTED, bold=True)
    for name, right in COLUMNS:
        write(right, 520, name, 12, MUTED, bold=True, end=True)
    for row, (page, *cells) in enumerate(rows):
        write(252, 560 + 38 * row, page, 14)
        for cell, (_, right) in zip(cells, COLUMNS, strict=True):
            write(right, 560 + 38 * row, cell, 14, end=True)
    return image


def _shapes() -> Image.Image:
    """All but the text, drawn large and reduced for smooth edges."""
    image = Image.new("RGB", (SIZE[0] * FINE, SIZE[1] * FINE), PAGE)
    draw = ImageDraw.Draw(image)

    def box(
        x: int, y: int, width: int, height: int, fill: str, radius: int = 0, outline: str | None = None
    ) -> None:
        corners = (x * FINE, y * FINE, (x + width) * FINE - 1, (y + height) * FINE - 1)
        draw.rounded_rectangle(corners, radius * FINE, fill, outline, FINE)

    box(0, 0, 200, 768, NIGHT)
    for bar, height in enumerate((10, 16, 22)):
        box(26 + 8 * bar, 48 - height, 6, height, "#8b94ff", 2)
    box(16, 89, 168, 36, "#263357", 8)
    box(1026, 27, 120, 36, CARD, 8, RULE)
    box(1160, 27, 88, 36, ACCENT, 8)
    cards = [(232 + 258 * column, 92, 242, 98) for column in range(4)]
    for card in (*cards, (232, 206, 672, 282), (920, 206, 328, 282), (232, 504, 1016, 240)):
        box(*card, CARD, 12, RULE)
    line = [((298 + 41 * day) * FINE, (444 - visits * 0.88) * FINE) for day, visits in enumerate(VISITS)]
    draw.polygon([*line, (line[-1][0], 444 * FINE), (line[0][0], 444 * FINE)], WASH)
    for step in range(5):
        box(298, 444 - 44 * step, 574, 1, RULE)
    draw.line(line, ACCENT, 2 * FINE + 1, "curve")
    for row, (_, share) in enumerate(CHANNELS):
        box(940, 284 + 43 * row, 288, 8, WASH, 4)
        box(940, 284 + 43 * row, 288 * share // 50, 8, ACCENT, 4)
    for row in range(5):
        box(233, 550 + 38 * row, 1014, 1, RULE)
    return image.reduce(FINE)


async def tally(question: Question, ask: Ask, truth: str, times: int, gated: bool) -> Counter[str]:
    async def once() -> str:
        try:
            reply = await (gated_reply(question, ask) if gated else ask(question))
        except CallFailed as failure:
            click.echo(f"A call got no reply: {failure}", err=True)
            return "failed"
        if reply.finish_reason == "length":
            return "truncated"
        answer = parse_reply("choice", reply.text, options=OPTIONS)
        return {truth: "right", None: "unparsed"}.get(answer, "said same" if answer == "A" else "wrong")

    return Counter(await asyncio.gather(*(once() for _ in range(times))))


async def experiment(adapter: str, options: dict[str, Any], times: int, out: Path | None) -> bool:
    """Print the table. False if a call got no reply."""
    table = Table("pair", "diff alone", "right, unaided", "right, gated")
    before, complete = encode_png(dashboard()), True
    async with open_model(adapter, **options) as ask:
        for number, (name, (change, truth)) in enumerate(PAIRS.items()):
            after = encode_png(dashboard(**change))
            if out:
                write_whole(out / f"dashboard-{number}.png", after)
            measured = "; ".join(region.describe() for region in diff_images(before, after).regions)
            question = Question(PROMPT, (before, after), no_difference="Answer: A")
            tallies = [await tally(question, ask, truth, times, gated) for gated in (False, True)]
            complete = complete and not any(counts["failed"] for counts in tallies)
            table.add_row(name, measured or "no difference", *map(_cell, tallies))
    Console(width=110).print(table)
    return complete


def _cell(counts: Counter[str]) -> str:
    others = ", ".join(
        f"{count} {outcome}" for outcome, count in sorted(counts.items()) if outcome != "right"
    )
    return f"{counts['right']}/{counts.total() - counts['failed']}" + (f" ({others})" if others else "")


@click.command(cls=SettingsCommand, takes="open_model", help=__doc__)
@click.option("--adapter", default="openai", show_default=True, help="As for spot_diff_bench run.")
@click.option(
    "--times", type=click.IntRange(1), default=4, show_default=True, help="Asks of each pair, each way."
)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Save the three screenshots here."
)
def main(adapter: str, times: int, out: Path | None, **flags: Any) -> None:
    try:
        complete = asyncio.run(experiment(adapter, given(flags), times, out))
    except BenchError as error:
        click.echo(f"Error: {error}", err=True)
        raise SystemExit(error.exit_code) from None
    raise SystemExit(0 if complete else CallFailed.exit_code)


if __name__ == "__main__":
    main()
