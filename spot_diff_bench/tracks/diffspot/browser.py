"""One Chromium for each process, which reaches no network and cannot hang its caller.

A page's requests are answered from its folder and nowhere else.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import json
import mimetypes
import os
import threading
from collections.abc import Callable, Coroutine, Iterator
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, unquote

from spot_diff_bench.core.errors import BenchError, require_extra
from spot_diff_bench.diff import load_image
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS, SETTING, find_chromium

if TYPE_CHECKING:
    from PIL import Image
    from playwright.async_api import BrowserContext, CDPSession, Page


VIEWPORT = (1280, 768)
PAGE_SECONDS = 15.0
"""How long a user's page may take over any one step."""

_OWN_SECONDS = 120.0
_PAGES_PER_TAB = 150
_FLAGS = (
    *LAUNCH_FLAGS,
    # Interception misses sockets, workers and pop-ups. With this, no name or address resolves for them.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    # Repainting part of a tile can round differently from painting all of it.
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--force-color-profile=srgb",
    "--blink-settings=imageAnimationPolicy=2,primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4",
)
_NO_PEERS = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"
_Result = TypeVar("_Result")
_in_use = threading.RLock()

MAX_FILE_BYTES = 32 << 20
# A reserved name. Its requests are answered from a folder.
ORIGIN = "https://pages.invalid/"


class PageFailed(BenchError):
    """A page cannot be used. The message completes "The page ..."."""


class Tab:
    """A page in a context of its own, with the functions of in_page.js to call."""

    def __init__(self, browser: Browser, folder: Path, seconds: float) -> None:
        self._browser = browser
        self._folder = folder.resolve()
        self._seconds = seconds
        self._loaded_frames: list[str] = []
        self._context, self._page, self._session = browser.wait(self._open(), _OWN_SECONDS)
        self.pages_shown = 0

    def visit(self, file: Path) -> None:
        address = ORIGIN + quote(os.fsencode(file.resolve().relative_to(self._folder).as_posix()))
        self._wait(self._page.goto(address, timeout=0))
        self._settle()

    def show(self, html: str) -> None:
        """Replace the document in place, which keeps its decoded fonts."""
        if not self.pages_shown:
            self._wait(self._page.goto(ORIGIN, timeout=0))
        self.pages_shown += 1
        self._evaluate(f"document.open(); document.write({json.dumps(html)}); document.close();")
        self._settle()

    def call(self, function: str, *arguments: Any) -> Any:
        """Run a function of in_page.js. One JSON string crosses Playwright far faster than its objects."""
        call = f"window.spotDiffInPage.{function}(...{json.dumps(arguments)})"
        return json.loads(self._evaluate(f"(async () => JSON.stringify(await {call} ?? null))()"))

    def screenshot(self) -> Image.Image:
        shot = self._wait(self._session.send("Page.captureScreenshot", {"optimizeForSpeed": True}))
        return load_image(base64.b64decode(shot["data"]))

    def close(self) -> None:
        with contextlib.suppress(PageFailed):
            self._browser.wait(self._context.close(), _OWN_SECONDS)

    def _settle(self) -> None:
        self._evaluate(_in_page_source())
        self.call("settle")

    def _evaluate(self, expression: str) -> Any:
        request = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        reply = self._wait(self._session.send("Runtime.evaluate", request))
        if failure := reply.get("exceptionDetails"):
            reason = failure.get("exception", {}).get("description", failure["text"])
            raise PageFailed(f"cannot be measured: {reason.splitlines()[0]}")
        return reply["result"].get("value")

    def _wait(self, step: Coroutine[Any, Any, _Result]) -> _Result:
        try:
            return self._browser.wait(step, self._seconds)
        finally:
            # The first is the main frame. When it loads again, that is the cause of any other failure.
            if self._loaded_frames and self._loaded_frames[0] in self._loaded_frames[1:]:
                raise PageFailed("redirects or reloads")

    async def _open(self) -> tuple[BrowserContext, Page, CDPSession]:
        context = await self._browser.chromium.new_context(
            viewport={"width": VIEWPORT[0], "height": VIEWPORT[1]},
            locale="en-US",
            timezone_id="UTC",
            reduced_motion="reduce",
            service_workers="block",
            accept_downloads=False,
        )
        await context.add_init_script(_NO_PEERS)
        page = await context.new_page()
        session = await context.new_cdp_session(page)
        # Playwright's own routing turns the cache off, so every page would decode its fonts again.
        session.on("Fetch.requestPaused", self._answer)
        await session.send("Fetch.enable")
        return context, page, session

    async def _answer(self, event: dict[str, Any]) -> None:
        request = {"requestId": event["requestId"]}
        if event["resourceType"] == "Document":
            self._loaded_frames.append(event["frameId"])
        found = _serve(self._folder, event["request"]["url"])
        # The tab may have closed meanwhile.
        with contextlib.suppress(self._browser.error):
            if found is None:
                await self._session.send("Fetch.failRequest", {**request, "errorReason": "BlockedByClient"})
                return
            body, kind = found
            headers = {"Content-Type": kind, "Cache-Control": "max-age=86400"}
            response = {
                "responseCode": 200,
                "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
                "body": base64.b64encode(body).decode(),
            }
            await self._session.send("Fetch.fulfillRequest", {**request, **response})


