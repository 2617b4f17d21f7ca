"""Run folders written straight to disk, with the replies of an observer whose skill is known."""

import json
from dataclasses import replace
from random import Random

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.images import Picture
from spot_diff_bench.datasets.records import write_cases
from spot_diff_bench.stored.records import RunSettings
from spot_diff_bench.tracks import get_track

NO_ANSWER = "I would rather not say."


def write_run(folder, cases, observer, **settings):
    """`observer(case, wording, repeat)` gives the text, the fields of a response, or None for no line."""
    moment = "2026-03-04T05:06:07+00:00"
    defaults = {"adapter": "openai", "model": "acme/seer-1", "started": moment, "updated": moment}
    recorded = RunSettings(**defaults | settings)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.json").write_text(recorded.model_dump_json(), encoding="utf-8")
    write_cases(folder / "cases.jsonl", cases)
    lines = []
    for case in cases:
        for rotation, wording in enumerate(get_track(case.track).wordings(case, recorded.variant)):
            for repeat in range(recorded.repeats):
                if (said := observer(case, wording, repeat)) is not None:
                    fields = {"reply": said, "finish_reason": "stop"} if isinstance(said, str) else said
                    lines.append({"case_id": case.id, "repeat": repeat, "rotation": rotation, **fields})
    write_lines(folder / "responses.jsonl", lines)
    return folder


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")


def truthful(case, wording, repeat):
    return wording.write(case.truth)


def skilled(accuracy, seed=0):
    """Sees this share of the cases, and on the rest gives the reply of one who has not looked."""

    def observer(case, wording, repeat):
        rng = Random(f"{seed} {case.id} {repeat}")
        if rng.random() < accuracy:
            return wording.write(case.truth)
        return wording.no_difference or get_track(case.track).guess(wording.prompt, rng)

    return observer


def counting_cases(n, level=5):
    """Cases of the count track whose truth is 5, made without drawing anything."""
    first = Case("", "count", "How many?", (Picture("0" * 24),), (896, 672), 5, level)
    return [replace(first, id=f"count-{index:04d}") for index in range(n)]


def in_turn(*replies):
    """Gives each case of `counting_cases` the reply at its index."""
    return lambda case, wording, repeat: replies[int(case.id[-4:])]
