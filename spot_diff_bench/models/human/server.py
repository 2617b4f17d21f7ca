"""The page's server. It holds one `Question` at a time, so it has no truth to give away."""

import base64
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, Field, NonNegativeInt

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.files import to_json

_LONGEST_BODY = 10_000
_POLL_SECONDS = 20
_FILES = {"": ("page.html", "text/html"), "page.js": ("page.js", "text/javascript")}
_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; "
    "frame-ancestors 'none'"
)


class Answer(BaseModel):
    number: int
    """Of the question that it answers, so that a second tab cannot answer the next one with it."""
    text: str = Field(default="", max_length=500)
    point: tuple[NonNegativeInt, NonNegativeInt] | None = None
    unseen: bool = False


class PageServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        # Other pages in the same browser can reach this port too, but cannot guess the path.
        self.secret = secrets.token_urlsafe(16)
        self.address = f"{self.origin}/{self.secret}/"
        self.answered, self.left = 0, 1
        self._changed = threading.Condition()
        self._number, self._finished = 0, False
        self._refusal: Callable[[str], str | None] = lambda text: None
        self._shown: dict[str, Any] | None = None
        self._answer: Answer | None = None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def ask(self, question: Question, clicked: bool, refusal: Callable[[str], str | None]) -> Answer:
        """`refusal` says why a typed text is no answer. The question then stays open."""
        images = [f"data:image/png;base64,{base64.b64encode(png).decode()}" for png in question.images]
        with self._changed:
            self._number += 1
            self._shown = {
                "number": self._number,
                "place": f"{self.answered + 1:,} of {self.answered + self.left:,}",
                "prompt": question.prompt,
                "images": images,
                "click": clicked,
            }
            self._answer, self._refusal = None, refusal
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._answer is not None)
            assert self._answer is not None
            return self._answer

    def current(self) -> dict[str, Any]:
        """The open question, waited for a while. Empty if there is none yet."""
        with self._changed:
            self._changed.wait_for(lambda: self._shown or self._finished, _POLL_SECONDS)
            return {"ended": True, "done": not self.left} if self._finished else self._shown or {}

    def take(self, answer: Answer) -> dict[str, Any]:
        """Returns what to show next, since after the last answer there is no server left to ask."""
        with self._changed:
            if self._shown and answer.number == self._number:
                is_typed = not (answer.point or answer.unseen)
                if is_typed and (refusal := self._refusal(answer.text)):
                    return {"refusal": refusal}
                self._shown, self._answer = None, answer
                self._changed.notify_all()
            return self.current()

    def finish(self) -> None:
        with self._changed:
            self._finished = True
            self._changed.notify_all()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        name = self._name()
        if name == "question":
            self._send(HTTPStatus.OK, to_json(self.server.current()).encode(), "application/json")
        elif name in _FILES:
            file, kind = _FILES[name]
            self._send(HTTPStatus.OK, (files(__package__) / file).read_bytes(), kind)
        else:
            self._send(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        if self._name() != "answer" or self.headers["Origin"] != self.server.origin:
            return self._send(HTTPStatus.FORBIDDEN)
        try:
            length = min(max(int(self.headers["Content-Length"] or 0), 0), _LONGEST_BODY)
            answer = Answer.model_validate_json(self.rfile.read(length))
        except ValueError:
            return self._send(HTTPStatus.BAD_REQUEST)
        return self._send(HTTPStatus.OK, to_json(self.server.take(answer)).encode(), "application/json")

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged: their path holds the secret."""

    def _name(self) -> str | None:
        """What is asked for, if the request names this server and knows its secret."""
        secret, _, name = self.path[1:].partition("/")
        ours = f"http://{self.headers['Host']}" == self.server.origin
        return name if ours and secrets.compare_digest(secret.encode(), self.server.secret.encode()) else None

    def _send(self, status: HTTPStatus, body: bytes = b"", kind: str = "text/plain") -> None:
        headers = {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": _POLICY,
            "Cache-Control": "no-store",
        }
        # A tab that was closed or reloaded is no fault.
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
