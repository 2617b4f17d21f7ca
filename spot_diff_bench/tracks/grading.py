"""From a reply to its outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from spot_diff_bench.answers import answers_from_prose, may_be_unfinished, opening_answer, stands_declared
from spot_diff_bench.core.case import COORDS, GIVEN_UP, Case, Coords, Reply, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks import Grade, Track, Variant, Wording, track_of
from spot_diff_bench.tracks.values import Outcome

PROMPT_COORDS = "prompt_coords"
"""The attribute that names the convention of a prompt that `with_coords` has reworded."""


def wordings_of(case: Case, variant: Variant) -> Sequence[Wording]:
    """Each way that a run asks the case. Boxes and points come back in the pixels of the original."""
    track, sent = track_of(case), variant.sending.size_of(case.size)
    if sent == case.size or not is_placed(track):
        return track.wordings(case, variant)

    def in_original(wording: Wording) -> Wording:
        return replace(
            wording,
            read=lambda reply: _rescaled(wording.read(reply), sent, case.size),
            write=lambda truth: wording.write(_rescaled(truth, case.size, sent)),
        )

    return list(map(in_original, track.wordings(replace(case, size=sent), variant)))


def is_placed(track: Track) -> bool:
    """Whether its answers hold boxes or points."""
    return track.kind in ("boxes", "point", "ui_change")


def _rescaled(value: Any, old: Size, new: Size) -> Any:
    """A box, a point, a list of those, or a record with a box."""
    if isinstance(value, Mapping):
        return {name: _rescaled(item, old, new) if name == "box" else item for name, item in value.items()}
    if not isinstance(value, list | tuple):
        return value
    return [
        item * new[at % 2] / old[at % 2] if isinstance(item, int | float) else _rescaled(item, old, new)
        for at, item in enumerate(value)
    ]


def grade_reply(case: Case, wording: Wording, reply: Reply) -> Outcome:
    """What a reply amounts to. A call that failed has no reply, so callers check for that first.

    Under a judged wording the answer is the description, and its grade is 0 until a judge has read it.
    """
    if reply.finish_reason in ("refusal", GIVEN_UP):
        return Outcome(case, None, Grade(0.0), "unparsed", filtered=True)
    with answers_from_prose() as from_prose:
        answer = wording.read(reply.text)
    if reply.finish_reason == "length" and not _was_finished(answer, reply, wording):
        return Outcome(case, None, Grade(0.0), "truncated")
    if answer is None:
        return Outcome(case, None, Grade(0.0), "unparsed")
    grade = Grade(0.0) if wording.judged else track_of(case).grade(case, answer)
    return Outcome(case, answer, grade, from_prose=bool(from_prose))


def _was_finished(answer: Any, reply: Reply, wording: Wording) -> bool:
    """Whether the token cap fell after the answer.

    "So the answer is 3" may be one step of the working, so only a declaration counts, or a bare answer that
    was asked for. It must lie outside the reasoning, and must not be one that another character would
    change: "Answer: 1" may have been on its way to 12.
    """
    if wording.items > 1 and len(answer or ()) < wording.items:
        return False
    text = reply.text
    with answers_from_prose() as from_prose:
        opens_with_it = wording.read(text.strip().partition("\n")[0]) == answer and not from_prose
    given = stands_declared(text, past_reasoning=opens_with_it or bool(reply.reasoning))
    given = given or (wording.bare and opening_answer(text) is not None)
    return answer is not None and given and wording.read(text + "0") == answer


def asks_for_boxes(case: Case, variant: Variant) -> bool:
    """It does if its prompt changes with their convention."""
    track = track_of(case)
    return len({track.wordings(case, replace(variant, coords=coords))[0].prompt for coords in COORDS}) > 1


def check_coords(coords: Coords) -> None:
    if coords not in COORDS:
        raise InputError(f"There is no box convention {coords!r}. Use one of: {', '.join(COORDS)}.")


def first_wording(case: Case, coords: Coords | None = None) -> Wording:
    """How a case is asked once. `coords` defaults to the convention of its own prompt."""
    own = case.attributes.get(PROMPT_COORDS)
    coords = coords or own or "pixel"
    check_coords(coords)
    if own not in (None, coords):
        raise InputError(f"The prompt of {case.id} asks for {own}, not {coords}. Leave out coords.")
    wording = track_of(case).wordings(case, Variant(coords=coords))[0]
    return replace(wording, prompt=case.prompt) if own else wording


def with_coords(case: Case, coords: Coords | None) -> Case:
    """The case with the prompt that is sent. It records the convention, so no reward can assume another."""
    prompt = first_wording(case, coords).prompt
    if prompt == case.prompt:
        return case
    return replace(case, prompt=prompt, attributes={**case.attributes, PROMPT_COORDS: coords or "pixel"})


def score_reply(case: Case, text: str, *, coords: Coords | None = None) -> float:
    return grade_reply(case, first_wording(case, coords), Reply(text)).grade.score


def reward(case: Case, text: str, *, cut_off: bool | None, reasoning: str | None = None) -> float:
    """A trainer's reward. Where `cut_off` is unknown, a reply that reads like a draft counts as cut off."""
    wording = first_wording(case)
    if cut_off is None:
        from_prose = grade_reply(case, wording, Reply(text)).from_prose
        cut_off = not reasoning and may_be_unfinished(text, from_prose=from_prose)
    return grade_reply(
        case, wording, Reply(text, "length" if cut_off else "stop", reasoning=reasoning)
    ).grade.score


def gold_reply(case: Case, *, coords: Coords | None = None) -> str:
    return first_wording(case, coords).write(case.truth)
