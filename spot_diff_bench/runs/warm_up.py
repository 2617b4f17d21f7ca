"""Practice trials: a few very easy cases, asked before any that is measured, settle how to ask this model.

A limit must be about sight, and not about our wording, a coordinate grid, a lost image, or a task that the
model cannot follow. The outcome follows from the stored practice replies alone, so a run that was killed pays
for none twice.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from math import dist, inf
from pathlib import Path
from statistics import fmean
from typing import Any

from PIL import Image

from spot_diff_bench.answers import stands_declared, strip_thinking
from spot_diff_bench.core.case import COORDS, Case, Coords, Size
from spot_diff_bench.core.config import ModelSettings, settings_of
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import to_json
from spot_diff_bench.core.images import Picture
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.models.base import CallFailed
from spot_diff_bench.models.model import Model
from spot_diff_bench.runs.chart_plan import form_of
from spot_diff_bench.runs.jobs import Job
from spot_diff_bench.runs.loop import Loop
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.runs.solvers import still_holds
from spot_diff_bench.runs.staircase import draw_of, make_chart_case
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Key, Limit, Practice, Response, text_sha256
from spot_diff_bench.tracks import BUILT_IN, CANVAS, Outcome, Track, Variant, Wording, get_track, track_of
from spot_diff_bench.tracks.grading import is_placed, wordings_of
from spot_diff_bench.tracks.own import OWN_BOXES, OWN_POINT

SEED = 1_000_003
"""It is no split's."""
FIRST_TRIES, MOST_TRIES = 3, 10
MOST_MISSES = 2
"""Of `MOST_TRIES`. A model that lapses on one case in twenty then fails about one practice in a hundred."""
LUCKY_PASS = 0.07
"""The first tries go on until guessing would pass them all less often than this."""
_TRIES_OF_SEVERAL_PROBES = 1, 4, 1
WORDING_TRIES = 8
EXACT, NEAR = 0.03, 0.1
"""Distances from the target, as shares of the image's longer side."""
PAIR_PROMPT = "Each image is one plain colour. Name the colour of image 1, then the colour of image 2."
POINTING_QUESTION = "Find the red square."
# Not red and blue, which a model that saw nothing would guess. One size, since servers fuse only such pairs.
_PAIR_COLOURS = {"yellow": (255, 230, 0), "green": (0, 160, 0)}
_PAIR_SIZE = (448, 448)
# Far from the origin and the diagonal, where the grids and a shrunk image's pixels disagree most.
_TARGETS = ((0.84, 0.62), (0.3, 0.86))
_STAND_INS = ("text_read", "count")
"""They try the wording for tracks that cannot make an easy case."""

_log = logging.getLogger(__name__)


