"""tilt: which end of the line is higher?"""

from random import Random

from PIL import Image, ImageDraw

from spot_diff_bench import Case
from spot_diff_bench.tracks import Axis, Draft, Draw, Track

LEVELS = (64, 32, 16, 8, 4, 2)


class Tilt(Track):
    name = "tilt"
    summary = "Say whether a line rises or falls."
    marker = "Does the line rise or fall"
    kind = "choice"
    axis = Axis("rise", "px", LEVELS, bounds=(1, 100), phrase="sees a tilt down to {level}")

    def make(self, draw: Draw) -> Draft:
        rise, turn = draw.level_and_turn(LEVELS)
        truth = draw.deal(f"direction {rise}", "AB", turn)  # Balanced at each level.
        x, y = draw.rng("x").randint(20, 270), draw.rng("y").randint(120, 550)
        length = draw.rng("length").randint(400, 600)  # So that the file's size says nothing.
        half = rise / 2 if truth == "A" else -rise / 2
        image = Image.new("RGB", (896, 672), "white")
        ImageDraw.Draw(image).line((x, y + half, x + length, y - half), "black", 3)
        prompt = f"{self.marker} from left to right?\nA. It rises\nB. It falls\nEnd with: Answer: <letter>"
        return Draft([image], prompt, truth, rise)

    def chance(self, case: Case) -> float:
        return 0.5

    def guess(self, prompt: str, rng: Random) -> str:
        return rng.choice("AB")
