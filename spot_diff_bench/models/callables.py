"""Any Python function as an adapter."""

import asyncio
import inspect
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import fields
from functools import partial
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from traceback import extract_tb
from typing import TypeVar

from spot_diff_bench.core.case import Question, Reply, Usage
from spot_diff_bench.core.errors import BenchError, InputError
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.models.base import Adapter, Answerer, CallFailed, StopRun, TryAgain, reported_usage
from spot_diff_bench.models.content import ended_badly, ending_of

_Result = TypeVar("_Result")


class CallableAdapter(Adapter):
    def __init__(self, function: Answerer, concurrency: int | None = None) -> None:
        self._function = function
        self._is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        # A plain function may not be safe to call from two threads.
        self.concurrency = concurrency or (Adapter.concurrency if self._is_async else 1)

    async def ask(self, question: Question, max_tokens: int | None) -> Reply:
        try:
            function = self._function
            result = function(question) if self._is_async else await in_thread(lambda: function(question))
            return _as_reply(await result if inspect.isawaitable(result) else result)
        except BenchError:
            raise
        except (ConnectionError, TimeoutError) as error:
            raise TryAgain(describe(error)) from error
        except Exception as error:
            if _http_status(error) in (401, 402, 403):
                raise StopRun(f"{describe(error)}. Check the key and the account that it uses.") from error
            raise CallFailed(describe(error) + _place_of(error, self._function)) from error


async def in_thread(work: Callable[[], _Result]) -> _Result:
    """Run in a daemon thread. A pool's threads would make Ctrl-C wait for a call that hangs."""
    future: Future[_Result] = Future()

    def target() -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(work())
        except StopIteration:
            # asyncio cannot pass this exception on, and would wait for ever.
            future.set_exception(RuntimeError("the function raised StopIteration"))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=target, daemon=True).start()
    return await asyncio.wrap_future(future)


def import_callable(path: str) -> Answerer:
    """`package.module:name`, looked for in the current folder too. A class is made with no arguments."""
    module, _, name = path.partition(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        found = attrgetter(name)(import_module(module))
        function: Answerer = found() if isinstance(found, type) else found
    except Exception as error:
        raise InputError(
            f"Cannot load the adapter '{path}': {describe(error)}. Give package.module:name, "
            "of a module that is installed or in the current folder."
        ) from error
    if not callable(function):
        raise InputError(f"The adapter '{path}' must be a function that takes a Question and returns text.")
    return function


def describe(error: BaseException) -> str:
    return one_line(f"{type(error).__name__}: {error}".removesuffix(": "))


def without_partials(function: Answerer) -> Answerer:
    while isinstance(function, partial):
        function = function.func
    return function


def _http_status(error: Exception) -> object:
    """Where the providers' SDKs, httpx and requests keep it, and where urllib and Google's SDK do."""
    return getattr(getattr(error, "response", error), "status_code", None) or getattr(error, "code", None)


def _place_of(error: BaseException, function: Answerer) -> str:
    """The last line that ran in the adapter's own file, by the file's name alone."""
    function = without_partials(function)
    called = function if inspect.isroutine(function) else type(function).__call__
    code = getattr(inspect.unwrap(called), "__code__", None)
    own = [frame for frame in extract_tb(error.__traceback__) if code and frame.filename == code.co_filename]
    return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""


def _as_reply(result: object) -> Reply:
    if isinstance(result, str):
        return Reply(result)
    if not isinstance(result, Reply) or not isinstance(result.text, str):
        found = result.text if isinstance(result, Reply) else result
        raise CallFailed(f"The adapter must return a str or a Reply with text, not {type(found).__name__}.")
    usage = reported_usage(
        **{figure.name: getattr(result.usage, figure.name, None) for figure in fields(Usage)}
    )
    if ended_badly(result.text, finish := ending_of(result.finish_reason)):
        failure = CallFailed(one_line(f"The reply ended with '{result.finish_reason}': {result.text}"))
        failure.usage = usage
        raise failure
    reasoning = None if result.reasoning is None else str(result.reasoning)
    return Reply(result.text, finish, usage, reasoning)
