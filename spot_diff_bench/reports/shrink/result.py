"""The figures of a search, and the sentences that state them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from statistics import fmean
from typing import Literal, TypeAlias

from pydantic import BaseModel

from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.core.messages import counted
from spot_diff_bench.core.sending import Sending
from spot_diff_bench.runs.shrinking import Shrinking
from spot_diff_bench.runs.size_search import CALLS_A_CASE, CURVE_CASES, ORIGINAL, Call, Search
from spot_diff_bench.scoring.intervals import Sample, estimate
from spot_diff_bench.scoring.loss import least_images
from spot_diff_bench.scoring.model import ReprArgs, Result
from spot_diff_bench.stored.run import StoredRun

_WEIGHED_CASES = 8
"""The bytes of a setting are the mean over so many."""
_NO_SAVING = 0.98
_MOSTLY_ONE_ANSWER = 0.8

Verdict: TypeAlias = Literal["chosen", "bears out", "not borne out", "failed", "failing", "untested"]
_VERDICTS: dict[Verdict, str] = {
    "chosen": "passed, and is the one to send",
    "bears out": "passed, which bears out the one to send",
    "not borne out": "rejected: it passed, but the next setting up did not",
    "failed": "rejected: too many lost to show a loss of at most {}",
    "failing": "rejected: on course to lose too many",
    "untested": "not tested on every case",
}


class Measured(BaseModel):
    """One way of sending, on all the cases or on a random few. Each figure is a mean over those."""

    max_side: int | None
    jpeg_quality: int | None
    cases: int
    score: float
    """The share that is right, or without labels the share that agrees with the first reply."""
    ci95: tuple[float, float]
    input_tokens: float | None
    cost: float | None
    """In dollars, as billed."""

    @property
    def sending(self) -> Sending:
        return Sending(self.max_side, self.jpeg_quality)


class Tried(BaseModel):
    """One way of sending, on every case that it was asked. Those that others had lost were asked first."""

    max_side: int | None
    jpeg_quality: int | None
    asked: int
    lost: int
    gained: int
    verdict: Verdict

    @property
    def sending(self) -> Sending:
        return Sending(self.max_side, self.jpeg_quality)

    @property
    def is_rejected(self) -> bool:
        return self.verdict in ("not borne out", "failed", "failing")

    def verdict_in_words(self, max_loss: float) -> str:
        return _VERDICTS[self.verdict].format(_share(max_loss))


class Shrunk(Result, BaseModel):
    """shrink.json."""

    format: int = FORMAT
    model: str
    date: str
    complete: bool
    labelled: bool
    max_loss: float
    cases: int
    calls: int
    max_side: int | None = None
    jpeg_quality: int | None = None
    """What to send. Each is None where the originals should stay as they are."""
    lost: int = 0
    gained: int = 0
    loss_bound: float = 0
    """The share of the answers that it loses at most, with 95% confidence."""
    measured: list[Measured] = []
    """The originals come first."""
    tried: list[Tried] = []
    """The largest come first."""
    summary: list[str] = []

    @property
    def sending(self) -> Sending:
        return Sending(self.max_side, self.jpeg_quality)

    def __str__(self) -> str:
        return "\n".join(self.summary)

    def __repr_args__(self) -> ReprArgs:
        return [(name, getattr(self, name)) for name in ("model", "complete", "max_side", "jpeg_quality")]


def summarise(source: Shrinking, run: StoredRun) -> Shrunk:
    search, settings = source.search, run.settings
    result = Shrunk(
        model=settings.model,
        date=settings.updated[:10],
        complete=not source.waiting,
        labelled=source.labelled,
        max_loss=source.max_loss,
        cases=len(search.baseline) or len(source.cases),
        calls=sum(not line.failed for line in run.responses.values()),
    )
    if source.waiting:
        stop = settings.stopped_at_cap
        why = stop.describe() if stop else "Some calls failed, and the same command asks them again."
        return result.model_copy(
            update={"summary": ["The search has not ended, so it has no advice yet.", why]}
        )
    if choice := search.choice:
        result.max_side, result.jpeg_quality = choice.sending.max_side, choice.sending.jpeg_quality
        result.lost, result.gained, result.loss_bound = (
            choice.loss.lost,
            choice.loss.gained,
            choice.loss.bound,
        )
    result.measured = list(_measured(source))
    result.tried = list(_tried(source))
    result.summary = [*_advice(result, source), *_reference(result, source)]
    return result


def _measured(source: Shrinking) -> Iterator[Measured]:
    search, every = source.search, list(source.search.baseline)
    for sending, drops in {ORIGINAL: dict.fromkeys(every, 0.0), **search.drops}.items() if every else ():
        cases = every if len(drops) == len(every) else every[:CURVE_CASES]
        if drops.keys() >= set(cases):
            usages = [source.response(Call(case, sending)).usage for case in cases]
            scores = [search.baseline[case] - drops[case] for case in cases]
            share = estimate([Sample.of(scores, [source.cases[case].images[0].digest for case in cases])])
            yield Measured(
                max_side=sending.max_side,
                jpeg_quality=sending.jpeg_quality,
                cases=len(cases),
                score=share.mean,
                ci95=(share.low, share.high),
                input_tokens=_mean([usage.input_tokens for usage in usages]),
                cost=_mean([usage.cost for usage in usages]),
            )


def _tried(source: Shrinking) -> Iterator[Tried]:
    search = source.search
    asked = [sending for sending, drops in search.drops.items() if drops]
    for sending in sorted(asked, key=lambda s: (s.max_side or source.longest, s.jpeg_quality or 100))[::-1]:
        loss = search.loss_at(sending)
        yield Tried(
            max_side=sending.max_side,
            jpeg_quality=sending.jpeg_quality,
            asked=len(search.drops[sending]),
            lost=loss.lost,
            gained=loss.gained,
            verdict=_verdict(search, sending, too_many=loss.bound > source.max_loss),
        )


def _verdict(search: Search, sending: Sending, *, too_many: bool) -> Verdict:
    if search.choice and search.choice.sending == sending:
        return "chosen"
    if search.passed.get(sending):
        return "bears out" if search.choice and search.choice.witness == sending else "not borne out"
    if too_many:
        return "failed"
    return "failing" if sending in search.passed else "untested"


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None


def _advice(result: Shrunk, source: Shrinking) -> Iterator[str]:
    search, sending = source.search, result.sending
    if search.images < (needed := least_images(result.max_loss)):
        yield (
            f"Send the originals: only {counted(search.images, 'image')} got an answer to compare with, and "
            f"showing a loss of at most {_share(result.max_loss)} takes {needed:,}. Read responses.jsonl."
        )
        return
    if not sending:
        most = _share(result.max_loss)
        yield f"Send the originals: nothing smaller was shown to lose at most {most} of the answers."
        yield from _largest_size(result)
        yield "More cases, or a higher --max-loss, may show a smaller size to be safe."
        return
    before, after = result.measured[0], next(each for each in result.measured if each.sending == sending)
    gained = f" and gained {result.gained:,}" if result.gained else ""
    yield (
        f"Send {_in_words(sending)}. That lost {result.lost:,} of {result.cases:,} answers{gained}, so with "
        f"95% confidence it loses at most {_share(result.loss_bound)} of all answers."
    )
    if before.cost and after.cost is not None:
        unit = "images" if all(len(case.images) == 1 for case in source.cases) else "calls"
        now, was = a_million(after.cost), a_million(before.cost)
        if now == was:
            yield f"The cost is unchanged, at {now} for a million {unit}."
        else:
            yield f"It costs {now} for a million {unit}, in place of {was}."
    yield from _tokens_saved(result, before, after)
    yield _bytes_saved(source, sending)
    flags = {"--max-side": sending.max_side, "--jpeg-quality": sending.jpeg_quality}
    given = " ".join(f"{name} {value}" for name, value in flags.items() if value)
    yield f"To send that in a run, add {given}."


def _in_words(sending: Sending) -> str:
    size = f"{sending.max_side:,} px on their longer side" if sending.max_side else "their full size"
    return f"images at {size}" + (
        f", as JPEG of quality {sending.jpeg_quality}" if sending.jpeg_quality else ""
    )


def _largest_size(result: Shrunk) -> Iterator[str]:
    if size := next((each for each in result.tried if not each.jpeg_quality), None):
        yield (
            f"The largest size tried, {size.sending}, lost {size.lost:,} of the "
            f"{counted(size.asked, 'case')} that it was asked. The report lists every size."
        )


def _tokens_saved(result: Shrunk, before: Measured, after: Measured) -> Iterator[str]:
    if not after.max_side:
        yield "No smaller size was shown to be safe, so it saves no tokens."
        yield from _largest_size(result)
    elif not before.input_tokens or after.input_tokens is None:
        yield "The adapter reports no tokens, so what the smaller size saves in money is not known."
    elif after.input_tokens < _NO_SAVING * before.input_tokens:
        yield f"A call takes {after.input_tokens:,.0f} input tokens, in place of {before.input_tokens:,.0f}."
    else:
        yield (
            f"A smaller image saves no tokens with this model: it was billed {after.input_tokens:,.0f} a "
            f"call, and the originals {before.input_tokens:,.0f}."
        )


def _bytes_saved(source: Shrinking, chosen: Sending) -> str:
    def kilobytes(sending: Sending) -> int:
        files = (sending.files(case.images, as_jpeg=True) for case in source.cases[:_WEIGHED_CASES])
        return max(round(fmean(sum(map(len, each)) for each in files) / 1000), 1)

    now, was = kilobytes(chosen), kilobytes(ORIGINAL)
    weights = f"The files take about {now:,} kB a call, where the originals take {was:,} kB."
    if now == was:
        weights = f"The files' size is unchanged, at about {now:,} kB a call."
    if not chosen.jpeg_quality:
        why = f"within {CALLS_A_CASE} calls a case" if source.search.ran_out else "at this size"
        return f"No JPEG quality was shown to be safe {why}, so send PNG. {weights}"
    if now < kilobytes(Sending(chosen.max_side)):
        return f"The JPEG quality saves bytes and no tokens. {weights}"
    return f"The JPEG quality saves neither bytes nor tokens, so you can do without it. {weights}"


def _reference(result: Shrunk, source: Shrinking) -> Iterator[str]:
    search = source.search
    if left_out := len(source.cases) - len(search.baseline):
        yield f"{counted(left_out, 'case')} had no answer to compare with on the original, and did not count."
    if not search.baseline:
        return
    if result.labelled:
        yield f"On the originals the model scored {result.measured[0].score:.0%}, and losses count from that."
        return
    again = [call.case for call in search.calls if call.repeat]
    changed = sum(search.baseline[case] < 1 for case in again)
    yield (
        "With no labels, an answer counts as lost if it differs from the model's own on the original, which "
        f"may be wrong too. Asked about {len(again):,} originals a second time, the model changed "
        f"{counted(changed, 'answer')}. Such chance changes are allowed for."
    )
    answers = Counter(source.answer(Call(case, ORIGINAL)) for case in search.baseline)
    if (share := max(answers.values()) / answers.total()) >= _MOSTLY_ONE_ANSWER:
        yield (
            f"Warning: it gave one answer for {share:.0%} of the originals, so it may agree with itself "
            "without seeing them. Ask something whose answer differs from image to image."
        )


def _share(share: float) -> str:
    """Rounded up, since it is a bound."""
    return f"{max(ceil(round(share * 1000, 6)), 0) / 10:g}%"


def a_million(cost: float) -> str:
    total = float(f"{cost * 1e6:.3g}")
    return f"${total:,.0f}" if total >= 10 else f"${total:.2f}"
