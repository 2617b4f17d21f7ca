"""Hold a chart's text limit on real pages against the size at which those pages' own words stop being read.

    python benchmarks/limit_predicts.py [--adapter package.module:name] [--work build/limit_predicts]

The pages are in no pack. The chart gets them as screenshots of 1280×800. For their own words, the browser
draws each page at two random scales, still into 1280×800, and six words get a magenta frame. A word's size
is its font size in the DOM times that scale. The default adapter is Tesseract, given what is inside each
frame. It needs npm, apt-get and Chromium.
"""

import argparse
import asyncio
import json
import re
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright
from real_pages.rendering import FLAGS, SITES, installed
from tesseract_frames import tesseract_in_frames

from spot_diff_bench import Question, eyechart, open_model
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.scoring.evidence import Observation
from spot_diff_bench.scoring.limits import ratio_of
from spot_diff_bench.scoring.thresholds import fit_threshold
from spot_diff_bench.tracks import get_track
from spot_diff_bench.tracks.diffspot.chromium import find_chromium
from spot_diff_bench.tracks.probes.places import MAGENTA

IN_A_PACK = ("sb-admin-2", "python3.11-doc", "blog-home", "postgresql-doc-15")
SIZE, WORDS, SIZES = (1280, 800), 6, (2, 2.5, 3, 3.5, 4, 5, 6, 7, 8.5, 10, 12, 15)
"""The last are of a page's usual text, once it is scaled."""
PROMPT = (
    f"What are the words in the {WORDS} magenta frames? List them in any order, with spaces between. They "
    "may be very small.\nIf you are not sure, give your best guess.\n"
    "End with a line that has the word Answer and a colon, followed by your answer."
)
FIND_WORDS = """() => {
  const found = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && found.length < 3000) {
    const node = walker.currentNode, range = document.createRange();
    for (const word of node.data.matchAll(/(?<=^|\\s)[A-Za-z]{6,10}(?=\\s|$)/g)) {
      range.setStart(node, word.index), range.setEnd(node, word.index + word[0].length);
      const box = range.getBoundingClientRect(), whole = range.getClientRects().length == 1;
      const shown = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
      const size = parseFloat(getComputedStyle(node.parentElement).fontSize);
      if (whole && shown == node.parentElement && box.bottom < innerHeight - 40)
        found.push([word[0], size, box.left, box.top, box.right, box.bottom]);
    }
  }
  return found;
}"""


def render(work: Path) -> None:
    sites = [site for site in SITES["development"] if site.name not in IN_A_PACK]
    pages = [installed(site, work / "sites" / site.name) / name for site in sites for name in site.pages]
    rng, questions = Random(1), []
    usual_sizes = rng.sample(SIZES * 3, 2 * len(pages))
    (work / "pages").mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)

        def opened(path: Path, scale: float):
            viewport = {"width": round(SIZE[0] / scale), "height": round(SIZE[1] / scale)}
            page = browser.new_page(viewport=viewport, device_scale_factor=scale, offline=True)
            page.goto(path.resolve().as_uri())
            return page

        for number, path in enumerate(pages):
            with opened(path, 1) as page:
                page.screenshot(path=work / "pages" / f"{number}.png")
            for scale in (usual_sizes.pop() / 16 for _ in range(2)):
                with opened(path, scale) as page:
                    words, image = page.evaluate(FIND_WORDS), decode_png(page.screenshot())
                rng.shuffle(words)
                if len(framed := frame_words(image, words, scale)) == WORDS:
                    image.save(work / f"words-{len(questions)}.png")
                    questions.append({"page": number, "words": framed})
    (work / "words.json").write_text(json.dumps(questions), "utf-8")


def frame_words(image: Image.Image, words: list, scale: float) -> dict[str, float]:
    """Each word that got a frame, with its size."""
    framed, frames = {}, []
    for word, size, *box in words:
        left, top, right, bottom = frame = np.add(np.multiply(box, scale), (-4, -3, 3, 2)).round().tolist()
        clear = all(
            left > b[2] + 8 or right < b[0] - 8 or top > b[3] + 8 or bottom < b[1] - 8 for b in frames
        )
        if clear and left >= 0 and top >= 0 and word.lower() not in framed and len(framed) < WORDS:
            ImageDraw.Draw(image).rectangle(frame, outline=MAGENTA, width=2)
            framed[word.lower()] = size * scale
            frames.append(frame)
    return framed


async def read_words(adapter, work: Path) -> list[Observation]:
    async def trials_of(number: int, question: dict) -> list[Observation]:
        png = (work / f"words-{number}.png").read_bytes()
        reply = await ask(Question(PROMPT, (png,)))
        said = re.findall("[a-z]+", reply.text.rpartition("Answer:")[2].lower())
        sizes = question["words"].items()
        return [Observation(size, word in said, 0, "pages", cluster=question["page"]) for word, size in sizes]

    questions = json.loads((work / "words.json").read_text("utf-8"))
    async with open_model(adapter) as ask:
        found = await asyncio.gather(*(trials_of(*each) for each in enumerate(questions)))
    return [trial for trials in found for trial in trials]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--adapter", default=tesseract_in_frames)
    parser.add_argument("--work", type=Path, default=Path("build/limit_predicts"), help="kept between runs")
    arguments = parser.parse_args()
    adapter, work = arguments.adapter, arguments.work
    if not (work / "words.json").exists():
        render(work)
    out = work / f"chart-{getattr(adapter, '__name__', adapter)}".replace(":", "-")
    chart = eyechart(adapter, out, images=work / "pages", tracks=["text_read"], seed=1, probe=False)
    (planted,) = chart.tracks["text_read"].threshold
    axis, trials = get_track("text_read").for_series("pages").axis, asyncio.run(read_words(adapter, work))
    own = fit_threshold(axis, trials)
    print(f"planted codes: {planted.text}\n{len(trials)} own words: {own.text}")
    print(f"codes against words: {ratio_of('text_read', axis, planted, own).text}")


if __name__ == "__main__":
    main()
