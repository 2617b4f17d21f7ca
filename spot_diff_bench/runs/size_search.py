"""The search of `shrink`: the smallest size, and then the lowest JPEG quality, that lose few answers.

It climbs from small sizes, because a setting that fails shows it after a few calls, most of all when the
cases that were lost before are asked first. Only a setting that passes is asked about every case. With so
many tried, one may pass by luck, so a second must bear it out: a JPEG of that size, or else the next size up.
"""

from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple, TypeAlias, TypeVar

from spot_diff_bench.core.sending import Sending
from spot_diff_bench.scoring.loss import Loss, least_images, loss_of

CALLS_A_CASE = 5
QUALITIES = (30, 50, 70, 90)
ORIGINAL = Sending()
SMALLEST_SIDE, SIZE_RATIO = 100, 1.2
_GLANCE, _HOPELESS = 6, 4
"""A size that loses four of six cases is not tested further, and nor is any below it."""
_CAUTION = 1.2
"""In standard errors."""
CURVE_CASES = 20
"""A few sizes that failed are asked about so many cases, for the picture."""


class Call(NamedTuple):
    case: int
    sending: Sending
    repeat: int = 0


_Result = TypeVar("_Result")
_Steps: TypeAlias = Generator[list[Call], None, _Result]
"""It yields the calls whose scores it needs next."""


@dataclass(frozen=True)
class Choice:
    sending: Sending
    loss: Loss
    """Its bound is the larger of its own and that of the setting that bore it out."""
    witness: Sending | None = None
    """The setting that bore it out."""


def sizes_below(longest: int) -> list[int]:
    """The sides that are tried, smallest first, each rounded to two digits."""
    sides = (int(float(f"{SMALLEST_SIDE * SIZE_RATIO**step:.2g}")) for step in range(40))
    return [side for side in sides if side < 0.95 * longest]


