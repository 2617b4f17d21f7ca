"""The case browser's data: each case once, with what every run said of it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from spot_diff_bench.core.case import Box, Case
from spot_diff_bench.core.files import to_json
from spot_diff_bench.core.images import Picture
from spot_diff_bench.reports.html.runs import ShownRun
from spot_diff_bench.reports.words import duration, price
from spot_diff_bench.scoring.floors import answered_by_diff, is_gated
from spot_diff_bench.scoring.model import rounded
from spot_diff_bench.scoring.results import CaseResult, Result, count_statuses
from spot_diff_bench.stored.records import Key
from spot_diff_bench.tracks import Grade, Outcome, Track, all_track_names, track_of

LONGEST_REPLY = 20_000
LONGEST_REASONING = 2_000
LONGEST_FACT = 200


@dataclass(frozen=True)
class SharedCase:
    case: Case
    results: list[CaseResult | None]
    """One for each run. None where that run did not hold the case."""
    close_ups: list[Picture] = field(default_factory=list)
    """Those that the diff gate sent with it, in any run."""

    @property
    def is_right(self) -> bool:
        return all(result.score == 1 for result in self.results if result)


def share_cases(runs: Sequence[ShownRun]) -> list[SharedCase]:
    """Cases of one id and different content stay apart."""
    shared: dict[str, SharedCase] = {}
    for track in all_track_names():
        for run in runs:
            for result in run.scored.cases.get(track, ()):
                blank = SharedCase(result.case, [None] * len(runs))
                key = result.case.digest() if len(runs) > 1 else result.case.id
                shared.setdefault(key, blank).results[run.place] = result
                for one in result.results:
                    if sent := run.sent.get(_key(one)):
                        shared[key].close_ups.extend(sent.close_ups.values())
    return list(shared.values())


def browser_data(runs: Sequence[ShownRun], cases: Sequence[SharedCase]) -> dict[str, Any]:
    prompts: dict[str, int] = {}
    levels: dict[str, dict[str, None]] = {}
    tracks = {name: run.scored.track(name) for run in runs for name in run.score.tracks}
    for run in runs:
        for name, track in run.score.tracks.items():
            levels.setdefault(name, {}).update(dict.fromkeys(track.levels))
    records = []
    namesakes: Counter[str] = Counter()
    for shared in cases:
        case = shared.case
        levels[case.track].setdefault(str(case.level))
        outcomes = [
            result and _outcome(run, result, prompts)
            for run, result in zip(runs, shared.results, strict=True)
        ]
        # Runs on other seeds have other cases under the same ids, and the address must tell them apart.
        namesakes[case.id] += 1
        key = case.id if namesakes[case.id] == 1 else f"{case.id}~{namesakes[case.id]}"
        records.append({**_case(case), "key": key, "series": series_of(case), "runs": outcomes})
    return {
        "runs": [{"letter": run.letter, "name": run.name} for run in runs],
        "levels": {
            name: [[level, level_label(tracks[name], level)] for level in own] for name, own in levels.items()
        },
        "cases": records,
        "prompts": list(prompts),
    }


def level_label(track: Track, level: str) -> str:
    axis = track.axis
    try:
        return axis.in_words(float(level)) if axis else level
    except ValueError:
        return level


def recorded(case: Case, name: str) -> Any:
    """A fact of a case, from its truth or else its attributes."""
    truth = case.truth if isinstance(case.truth, Mapping) else {}
    return truth.get(name, case.attributes.get(name))


def _case(case: Case) -> dict[str, Any]:
    return {
        "id": case.id,
        "track": case.track,
        "level": str(case.level),
        "size": case.size,
        "images": [picture.digest for picture in case.images],
        "truth": _in_words(case, case.truth),
        "boxes": rounded(_true_boxes(case), 2),
        "description": str(case.attributes.get("description", "")),
        "facts": [fact for fact in _facts(case.attributes) if fact[0] not in ("description", "made by")],
    }


def _true_boxes(case: Case) -> list[Box]:
    """Where to look, the closest first. A user's own attributes may hold anything under these names."""
    several = case.attributes.get("boxes")
    stated: list[Any] = [case.attributes.get("box"), *(several if isinstance(several, list | tuple) else ())]
    own = [] if track_of(case).boxes(case.truth) else list(filter(_is_box, stated))
    return [*own, *track_of(case).marks(case.truth)]


