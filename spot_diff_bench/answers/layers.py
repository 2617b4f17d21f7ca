"""The two layers: a declared value if there is one, and else what the prose says."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from spot_diff_bench.answers.declared.finding import Declared, last_declared
from spot_diff_bench.answers.prose import cues

_FROM_PROSE: ContextVar[list[Any] | None] = ContextVar("from_prose", default=None)


@dataclass(frozen=True)
class Layers:
    """How one kind of answer is read."""

    value: Callable[[str], Any]
    """A text that is a value and nothing else -> that value. None for any other text."""
    prose: Callable[[str, Declared | None], Any]
    """A reply, and its declaration if it has one -> the one clear answer, or None."""
    fields: Sequence[str] = ()
    """The JSON keys that declare it, besides "answer"."""
    is_bare: Callable[[str], bool] = lambda reply: True
    """Whether a whole reply may be taken for a value."""

    def read(self, reply: str) -> Any:
        reply, declared = last_declared(reply, self.fields)
        if declared and declared.contested:
            return None
        if declared:
            value, afterword = self.value(declared.value), reply[declared.end :]
        else:
            value, afterword = self.value(reply.strip()) if self.is_bare(reply) else None, ""
        if value is not None and not self._goes_on(afterword):
            return value
        answer = self.prose(reply, declared)
        if answer is not None and answer != value and (noted := _FROM_PROSE.get()) is not None:
            noted.append(answer)
        return answer

    def _goes_on(self, afterword: str) -> bool:
        """Whether a correction or a second value may follow the declared one."""
        next_line = afterword.strip().partition("\n")[0]
        return bool(next_line) and (cues.may_revise(afterword) or self.value(next_line) is not None)


@contextmanager
def answers_from_prose() -> Iterator[list[Any]]:
    """Collects the answers that are read from prose meanwhile.

    A track's `Wording.read` returns only the answer, and may come from another package.
    """
    noted: list[Any] = []
    token = _FROM_PROSE.set(noted)
    try:
        yield noted
    finally:
        _FROM_PROSE.reset(token)
