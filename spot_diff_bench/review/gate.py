"""The diff gate: measure the difference first, and let the model only interpret it.

It knows no tracks. The question says how "no difference" is answered, and its own prompt asks for the answer.
"""

import asyncio
from dataclasses import replace

from spot_diff_bench.answers import parse_reply, says_no_change, strip_thinking
from spot_diff_bench.core.case import Question, Reply
from spot_diff_bench.core.messages import counted
from spot_diff_bench.diff import Difference, Region, diff_images, load_image
from spot_diff_bench.models.base import Ask
from spot_diff_bench.review.evidence import LEGEND, Evidence
from spot_diff_bench.tracks import task_of_prompt
from spot_diff_bench.tracks.prompts import without_option

MAX_CLOSE_UPS = 4
MAX_LISTED = 12

_ADVICE = (
    "The places are exact, and nothing else differs. What a region looks like is the program's guess: check "
    "it against the close-up. One change can show as several regions, and a changed thing can be larger than "
    "its changed pixels. Boxes are in the convention that the task asks for: take any box that you give from "
    "them, never from a close-up.\n"
    "First say what each close-up shows before and after. Then do the task."
)
_INSISTENCE = (
    "An earlier answer said that the images are the same. They are not: the pixels were measured. Find the "
    "magenta pixels in the close-ups, compare BEFORE and AFTER there, and give the likeliest change.\n\n"
)


async def gated_reply(question: Question, ask: Ask) -> Reply:
    """The reply to a question, from behind the gate. It takes no call, one, or after a denial two.

    The calls depend on the question alone, so a run can store them and resume. A failed call raises.
    """
    if len(question.images) != 2:
        return await ask(question)
    informed = await asyncio.to_thread(_with_evidence, question)
    if informed is None:
        return await ask(question) if question.no_difference is None else Reply(question.no_difference)
    reply = await ask(informed)
    if reply.finish_reason not in ("length", "refusal") and _denies(reply.text, question.no_difference):
        # A second denial stands, and is scored: the gate never picks an answer for the model.
        reply = await ask(replace(informed, prompt=_INSISTENCE + informed.prompt))
    return reply


def _with_evidence(question: Question) -> Question | None:
    """The question with close-ups and measurements. None if no pixel differs."""
    difference = diff_images(*question.images)
    if difference.same:
        return None
    evidence = Evidence(*map(load_image, question.images))
    listed = _largest(difference, MAX_LISTED)
    coords = task_of_prompt(question.prompt).coords
    facts = [f"Region {n}: {evidence.facts(region, coords)}" for n, region in enumerate(listed, 1)]
    if unlisted := len(difference.regions) - len(listed):
        facts.append(f"There are also {counted(unlisted, 'smaller region')}.")
    prompt = "\n\n".join(
        [
            "A program compared image 1 and image 2 pixel by pixel. They are not the same, so any answer "
            f"that says they are is ruled out. It found {difference.summary()}:\n" + "\n".join(facts),
            f"{LEGEND}\n{_ADVICE}",
            f"The task:\n{_without_option(question.prompt, question.no_difference)}",
        ]
    )
    shown = _largest(difference, MAX_CLOSE_UPS)
    views: dict[str, bytes] = {}
    for waiting, region in zip(range(len(shown) - 1, -1, -1), shown, strict=True):
        # Each region's close-up comes before any region's detail.
        for name, png in list(evidence.close_ups(region).items())[: MAX_CLOSE_UPS - len(views) - waiting]:
            views[f"{name} of region {listed.index(region) + 1}:"] = png
    labels = (*(question.labels or ("Image 1:", "Image 2:")), *views)
    return Question(prompt, (*question.images, *views.values()), labels=labels)


def _largest(difference: Difference, count: int) -> list[Region]:
    """The regions with the most changed pixels, in reading order."""
    regions = difference.regions
    ranked = sorted(range(len(regions)), key=lambda index: -regions[index].changed_pixels)
    return [regions[index] for index in sorted(ranked[:count])]


def _without_option(prompt: str, no_difference: str | None) -> str:
    """A lettered list loses its "no difference" line. The other options keep their letters."""
    letter = parse_reply("choice", no_difference or "")
    return without_option(prompt, letter) if letter else prompt


def _denies(reply: str, no_difference: str | None) -> bool:
    """Whether a reply gives the same answer as `no_difference`, in whatever form that one takes."""
    # Most denials also read as an empty list of boxes, so that kind comes last.
    for kind in ("choice", "ui_change", "boxes"):
        if (denial := parse_reply(kind, no_difference or "")) is not None:
            if (answer := parse_reply(kind, reply)) is not None:
                return bool(answer == denial)
            break
    return says_no_change(strip_thinking(reply) or "")
