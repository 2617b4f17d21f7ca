"""From a reply's text to its outcome."""

from dataclasses import replace

from spot_diff_bench.core.case import COORDS, Case, Coords
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks import Grade, Variant, Wording, track_of
from spot_diff_bench.tracks.values import Outcome

PROMPT_COORDS = "prompt_coords"
"""The attribute that names the convention of a prompt that `with_coords` has reworded."""


def grade_reply(case: Case, wording: Wording, text: str) -> Outcome:
    answer = wording.read(text)
    return Outcome(case, answer, Grade(0.0) if answer is None else track_of(case).grade(case, answer))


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
    return grade_reply(case, first_wording(case, coords), text).grade.score


def gold_reply(case: Case, *, coords: Coords | None = None) -> str:
    return first_wording(case, coords).write(case.truth)