def _is_box(value: Any) -> bool:
    return isinstance(value, list | tuple) and [isinstance(edge, int | float) for edge in value] == [True] * 4


def series_of(case: Case) -> str:
    """The curve that the case is on, where its track has several."""
    track = track_of(case)
    trials = track.trials(Outcome(case, None, Grade(0.0))) if track.series else ()
    return next((trial.series for trial in trials), "")


def _key(result: Result) -> Key:
    return Key(result.case.id, result.repeat, result.rotation)


def _outcome(run: ShownRun, result: CaseResult, prompts: dict[str, int]) -> dict[str, Any]:
    faults = [status for status, count in count_statuses([result]).items() if count and status != "answered"]
    score = result.score
    return {
        "status": faults[-1] if faults else "right" if score == 1 else "partly right" if score else "wrong",
        "score": rounded(score, 3),
        "replies": [_reply(run, reply, prompts) for reply in result.results],
    }


def _reply(run: ShownRun, result: Result, prompts: dict[str, int]) -> dict[str, Any]:
    case, answered = result.case, result.status == "answered"
    response = run.scored.stored.responses.get(_key(result))
    facts = dict(result.grade.details if result.grade else {})
    if result.verdict:
        facts |= {"judge: found": result.verdict.found, "judge: invented": result.verdict.invented}
    if response:
        usage = response.usage
        facts |= {"tokens in": usage.input_tokens, "tokens out": usage.output_tokens}
        facts |= {"time": duration(response.seconds) if response.seconds else None, "calls": response.calls}
        facts |= {"cost": None if usage.cost is None else price(usage.cost)}
    if sending := run.score.variant.sending:
        facts["sent as"] = "{}×{}".format(*sending.size_of(case.size))
    read = answered and not result.verdict
    text, reasoning = result.reply, response and response.reasoning
    if run.withholds(case):
        text, reasoning = text and "[left out, since it may describe a private image]", None
        # A weak model may give the page's own words for a code.
        read = read and track_of(case).kind == "point"
    sent, gate = run.sent.get(_key(result)), None
    if is_gated(case, run.score.tools) and result.status != "error":
        gate = "answered" if answered_by_diff(case, run.score.tools) else "sent" if sent else "not kept"
    prompt = run.clean_reply(sent.prompt if sent else result.prompt)
    close_ups = sent.close_ups if sent else run.prepared.get(case.id, {})
    return {
        "repeat": result.repeat,
        "rotation": result.rotation,
        "prompt": prompts.setdefault(prompt, len(prompts)),
        "gate": gate,
        "fromProse": result.from_prose,
        "closeUps": [[label, picture.digest] for label, picture in close_ups.items()],
        "status": result.status,
        "text": text and _shortened(run.clean_reply(text), LONGEST_REPLY),
        "reasoning": reasoning and _shortened(run.clean_reply(reasoning), LONGEST_REASONING),
        "error": result.error and run.clean_error(result.error),
        "answer": _shortened(run.clean_reply(_in_words(case, result.answer)), LONGEST_REPLY)
        if read
        else None,
        "boxes": rounded(list(track_of(case).marks(result.answer)), 2) if read else [],
        "facts": list(_facts(facts)),
    }


def _in_words(case: Case, value: Any) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{name}: {to_json(rounded(item, 2))}" for name, item in value.items())
    if not isinstance(value, str):
        return to_json(rounded(value, 2))
    offered = track_of(case).options(case).get(value, value)
    return offered if offered.startswith(f"{value} (") or offered == value else f"{value}: {offered}"


def _facts(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Those that are short enough to take in at a glance."""
    for name, value in values.items():
        if value in (None, [], {}):
            continue
        text = str(value) if type(value) in (str, int) else to_json(rounded(value, 2))
        if len(text) <= LONGEST_FACT:
            yield name.replace("_", " "), text


def _shortened(text: str, most: int) -> str:
    """The answer comes last, so the middle goes."""
    if len(text) <= most:
        return text
    gap = f"\n\n[{len(text) - most:,} characters are left out here. responses.jsonl has them all.]\n\n"
    return text[: most // 2] + gap + text[-most // 2 :]
