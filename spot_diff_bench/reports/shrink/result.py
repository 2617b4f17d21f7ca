"""The figures of a search, and the sentences that state them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from statistics import fmean

from pydantic import BaseModel

from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.core.messages import counted
from spot_diff_bench.core.sending import Sending
from spot_diff_bench.runs.shrinking import Shrinking
from spot_diff_bench.runs.size_search import CALLS_A_CASE, CURVE_CASES, ORIGINAL, Call
from spot_diff_bench.scoring.intervals import Sample, estimate
from spot_diff_bench.scoring.loss import least_images
from spot_diff_bench.scoring.model import ReprArgs, Result
from spot_diff_bench.stored.run import StoredRun

_WEIGHED_CASES = 8
"""The bytes of a setting are the mean over so many."""
_NO_SAVING = 0.98
_MOSTLY_ONE_ANSWER = 0.8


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
        yield f"It costs {a_million(after.cost)} for a million {unit}, in place of {a_million(before.cost)}."
    yield from _savings(source, before, after)
    flags = {"--max-side": sending.max_side, "--jpeg-quality": sending.jpeg_quality}
    given = " ".join(f"{name} {value}" for name, value in flags.items() if value)
    yield f"To send that in a run, add {given}."


def _in_words(sending: Sending) -> str:
    size = f"{sending.max_side:,} px on their longer side" if sending.max_side else "their full size"
    return f"images at {size}" + (
        f", as JPEG of quality {sending.jpeg_quality}" if sending.jpeg_quality else ""
    )


def _savings(source: Shrinking, before: Measured, after: Measured) -> Iterator[str]:
    if not after.max_side:
        yield "No smaller size was shown to be safe, so it saves no tokens."
    elif not before.input_tokens or after.input_tokens is None:
        yield "The adapter reports no tokens, so what the smaller size saves in money is not known."
    elif after.input_tokens < _NO_SAVING * before.input_tokens:
        yield f"A call takes {after.input_tokens:,.0f} input tokens, in place of {before.input_tokens:,.0f}."
    else:
        yield (
            f"A smaller image saves no tokens with this model: it was billed {after.input_tokens:,.0f} a "
            f"call, and the originals {before.input_tokens:,.0f}."
        )

    def kilobytes(sending: Sending) -> str:
        files = (sending.files(case.images, as_jpeg=True) for case in source.cases[:_WEIGHED_CASES])
        return f"{fmean(sum(map(len, each)) for each in files) / 1000:,.0f} kB"

    weights = f"about {kilobytes(after.sending)} a call, where the originals take {kilobytes(ORIGINAL)}"
    if after.jpeg_quality:
        yield f"The JPEG quality saves bytes and no tokens. The files take {weights}."
    else:
        why = f"within {CALLS_A_CASE} calls a case" if source.search.ran_out else "at this size"
        yield f"No JPEG quality was shown to be safe {why}, so send PNG: {weights}."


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
