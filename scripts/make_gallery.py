"""Draw the docs' pictures of cases: docs/images/<track>.png, <track>_hard.png, and the overviews."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw

from spot_diff_bench import Case, load_dataset
from spot_diff_bench.core.case import Box
from spot_diff_bench.datasets.freeze import by_track
from spot_diff_bench.scoring.summary import difficulty
from spot_diff_bench.tracks import BUILT_IN, LATER_TRACKS, Draw, get_track
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.drawing.text import draw_text
from spot_diff_bench.tracks.making import make_case

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images"
WIDTH, HEIGHT, GAP, CAPTION = 280, 210, 12, 26
MARK, INK = (255, 0, 110), (30, 36, 48)
OVERVIEW = {
    "change_spot": "change_spot: box each change",
    "diffspot": "diffspot: which CSS property, where?",
    "vdiff": "vdiff: which statement is true?",
    "count": "count: how many of one kind?",
    "text_read": "text_read: transcribe the line",
    "text_confusable": "text_confusable: which lookalike?",
    "color": "color: name the patch",
    "relative_size": "relative_size: which is larger?",
}
HARD_OVERVIEW = {
    "shift": "shift: where did a marker move?",
    "tint": "tint: where did one get lighter?",
    "table_cell": "table_cell: what did it become?",
    "trace": "trace: where does the wire end?",
    "odd_color": "odd_color: which button differs?",
    "odd_tilt": "odd_tilt: which line is turned?",
    "text_noisy": "text_noisy, text_faint: read the code",
    "screen": "screen: read the 12 px value",
}


def marked(case: Case) -> Sequence[Box]:
    """The boxes to outline: those of the truth, or the one that a fine track records."""
    recorded = [case.attributes["box"]] if case.track in LATER_TRACKS and "box" in case.attributes else []
    return get_track(case.track).boxes(case.truth) or recorded


def subject(case: Case) -> Rect | None:
    """Where to look, in a case whose subject is too small to see at the gallery's size."""
    first = case.images[0].open()
    if boxes := marked(case):
        x1, y1, x2, y2 = map(round, boxes[0])
        return x1, y1, x2, y2
    background = first if len(case.images) > 1 else Image.new("RGB", first.size, first.getpixel((0, 0)))
    box = ImageChops.difference(case.images[-1].open(), background).getbbox()
    return box if box and max(box[2] - box[0], box[3] - box[1]) < 260 else None