class Search:
    """Its course follows from the scores alone, so it is replayed from the stored replies."""

    def __init__(
        self,
        images: Sequence[Hashable],
        longest: int,
        max_loss: float,
        score: Callable[[Call], float | None],
        *,
        labelled: bool,
    ) -> None:
        """`images` has each case's image, and the cases come in a random order.

        Without labels, a score is the agreement with the first reply on the original. It is None for an
        original whose reply is of no use as a reference.
        """
        self._all_images, self._sizes, self._max_loss = images, sizes_below(longest), max_loss
        self._score, self._labelled = score, labelled
        self.most_calls = CALLS_A_CASE * len(images)
        self.calls: set[Call] = set()
        self.baseline: dict[int, float] = {}
        """The score on the original, of each case that counts."""
        self.drops: dict[Sending, dict[int, float]] = {}
        """For each setting, how far the score fell on each case that was asked."""
        self.passed: dict[Sending, bool] = {}
        """The outcome of each test, which a setting passes only on every case."""
        self.choice: Choice | None = None
        self.ran_out = False
        """The calls were used up before the search had ended."""
        self._changed_in: dict[int, int] = {}
        """The cases whose score has changed in a test, each with how recent that was."""

    @property
    def images(self) -> int:
        return len({self._all_images[case] for case in self.baseline})

    def loss_at(self, sending: Sending) -> Loss:
        """A case that was not asked counts as kept."""
        return loss_of(self.drops[sending], {case: self._all_images[case] for case in self.baseline})

    def rounds(self) -> _Steps[None]:
        yield from self._ask_originals()
        if self.images < least_images(self._max_loss):
            return
        first = yield from self._first_hopeful()
        self.choice = yield from self._climb([Sending(side) for side in self._sizes[first:]])
        if self.choice is None:
            self.choice = yield from self._climb([Sending(None, quality) for quality in QUALITIES])
        yield from self._sample_the_curve()

    def _ask(self, cases: Sequence[int], sending: Sending, repeat: int = 0) -> _Steps[dict[int, float]]:
        calls = [Call(case, sending, repeat) for case in cases]
        self.calls.update(calls)
        yield calls
        return {call.case: score for call in calls if (score := self._score(call)) is not None}

    def _ask_originals(self) -> _Steps[None]:
        self.baseline = yield from self._ask(range(len(self._all_images)), ORIGINAL)
        cases = list(self.baseline)
        if self._labelled:
            return
        # A model that repeats itself on half of the cases is taken to do so on all, which can only add loss.
        for half in (cases[: len(cases) // 2], cases[len(cases) // 2 :]):
            self.baseline |= yield from self._ask(half, ORIGINAL, repeat=1)
            if all(score == 1 for score in self.baseline.values()):
                return

    def _compare(self, cases: Sequence[int], sending: Sending) -> _Steps[None]:
        scores = yield from self._ask(cases, sending)
        drops = {case: self.baseline[case] - scores.get(case, 0) for case in cases}
        self.drops.setdefault(sending, {}).update(drops)

    def _first_hopeful(self) -> _Steps[int]:
        """The place of the smallest size that is worth a test, found by bisection on a few cases."""
        cases = [case for case, score in self.baseline.items() if score > 0.5][:_GLANCE]
        low, high = 0, len(self._sizes)
        while low < high and self._spare(len(self.baseline) * 2) > _GLANCE:
            middle = (low + high) // 2
            yield from self._compare(cases, sending := Sending(self._sizes[middle]))
            hopeless = sum(drop > 0.5 for drop in self.drops[sending].values()) >= _HOPELESS
            low, high = (middle + 1, high) if hopeless else (low, middle)
        return low

    def _climb(self, ladder: Sequence[Sending]) -> _Steps[Choice | None]:
        """The first setting that passes and is borne out, or one that passed when no test was left."""
        waiting, place, cases = None, 0, len(self.baseline)
        while place < len(ladder) and not self.ran_out:
            sending = ladder[place]
            loss = yield from self._test(sending)
            if loss and waiting:
                return _borne_out(waiting, loss.bound, sending)
            if not self.ran_out:
                waiting = Choice(sending, loss) if loss else None
            if loss and sending.max_side:
                # A low quality may fail late, and must leave the calls for one that passes.
                for quality in QUALITIES if self._spare(cases) > cases / 4 else QUALITIES[-2:]:
                    if jpeg := (yield from self._test(Sending(sending.max_side, quality))):
                        chosen = Choice(Sending(sending.max_side, quality), jpeg)
                        return _borne_out(chosen, loss.bound, sending)
            # With calls for only one more failure, a larger step is the surer one.
            hurried = not waiting and self._spare(cases) < 0.75 * cases and place + 2 < len(ladder)
            place += 2 if hurried else 1
        # It may have been lucky, so no more is claimed than it had to show.
        return waiting and _borne_out(waiting, self._max_loss)

    def _spare(self, needed: int) -> int:
        return self.most_calls - len(self.calls) - needed

    def _test(self, sending: Sending) -> _Steps[Loss | None]:
        """None as soon as it is on course to fail."""
        drops = self.drops.setdefault(sending, {})
        waiting = [case for case in self.baseline if case not in drops]
        if self._spare(len(waiting)) < 0:
            self.ran_out = True
            return None
        waiting.sort(key=lambda case: -self._changed_in.get(case, 0))
        while (loss := self.loss_at(sending)).bound + self._to_come(drops) <= self._max_loss:
            if not waiting:
                break
            count = min(max(len(drops), 4), max(len(self.baseline) // 16, 8))
            yield from self._compare(waiting[:count], sending)
            del waiting[:count]
        self._changed_in |= {case: len(self.calls) for case, drop in drops.items() if drop}
        self.passed[sending] = not waiting and loss.bound <= self._max_loss
        return loss if self.passed[sending] else None

    def _to_come(self, drops: Mapping[int, float]) -> float:
        """A low guess at the share that the remaining cases will lose, from others that had not changed."""
        fresh = [drop for case, drop in drops.items() if case not in self._changed_in]
        surely = sum(fresh) - _CAUTION * sqrt(sum(map(abs, fresh)))
        return max(surely, 0) / max(len(fresh), 1) * (1 - len(drops) / len(self.baseline))

    def _sample_the_curve(self) -> _Steps[None]:
        """The tests asked the hardest cases first, so their shares are no sample of the rest."""
        chosen = self.choice and self.choice.sending.max_side
        failed = [side for side in self._sizes if not chosen or side < chosen]
        for side in failed[::-2][:3]:
            if self._spare(CURVE_CASES) >= 0:
                yield from self._compare(list(self.baseline)[:CURVE_CASES], Sending(side))


def _borne_out(choice: Choice, bound: float, witness: Sending | None = None) -> Choice:
    return Choice(choice.sending, replace(choice.loss, bound=max(choice.loss.bound, bound)), witness)
