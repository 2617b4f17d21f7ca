"""Small cases and a model that knows their answers, for tests of runs."""

import asyncio
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from PIL import Image

from spot_diff_bench import Question, load_dataset
from spot_diff_bench.core.images import Picture, encode_png
from spot_diff_bench.datasets.images import store_images
from spot_diff_bench.datasets.records import write_cases
from spot_diff_bench.models.model import open_model
from spot_diff_bench.tracks import Draw, Variant, get_track
from spot_diff_bench.tracks.making import case_id, make_case


def png(shade):
    return encode_png(Image.new("RGB", (8, 8), (shade % 256, shade // 256, 0)))


QUESTION = Question("What changed?", (png(1), png(2)))


def ask(api="openai", question=QUESTION, times=1, **options):
    """The last reply of the model "m", through an API adapter."""

    async def go():
        async with open_model(api, model="m", **options) as ask:
            return [await ask(question) for _ in range(times)][-1]

    return asyncio.run(go())


def real_cases(track, n):
    return [_real_case(track, index) for index in range(n)]


def small_cases(n, track="count"):
    """Real prompts and truths on tiny images, each its own, so that a test may ask hundreds."""
    cases = []
    for index in range(n):
        case = _real_case(track, index % 4)
        images = (Image.new("RGB", (8, 8), (index % 256, index // 256, len(track) + i)) for i in range(2))
        pictures = tuple(map(Picture.from_image, images))[: len(case.images)]
        cases.append(replace(case, id=case_id(track, index), images=pictures))
    return cases


def saved_cases(cases, folder):
    """The folder, as a dataset of these small cases."""
    stored = [store_images(replace(case, size=(8, 8)), folder) for case in cases]
    write_cases(folder / "cases.jsonl", stored, with_images=True)
    return folder


def pages(n):
    """Tiny diffspot cases, which have an open protocol, made without a browser."""
    (page,) = load_dataset(Path(__file__).parents[1] / "releases/0.1.0/exports/diffspot.parquet")
    tiny = small_cases(n, "change_spot")
    return [replace(page, id=f"page-{index}", images=tiny[index].images) for index in range(n)]


class Knower:
    """An adapter that looks each question up, and notes the ids that it was asked."""

    def __init__(self, cases, variant=None):
        self.asked = []
        self._known = {
            (wording.prompt, wording.question(case).images): (case.id, wording.write(case.truth))
            for case in cases
            for wording in get_track(case.track).wordings(case, variant or Variant())
        }

    def id_of(self, question):
        return self._known[question.prompt, question.images][0]

    def __call__(self, question):
        name, reply = self._known[question.prompt, question.images]
        self.asked.append(name)
        return reply


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@cache
def _real_case(track, index):
    return make_case(Draw(7, track, index))