def window_on(box: Rect, size: tuple[int, int], aspect: float) -> Rect:
    width = min(size[0], round(max((box[2] - box[0]) * 1.25, (box[3] - box[1]) * 1.25 * aspect, 48)))
    height = min(size[1], round(width / aspect))
    x = min(max(0, (box[0] + box[2] - width) // 2), size[0] - width)
    y = min(max(0, (box[1] + box[3] - height) // 2), size[1] - height)
    return x, y, x + width, y + height


def fitted(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    scale = min(size[0] / image.width, size[1] / image.height)
    method = Image.Resampling.NEAREST if scale > 1.5 else Image.Resampling.LANCZOS
    scaled = image.resize((round(image.width * scale), round(image.height * scale)), method)
    tile = Image.new("RGB", size, (238, 240, 244))
    tile.paste(scaled, ((size[0] - scaled.width) // 2, (size[1] - scaled.height) // 2))
    return tile


def whole(case: Case, index: int = -1, mark: bool = True) -> Image.Image:
    image = case.images[index].open()
    for x1, y1, x2, y2 in marked(case) if mark else ():
        ImageDraw.Draw(image).rectangle(
            (x1 - 9, y1 - 9, x2 + 9, y2 + 9), outline=MARK, width=image.width // 150
        )
    return fitted(image, (WIDTH, HEIGHT))


def close_up(case: Case) -> Image.Image:
    """The subject enlarged; for a pair, the first image above the second."""
    box = subject(case)
    if box is None:
        return whole(case, 0)
    height = (HEIGHT + 2) // len(case.images) - 2
    window, tile = window_on(box, case.size, WIDTH / height), Image.new("RGB", (WIDTH, HEIGHT), "white")
    for place, picture in enumerate(case.images):
        tile.paste(fitted(picture.open().crop(window), (WIDTH, height)), (0, place * (height + 2)))
    return tile


def save_sheet(tiles: Sequence[tuple[str, Image.Image]], name: str) -> None:
    rows = -(-len(tiles) // 4)
    sheet = Image.new("RGB", (4 * (WIDTH + GAP) + GAP, rows * (HEIGHT + CAPTION + GAP) + GAP // 2), "white")
    for place, (caption, tile) in enumerate(tiles):
        x, y = GAP + place % 4 * (WIDTH + GAP), GAP // 2 + place // 4 * (HEIGHT + CAPTION + GAP)
        draw_text(sheet, (x, y + 3), caption, "sans", 14, INK)
        sheet.paste((205, 210, 220), (x - 1, y + CAPTION - 1, x + WIDTH + 1, y + CAPTION + HEIGHT + 1))
        sheet.paste(tile, (x, y + CAPTION))
    sheet.save(FOLDER / f"{name}.png", optimize=True)


def samples(cases: Sequence[Case]) -> list[Case]:
    """Four cases that differ, from the easiest level to the hardest."""
    track = get_track(cases[0].track)
    changed = [case for case in cases if len(set(case.images)) == len(case.images)]
    levels = sorted({case.level for case in changed}, key=lambda level: difficulty(track, level))
    picked: list[Case] = []
    for step in range(4):
        level = levels[round(step * (len(levels) - 1) / 3)]
        at_level = [case for case in changed if case.level == level and case not in picked]
        picked.append(at_level[step % len(at_level)])
    return picked


def save_gallery(cases: Sequence[Case], name: str) -> None:
    axis = get_track(cases[0].track).axis
    tiles = [(f"{axis.name} {case.level}" if axis else str(case.level), whole(case)) for case in cases]
    if len(cases[0].images) > 1 or subject(cases[-1]):
        caption = {1: "enlarged", 2: "enlarged: before above after"}[len(cases[0].images)]
        tiles += [(caption if subject(case) else "before", close_up(case)) for case in cases]
    save_sheet(tiles, name)


def save_simple_forms() -> None:
    tiles = []
    for form in filter(None, (get_track(name).simple_form for name in BUILT_IN)):
        level, series = form.axis.levels[1], form.series[0]
        case = make_case(Draw(7, form.name, 0, level, series=series))
        tiles.append((f"{form.name}:{series}", whole(case, mark=False)))
    save_sheet(tiles, "simple")


def save_probes() -> None:
    shown = {"text_read:pages": 1, "text_faint:photos": 0, "point:documents": 7, "shift:pages": 7}
    tiles = []
    for name, index in shown.items():
        track, series = name.split(":")
        levels = get_track(track).for_series(series).axis.levels[:6]
        case = make_case(Draw(7, track, index, series=series, probes=levels))
        tiles.append((name, whole(case, mark=False)))
    save_sheet(tiles, "probes")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    save_simple_forms()
    save_probes()
    chosen = {name: samples(cases) for name, cases in by_track(load_dataset()).items()}
    fine = {name: samples([make_case(Draw(7, name, index)) for index in range(8)]) for name in LATER_TRACKS}
    for name, cases in (chosen | fine).items():
        save_gallery(cases, name)
    for name, cases in by_track(load_dataset(split="hard")).items():
        if name in chosen:
            save_gallery(samples(cases), f"{name}_hard")
    save_sheet([(caption, whole(fine[name][1])) for name, caption in HARD_OVERVIEW.items()], "overview_hard")
    view = {name: whole if len(cases[0].images) > 1 else close_up for name, cases in chosen.items()}
    save_sheet([(caption, view[name](chosen[name][1])) for name, caption in OVERVIEW.items()], "overview")


if __name__ == "__main__":
    main()