class Browser:
    """Playwright runs on a thread of ours. So each step has a deadline, and the caller's loop stays free."""

    def __init__(self) -> None:
        api = require_extra("playwright.async_api", "web")
        program = find_chromium()
        self.error: type[Exception] = api.Error
        self._composing: Tab | None = None
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._playwright = self.wait(api.async_playwright().start(), _OWN_SECONDS)
        launch = self._playwright.chromium.launch(executable_path=program, args=list(_FLAGS))
        try:
            self.chromium = self.wait(launch, _OWN_SECONDS)
        except PageFailed as failure:
            self._stop_playwright()
            raise BenchError(
                f"Cannot start {program}: it {failure}. Set {SETTING} to the path of a working Chromium."
            ) from failure

    @property
    def version(self) -> str:
        return str(self.chromium.version)

    def wait(self, step: Coroutine[Any, Any, _Result], seconds: float) -> _Result:
        future = asyncio.run_coroutine_threadsafe(step, self._loop)
        try:
            return future.result(seconds)
        except TimeoutError:
            future.cancel()
            raise PageFailed(f"hangs (no answer within {seconds:g} s)") from None
        except self.error as error:
            raise PageFailed(f"failed ({str(error).splitlines()[0]})") from error

    @contextlib.contextmanager
    def composed(self, html: str, folder: Path) -> Iterator[Tab]:
        """One of our pages. They share a tab, which is replaced now and then to keep memory flat."""
        tab, self._composing = self._composing or Tab(self, folder, _OWN_SECONDS), None
        try:
            tab.show(html)
            yield tab
            if tab.pages_shown < _PAGES_PER_TAB:
                self._composing = tab
        finally:
            if self._composing is None:
                tab.close()

    @contextlib.contextmanager
    def visiting(self, file: Path, folder: Path) -> Iterator[Tab]:
        """A user's page, in a fresh tab, since its scripts may leave anything behind."""
        with contextlib.closing(Tab(self, folder, PAGE_SECONDS)) as tab:
            tab.visit(file)
            yield tab

    def close(self) -> None:
        with contextlib.suppress(PageFailed):
            self.wait(self.chromium.close(), PAGE_SECONDS)
        self._stop_playwright()

    def _stop_playwright(self) -> None:
        with contextlib.suppress(PageFailed):
            self.wait(self._playwright.stop(), PAGE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)


# By process id, since a forked worker inherits the entry but not its thread.
_running: dict[int, tuple[Browser, Callable[[], object]]] = {}


@contextlib.contextmanager
def shared_browser() -> Iterator[Browser]:
    """This process's browser, for one thread at a time. It starts on first use, and again after a crash."""
    with _in_use:
        running = _running.get(os.getpid())
        if running is None or not running[0].chromium.is_connected():
            close_browser()
            browser = Browser()
            # Unlike atexit, this also runs when a pool's worker ends.
            running = _running[os.getpid()] = browser, Finalize(None, browser.close, exitpriority=0)
        yield running[0]


def close_browser() -> None:
    if running := _running.pop(os.getpid(), None):
        running[1]()


@cache
def _in_page_source() -> str:
    return Path(__file__).with_name("in_page.js").read_text(encoding="utf-8")


def _serve(folder: Path, url: str) -> tuple[bytes, str] | None:
    """The body and type of a file inside the folder. None refuses the request."""
    if url == ORIGIN:
        return b"<!doctype html>", "text/html; charset=utf-8"
    if not url.startswith(ORIGIN):
        return None
    name = unquote(url.removeprefix(ORIGIN).partition("?")[0], errors="surrogateescape")
    try:
        file = (folder / name).resolve()
        if not (file.is_relative_to(folder) and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES):
            return None
        body = file.read_bytes()
    except (OSError, ValueError):
        return None
    kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    # Chromium detects legacy encodings, but not UTF-8.
    if kind.startswith("text/") and b"\x1b" not in body:
        with contextlib.suppress(UnicodeDecodeError):
            body.decode()
            kind += "; charset=utf-8"
    return body, kind