class WarmUp:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        config, model, settings = plan.config, plan.model, plan.settings
        wanted = model.serves_a_model or (model.is_function and settings.eyechart is not None)
        # A run from before there was a warm-up keeps the settings that it has.
        self._is_on = wanted and config.probe and settings.warmed_up is not None
        self._open: set[str] = set()
        if self._is_on:
            self._forms = [form for forms in plan.new_limits for form in forms]
            self._tracks = list(dict.fromkeys([*map(track_of, plan.chosen), *map(form_of, self._forms)]))
            # Stored replies fix the settings that they were asked under.
            answered = [case for case in plan.cases if Key(case.id) in plan.responses]
            fixed = self._settings_for(map(track_of, answered)) | set(settings.warmed_up or ())
            fixed |= self._settings_for(self._tracks) if plan.open_batches and not answered else set()
            self._open = set(filter(config.is_auto, self._settings_for(self._tracks) - fixed))

    @property
    def is_needed(self) -> bool:
        return self._is_on and bool(self._open or self._plan.new_limits)

    def expected_jobs(self) -> list[Job]:
        """What a capable model is asked. One that stumbles is asked more."""
        if not self.is_needed:
            return []
        variant, jobs = self._plan.settings.variant, []
        if "side_by_side" in self._open:
            jobs.append(_pair_job())
        if "wording" in self._open:
            jobs += [_job(case, variant) for case in self._wording_cases(FIRST_TRIES)]
        if "coords" in self._open:
            jobs += [_job(case, variant) for case in self._pointing_cases()]
        for limit, *_ in self._plan.new_limits:
            jobs += [_job(self._easy(limit, index), variant) for index in range(self._tries(limit)[0])]
        return list({(job.case.id, job.wording.prompt): job for job in jobs}.values())

    async def run(self, model: Model, folder: RunFolder, label: str) -> None:
        """Settle what is open in the plan's settings, add a chart's new limits to them, and save them."""
        plan, settings = self._plan, self._plan.settings
        if not (self.is_needed or plan.new_limits):
            return
        limits = [forms[0] for forms in plan.new_limits]
        if self.is_needed:
            self._model, self._folder = model, folder
            self._stored = {line.call: line for line in plan.found.warm_up} if plan.found else {}
            self._loop = Loop(label, model, self._solve)
            with self._loop.reporting(None):
                await self._settle_settings()
                limits = await self._choose_forms()
        if settings.eyechart:
            settings.eyechart.limits += limits
        folder.save_settings(settings)
        plan.new_limits, self._open = (), set()
        plan.word_jobs()

    def _settings_for(self, tracks: Iterable[Track]) -> set[str]:
        """The settings that change how these tracks are asked."""
        needed = set()
        for track in tracks:
            if track.image_count > 1:
                needed.add("side_by_side")
            if track.kind == "ui_change" and self._plan.settings.protocol == "open":
                continue
            needed.add("wording")
            if is_placed(track):
                needed.add("coords")
        return needed

    async def _settle_settings(self) -> None:
        settings = self._plan.settings
        steps = {"side_by_side": self._loses_an_image, "wording": self._wording, "coords": self._coords}
        for name, settle in steps.items():
            if name in self._open:
                setattr(settings, name, await settle())
                settings.warmed_up = [*(settings.warmed_up or ()), name]
                self._model.side_by_side = settings.side_by_side

    # Do both images of a pair arrive?

    async def _loses_an_image(self) -> bool:
        job = _pair_job()
        (apart,) = await self._ask([job], may_fail=True)
        if _names_both(job, apart):
            return False
        # The control: if the model names both colours in one image, it was not too weak for the pair.
        self._model.side_by_side = True
        (joined,) = await self._ask([job], may_fail=not apart.failed)
        if not joined.failed and not apart.cut_off and (apart.failed or _names_both(job, joined)):
            if self._plan.settings.tools:
                raise InputError(
                    "--tools diff sends several images, and this server loses one of two. Leave it out."
                )
            _log.warning("Warm-up: the model does not get both of two images, so pairs go side by side.")
            return True
        warning = (
            "The warm-up could not show that both images of a pair arrive: the model does not name two plain "
            f"colours, even in one image. It said {one_line(apart.reply or apart.error or '', 120)!r}."
        )
        self._plan.settings.warnings.append(warning)
        _log.warning("Warning: %s", warning)
        return False

    # Does it answer in our form?

    async def _wording(self) -> str:
        """Whether a reply is right says how the model sees, so only whether it holds an answer counts.

        A model that gives easy answers without our `Answer:` has not understood the placeholder after it,
        and copies that once a case is hard. So where the prompts have placeholders, the form counts too.
        """
        standard = self._plan.settings.variant

        async def tally(variant: Variant, tries: int) -> tuple[int, int]:
            """The replies that hold an answer, and those that lack one or are out of form."""
            replies = await self._replies(self._wording_cases(tries), variant)
            answers = [text for text, outcome in replies if outcome.status == "answered"]
            in_form = [
                text
                for text in answers
                if variant.wording != "standard" or stands_declared(text, past_reasoning=True)
            ]
            return len(answers), len(replies) - len(in_form)

        if not (await tally(standard, FIRST_TRIES))[1]:
            return "standard"
        usual, faults = await tally(standard, WORDING_TRIES)
        if faults <= 1:
            return "standard"
        plain, _ = await tally(replace(standard, wording="plain"), WORDING_TRIES)
        if plain < max(usual, 1):
            return "standard"
        _log.warning(
            f"Warm-up: {faults} of {WORDING_TRIES} easy cases got no answer in the form that was asked for, "
            "so the plain wording is used."
        )
        return "plain"

    def _wording_cases(self, count: int) -> list[Case]:
        """The tracks take turns. Text comes first, since a copied placeholder shows there most."""
        limits = self._forms
        if self._plan.settings.eyechart is None:
            tracks = [each for each in self._tracks if each.axis and each.reproducible]
            tracks = tracks or [get_track(name) for name in _STAND_INS]
            limits = [Limit(track=each.name, series="".join(each.series[:1]), calls=1) for each in tracks]

        def order(limit: Limit) -> tuple[bool, ...]:
            track = form_of(limit)
            return limit.probes == 1, track.kind != "text", is_placed(track), track.image_count > 1

        # A simple form, or a track from another package, may have only one wording.
        worded = (each for each in sorted(limits, key=order) if _has_plain_wording(self._easy(each, 0)))
        turns = list(islice(worded, count))
        return [self._easy(turns[n % len(turns)], n // len(turns)) for n in range(count if turns else 0)]

    # On which grid does it point, at this image size?

    async def _coords(self) -> Coords:
        """Each grid is asked for in its own words, until the model points exactly on one."""
        cases, variant = self._pointing_cases(), self._plan.settings.variant
        untried, errors = list(COORDS), dict[Coords, float]()
        while untried:
            coords = untried.pop(0)
            first = _job(cases[0], replace(variant, coords=coords))
            (response,) = await self._ask([first])
            errors[coords] = _pointing_error(first, response)
            if errors[coords] < NEAR:
                second = _job(cases[1], replace(variant, coords=coords))
                (again,) = await self._ask([second])
                errors[coords] = fmean([errors[coords], _pointing_error(second, again)])
            if errors[coords] < EXACT:
                break
            # A model that ignores the request shows its own grid in the reply, so that is tried next.
            read_as = {each: _job(cases[0], replace(variant, coords=each)) for each in untried}
            untried.sort(key=lambda each: min(_pointing_error(read_as[each], response), NEAR))
        best = min(errors, key=lambda coords: errors[coords])
        if errors[best] >= NEAR or best == "pixel":
            return "pixel"
        _log.warning(f"Warm-up: the model points on the grid {best}, so that is asked for.")
        return best

    def _pointing_cases(self) -> list[Case]:
        """At the largest size to be sent, since a provider that shrinks an image shrinks its pixels."""
        sizes = [case.size for case in self._plan.chosen if is_placed(track_of(case))]
        placed = (form for form in self._forms if is_placed(form_of(form)))
        sizes += [image.size for form in placed for image in self._plan.images_for(form)[: form.calls]]
        size = max(sizes, key=lambda size: size[0] * size[1], default=CANVAS)
        by_click = all(track.kind == "point" for track in self._tracks if is_placed(track))
        return [pointing_case(size, index, by_click) for index in range(len(_TARGETS))]

    # Can it do this task at its easiest?

    async def _choose_forms(self) -> list[Limit]:
        chosen: dict[int, Limit] = {}

        async def choose(place: int, forms: Sequence[Limit]) -> None:
            for form in forms:
                if (failure := await self._failure_at(form)) is None:
                    chosen[place] = form
                    return
            chosen[place] = forms[-1].model_copy(update={"unable": True, "practice": failure})

        wanted = self._plan.new_limits
        await self._loop.together(choose(place, forms) for place, forms in enumerate(wanted))
        limits = [chosen[place] for place in range(len(wanted))]
        pairs = zip(limits, wanted, strict=True)
        fallen = [limit for limit, forms in pairs if limit != forms[0] and not limit.unable]
        for probes, form in ((0, "the simple form"), (1, "one probe at a time")):
            if names := dict.fromkeys(limit.track for limit in fallen if limit.probes == probes):
                _log.warning(
                    f"Warm-up: the model is not reliable on the easiest cases of {', '.join(names)}, "
                    f"so it gets {form} there."
                )
        return limits

    async def _failure_at(self, limit: Limit) -> Practice | None:
        """A reply that was cut off or filtered is no miss. The chart itself then reports that cause."""
        tries, (first, most, most_misses) = 0, self._tries(limit)
        variant, outcomes, misses = self._plan.settings.variant, list[Outcome](), list[tuple[str, Outcome]]()
        while tries < (most if misses else first) and len(misses) <= most_misses:
            # No more at once than could still change the outcome.
            more = min(most_misses + 1 - len(misses), most - tries) if tries else first
            cases = [self._easy(limit, index) for index in range(tries, tries + more)]
            replies = await self._replies(cases, variant)
            outcomes += [outcome for _, outcome in replies]
            misses += [(reply, outcome) for reply, outcome in replies if _is_miss(outcome, limit)]
            tries += more
        if len(misses) <= most_misses:
            return None
        reply, case = misses[0][0], misses[0][1].case
        return Practice(
            asked=len(outcomes),
            right=sum(map(_is_finished, outcomes)) - len(misses),
            expected=_job(case, variant).wording.write(case.truth),
            reply=strip_thinking(reply) or "",
        )

    def _tries(self, limit: Limit) -> tuple[int, int, int]:
        """The cases that are asked first, the most that are asked, and the most that may be missed."""
        if limit.probes > 1:
            return _TRIES_OF_SEVERAL_PROBES
        case = self._easy(limit, 0)
        chance = track_of(case).chance(case)
        first = next((n for n in range(FIRST_TRIES, MOST_TRIES) if chance**n < LUCKY_PASS), MOST_TRIES)
        return first, MOST_TRIES, MOST_MISSES

    def _easy(self, limit: Limit, index: int) -> Case:
        if limit.probes:
            return _easy_probes(limit.track, limit.series, index, limit.probes, self._plan.files_for(limit))
        # A user's track may be defined anew under the same name.
        return (easy_case if limit.track in BUILT_IN else _make_easy)(limit.track, limit.series, index)

    # Asking

    async def _replies(self, cases: Sequence[Case], variant: Variant) -> list[tuple[str, Outcome]]:
        """Of the calls that got one."""
        jobs = [_job(case, variant) for case in cases]
        answered = zip(jobs, await self._ask(jobs), strict=True)
        return [(line.reply or "", job.outcome(line)) for job, line in answered if not line.failed]

    async def _ask(self, jobs: Sequence[Job], *, may_fail: bool = False) -> list[Response]:
        """A failure settles nothing. A user's function may know only its own task, and keeps the default."""
        names = [self._call_name(job) for job in jobs]
        limit = self._plan.settings.max_tokens
        held = {name for name in names if name in self._stored and still_holds(self._stored[name], limit)}
        await self._loop.ask([job for job, name in zip(jobs, names, strict=True) if name not in held])
        responses = [
            self._stored.get(name, Response(case_id="", error="It was not asked.")) for name in names
        ]
        failed = responses and all(line.failed for line in responses)
        if failed and not may_fail and self._plan.model.serves_a_model:
            raise CallFailed(
                f"The warm-up got no reply, so nothing was measured. {responses[0].error} "
                "The same command tries again."
            )
        return responses

    async def _solve(self, job: Job) -> Response:
        name = self._call_name(job)

        async def store(response: Response) -> None:
            response.call = name
            await self._folder.warm_up.append(response)
            self._stored[name] = response

        question = await job.question(as_jpeg=self._model.spec.takes_jpeg)
        return await self._model.respond(job.key, question, store, self._stored.get(name))

    def _call_name(self, job: Job) -> str:
        """A hash of the question and of who is asked, since settings may change until a case has a reply."""
        settings = self._plan.settings
        shaping = {name for name, tags in settings_of(ModelSettings) if tags.shapes_reply}
        asked: list[Any] = [settings.model_dump(include={"adapter", "model", "endpoint", *shaping})]
        asked += [job.wording.prompt, [image.digest for image in job.case.images]]
        asked.append(self._model.side_by_side and len(job.case.images) == 2)
        asked += [str(job.sending)] if job.sending else []
        return text_sha256(to_json(asked))[:16]


def _make_easy(name: str, series: str, index: int, probes: int = 0, files: tuple[Path, ...] = ()) -> Case:
    limit = Limit(track=name, series=series, calls=1, probes=probes)
    axis = form_of(limit).axis
    assert axis is not None
    level = axis.bounds[1] if axis.greater_is_easier else axis.bounds[0]
    return make_chart_case(draw_of(limit, SEED, index, [level] * (probes or 1), files))


# A user's images may be large, so few of those are kept.
easy_case, _easy_probes = lru_cache(512)(_make_easy), lru_cache(5)(_make_easy)


@lru_cache(maxsize=4)
def pointing_case(size: Size, index: int, by_click: bool) -> Case:
    (x, y), half = _TARGETS[index], max(round(min(size) * 0.05), 1)
    x, y = round(x * size[0]), round(y * size[1])
    box = [x - half, y - half, x + half, y + half]
    image = Image.new("RGB", size, "white")
    image.paste((220, 0, 0), (box[0], box[1], box[2], box[3]))
    track, truth = (OWN_POINT, box) if by_click else (OWN_BOXES, [box])
    prompt = track.prompt(POINTING_QUESTION, size)
    return Case(f"pointing-{index}", track.name, prompt, (Picture.from_image(image),), size, truth, "all")


def _job(case: Case, variant: Variant) -> Job:
    return Job(Key(case.id), case, wordings_of(case, variant)[0], variant.sending)


def _pair_job() -> Job:
    images = tuple(Picture.from_image(Image.new("RGB", _PAIR_SIZE, rgb)) for rgb in _PAIR_COLOURS.values())
    case = Case("pair", "", PAIR_PROMPT, images, _PAIR_SIZE, list(_PAIR_COLOURS), "all")
    return Job(Key(case.id), case, Wording(PAIR_PROMPT, strip_thinking, " and ".join))


def _names_both(job: Job, response: Response) -> bool:
    said = "" if response.failed else job.wording.read(response.reply or "") or ""
    return all(colour in said.lower() for colour in job.case.truth)


def _has_plain_wording(case: Case) -> bool:
    return _job(case, Variant()).wording.prompt != _job(case, Variant(wording="plain")).wording.prompt


def _is_finished(outcome: Outcome) -> bool:
    return outcome.status != "truncated" and not outcome.filtered


def _is_miss(outcome: Outcome, limit: Limit) -> bool:
    """As the chart counts its trials: a case may hold several. Of several probes, one may be missed."""
    if not _is_finished(outcome):
        return False
    successes = [trial.success for trial in track_of(outcome.case).trials(outcome)]
    return (
        successes.count(False) > 1 if limit.probes > 1 else fmean(successes or [outcome.grade.score]) <= 0.5
    )


def _pointing_error(job: Job, response: Response) -> float:
    """From the middle of the target to the nearest place that the reply gives."""
    track = track_of(job.case)
    answer = None if response.failed else job.outcome(response).answer
    if answer is None:
        return inf
    (target,) = map(_middle, track.boxes(job.case.truth))
    return min((dist(target, _middle(box)) for box in track.boxes(answer)), default=inf) / max(job.case.size)


def _middle(box: Sequence[float]) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
