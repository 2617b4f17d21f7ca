"""A run's questions as a folder for someone else to answer. It holds nothing but prompts and pixels."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from spot_diff_bench.core.files import FORMAT, atomic_output, to_json
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.records import CANARY
from spot_diff_bench.runs.jobs import Job
from spot_diff_bench.tracks import Variant

PROMPTS_FILE = "prompts.jsonl"
_ID_DIGITS = 15
_INSTRUCTIONS = """\
# Spot-Diff Bench: questions

Each line of `prompts.jsonl` is one question: `id`, `prompt`, and `images`, which are paths from this folder.

Ask each in a conversation of its own, as one user message: the text `Image 1:`, the first image, then
`Image 2:` and the second image if there is one, and last the prompt. Send the PNG files as they are, neither
resized nor converted.

Save the replies as JSON Lines, in any order:

    {"id": "q0123456789abcde", "reply": "the model's whole reply, unedited", "finish_reason": "stop"}

`finish_reason` is optional. Give "length" where a token cap cut the reply off. Leave out a question whose
request failed: it then counts as unanswered, not as wrong.

"""


def by_opaque_id(jobs: Iterable[Job], variant: Variant) -> dict[str, Job]:
    """The jobs in the order of their ids, which shuffles them.

    An id is a hash of the case and of how it is asked. So there is no key to keep, and a reply
    fits no other case or wording. The letter in front keeps a spreadsheet from reading a number.
    """
    # Every exported id depends on this list, so a later setting joins it only where it is not the default.
    settings = [variant.coords, variant.circular, variant.protocol, variant.prompt]
    if variant.wording != "standard":
        settings.append(variant.wording)
    named = {}
    for job in jobs:
        parts = [job.case.digest(), job.key, job.wording.prompt, settings]
        named["q" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:_ID_DIGITS]] = job
    return dict(sorted(named.items()))


def write_questions(jobs: dict[str, Job], out: Path) -> None:
    """Every image is a file of its own, so that no name or link marks an identical pair."""
    with atomic_output(out) as folder:
        (folder / "images").mkdir(parents=True)
        with (folder / PROMPTS_FILE).open("w", encoding="utf-8", newline="\n") as lines:
            for name, job in with_progress(jobs.items(), "Writing questions", len(jobs)):
                paths = [f"images/{name}_{number}.png" for number in range(1, len(job.case.images) + 1)]
                for path, image in zip(paths, job.case.images, strict=True):
                    (folder / path).write_bytes(image.png())
                line = {"format": FORMAT, "id": name, "prompt": job.wording.prompt, "images": paths}
                lines.write(to_json(line) + "\n")
        (folder / "README.md").write_text(f"{_INSTRUCTIONS}{CANARY}\n", encoding="utf-8")
