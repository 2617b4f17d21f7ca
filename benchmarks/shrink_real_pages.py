"""Check the advice of `shrink` on real pages, against cases that its search did not see.

    python benchmarks/shrink_real_pages.py [--model HuggingFaceTB/SmolVLM-256M-Instruct] [--cases 150]

A case is a part of a real page, 900×600 pixels at device scale 3, that begins with a word of the page's own.
The reader is Tesseract, or with --model a local model. It needs npm, apt-get and Chromium.
"""

import argparse
import re
import sys
from pathlib import Path
from random import Random

from limit_predicts import FIND_WORDS
from playwright.sync_api import sync_playwright
from real_pages.rendering import FLAGS, SITES, installed

from spot_diff_bench import Question, import_cases, load_dataset, run, shrink
from spot_diff_bench.api.opening import open_run
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.scoring.results import grade_run
from spot_diff_bench.tracks.diffspot.chromium import find_chromium

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from examples.tesseract_adapter import tesseract

SCALE, WIDTH, HEIGHT, A_PAGE = 3, 300, 200, 24


def render(work: Path) -> None:
    sites = SITES["development"]
    pages = [installed(site, work / "sites" / site.name) / name for site in sites for name in site.pages]
    rng, rows = Random(1), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        for path in pages:
            viewport = {"width": 1280, "height": 1200}
            with browser.new_page(viewport=viewport, device_scale_factor=SCALE, offline=True) as page:
                page.goto(path.resolve().as_uri())
                words, image = page.evaluate(FIND_WORDS), decode_png(page.screenshot())
            words = [each for each in words if 3 < each[2] < 1280 - WIDTH and 2 < each[3] < 1200 - HEIGHT]
            for word, _, left, top, *_ in rng.sample(words, min(len(words), A_PAGE)):
                box = (left - 3, top - 2, left - 3 + WIDTH, top - 2 + HEIGHT)
                image.crop([round(SCALE * edge) for edge in box]).save(work / f"{len(rows)}.png")
                rows.append(f"{len(rows)}.png,What is the first word in the image?,{word},text")
    rng.shuffle(rows)
    (work / "words.csv").write_text("\n".join(["image,question,answer,kind", *rows]), "utf-8")
    import_cases(work / "words.csv", work / "cases")


def first_word(question: Question) -> str:
    found = re.search("[A-Za-z]{2,}", tesseract(Question("", question.images)).removeprefix("Answer:"))
    return f"Answer: {found[0] if found else 'nothing'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model")
    parser.add_argument("--cases", type=int, default=150, help="for the search, and as many for the check")
    parser.add_argument("--max-loss", type=float, default=0.05)
    parser.add_argument("--work", type=Path, default=Path("build/shrink_real_pages"), help="kept")
    arguments = parser.parse_args()
    work, n, model = arguments.work, arguments.cases, {"adapter": first_word}
    if arguments.model:
        model = {"adapter": "local", "model": arguments.model, "max_tokens": 16, "wording": "plain"}
        model["processor_options"] = {"do_image_splitting": False}
    if not (work / "cases").exists():
        render(work)
    cases, out = load_dataset(work / "cases"), work / (arguments.model or "tesseract")
    if len(cases) < 2 * n:
        parser.error(f"the pages give only {len(cases)} cases, for the search and the check together")
    found = shrink(dataset=cases[:n], out=out / "search", max_loss=arguments.max_loss, **model)
    print(f"{found}\n{found.calls / n:.1f} calls a case")
    if found.sending:
        right, advice = [], {"max_side": found.max_side, "jpeg_quality": found.jpeg_quality}
        for name, sending in (("originals", {}), ("advised", advice)):
            run(dataset=cases[-n:], out=out / name, **model, **sending)
            right.append([case.score == 1 for case in grade_run(open_run(out / name))["own_text"]])
        pairs = list(zip(*right, strict=True))
        print(
            f"On {n} other cases of {len(cases)}: {sum(right[0])} right as they are, and {sum(right[1])} "
            f"as advised, with {pairs.count((True, False))} lost and {pairs.count((False, True))} gained."
        )


if __name__ == "__main__":
    main()
