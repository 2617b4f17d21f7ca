"""The inputs of core_speed.py. Each is made on first use, at `scale` times the usual size, and then kept."""

import json
import math
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw

import spot_diff_bench as bench
from spot_diff_bench.api import leaderboard
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.tracks.probes.series import pack_files

SEED = 271_828
PHOTO_SIZE = 320, 240


def tiled(pack: str, size: tuple[int, int], first: int = 0) -> Image.Image:
    """Real images side by side, so that a large one has detail everywhere."""
    image, files = Image.new("RGB", size), pack_files(pack)
    corners = [(x, y) for x in range(0, size[0], 640) for y in range(0, size[1], 700)]
    for number, corner in enumerate(corners, first):
        image.paste(Image.open(files[number % len(files)]), corner)
    return image


def guesser(seed: int, question: bench.Question) -> str:
    """Its replies differ from seed to seed, as those of two models do."""
    from spot_diff_bench.tracks import track_of_prompt

    return track_of_prompt(question.prompt).guess(question.prompt, Random(hash((seed, question.images))))


def kept(make: Callable[["Inputs", Path], None]) -> property:
    """The folder that `make` fills. One that was left unfinished is made again."""

    def folder(inputs: "Inputs") -> Path:
        path = inputs.root / f"{make.__name__}-x{inputs.scale}"
        if not (done := path.with_suffix(".done")).exists():
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir(parents=True)
            make(inputs, path)
            done.touch()
        return path

    return property(folder)


class Inputs:
    def __init__(self, root: Path, scale: int) -> None:
        self.root, self.scale = root, scale

    @kept
    def cases(self, folder: Path) -> None:
        """Fresh ones, of the tracks of `lite` that are drawn without a browser or a photo."""
        lite = load_freeze().split()
        for name in lite.profiles["core"]:
            bench.generate(folder, tracks=[name], n=self.scale * lite.tracks[name].n, seed=SEED)

    @kept
    def runs(self, folder: Path) -> None:
        for seed, name in enumerate("ab"):
            bench.run(partial(guesser, seed), self.cases, folder / name, model=name)

    @kept
    def replies(self, folder: Path) -> None:
        bench.export(questions := folder / "questions", dataset=self.cases)
        ids = (json.loads(line)["id"] for line in (questions / "prompts.jsonl").read_bytes().splitlines())
        lines = (
            json.dumps({"id": each, "reply": f"I see {n % 9}. Answer: {n % 7}"}) for n, each in enumerate(ids)
        )
        (folder / "replies.jsonl").write_text("\n".join(lines), encoding="utf-8")
        shutil.rmtree(questions)

    @kept
    def board(self, folder: Path) -> None:
        """Two runs of `lite`, at the usual size."""
        for seed in range(2 * self.scale):
            bench.run(partial(guesser, seed), out=folder / "run", model=f"model-{seed}")
            leaderboard.add(folder / "run", f"model-{seed}", root=folder)
            shutil.rmtree(folder / "run")

    @kept
    def sweep(self, folder: Path) -> None:
        models = [f"model-{number}" for number in range(2 * self.scale)]
        settings = {
            "adapter": "blind",
            "dataset": str(Inputs(self.root, 1).cases),
            "limit": 10,
            "models": models,
        }
        (folder / "sweep.yaml").write_text(json.dumps(settings), encoding="utf-8")

    @kept
    def photos(self, folder: Path) -> None:
        """Different cuts of real photos, and a sheet with a question about each of the first half."""
        whole, rng, rows = tiled("photos", (3200, 2100)), Random(SEED), ["image,question,answer"]
        for number in range(200 * self.scale):
            x, y = (rng.randrange(side - cut) for side, cut in zip(whole.size, PHOTO_SIZE, strict=True))
            whole.crop((x, y, x + PHOTO_SIZE[0], y + PHOTO_SIZE[1])).save(folder / f"{number}.jpg")
            rows.append(f"{number}.jpg,How many people are there?,{rng.randrange(9)}")
        (folder / "sheet.csv").write_text("\n".join(rows[: 1 + 100 * self.scale]), encoding="utf-8")

    @kept
    def large_photo(self, folder: Path) -> None:
        tiled("photos", self._sides(2580, 1935), SEED).save(folder / "photo.jpg")

    @kept
    def screenshots(self, folder: Path) -> None:
        """Pairs, each with a mark on its second image."""
        rng = Random(SEED)
        for side in ("before", "after"):
            (folder / side).mkdir()
        for number in range(10 * self.scale):
            _save_pair(tiled("pages", (1280, 800), number), folder, f"{number}.png", rng)

    def _sides(self, *sides: int) -> tuple[int, ...]:
        return tuple(int(side * math.sqrt(self.scale)) for side in sides)


def _save_pair(image: Image.Image, folder: Path, name: str, rng: Random) -> None:
    image.save(folder / "before" / name)
    x, y = (rng.randrange(side - 40) for side in image.size)
    ImageDraw.Draw(image).ellipse((x, y, x + 30, y + 20), "teal")
    image.save(folder / "after" / name)
