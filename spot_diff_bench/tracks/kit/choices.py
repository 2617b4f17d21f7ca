"""Lettered options, asked once or in every rotation."""

from dataclasses import replace

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.values import Variant, Wording


def rotations(track: Track, task: Task, variant: Variant) -> list[Wording]:
    turns = len(task.options) if variant.circular else 1
    return [_rotated(track, task, variant, turn) for turn in range(turns)]


def _rotated(track: Track, task: Task, variant: Variant, turn: int) -> Wording:
    """The options move `turn` places up. Answers and truths keep the letters of the stored prompt."""
    letters = list(task.options)
    stored = dict(zip(letters, letters[turn:] + letters[:turn], strict=True))
    shown = {letter: task.options[stored[letter]] for letter in letters}
    return track.wording_for(
        replace(task, options=shown),
        variant,
        read=lambda reply: stored.get(parse_reply("choice", reply, options=list(shown.values()))),
        write=lambda truth: f"Answer: {letters[letters.index(truth) - turn]}",
    )
