"""A real HTTP server on loopback that speaks the OpenAI and Anthropic APIs, and fails on demand.

    with FaultServer(lambda request: "Answer: 3") as server:
        run("openai", model="m", base_url=server.url, ...)
    server.requests[0].prompt

The script gets each `Request`. It returns text (sent as a good reply of the API that was called), a
`Response`, or one of the faults below.
"""

import base64
import contextlib
import json
import socket
import struct
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain, repeat
from random import Random

from spot_diff_bench.core.case import Question
from tests.support.warm_up import practice_reply

_NO_TOKENS = dict.fromkeys(["prompt_tokens", "completion_tokens", "input_tokens", "output_tokens"], 0)
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


@dataclass
class Request:
    path: str
    headers: Message
    body: dict
    parts: list
    """The message in order: text, and each image's bytes."""
    attempt: int = 1
    """How many times this message has come, this time included."""
    in_flight: int = 1
    """Requests being served when it came, itself included."""
    time: float = field(default_factory=time.monotonic)

    @property
    def prompt(self):
        return self.parts[-1]

    @property
    def images(self):
        return tuple(part for part in self.parts if isinstance(part, bytes))

    @property
    def question(self):
        return Question(self.prompt, self.images)


@dataclass
class Response:
    body: object
    """JSON, or bytes to send as they are."""
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish="stop", usage=USAGE, **message):
    """An OpenAI chat completion."""
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish,
    }
    return Response(
        {"id": "c", "object": "chat.completion", "model": "m", "choices": [choice], "usage": usage}
    )


def message(content, stop="end_turn", usage=None):
    """An Anthropic message."""
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    usage = usage or {"input_tokens": 100, "output_tokens": 10}
    return Response(
        {"type": "message", "role": "assistant", "content": blocks, "stop_reason": stop, "usage": usage}
    )


def output(items, incomplete=None, **fields):
    """A reply of OpenAI's Responses API."""
    if isinstance(items, str):
        items = [{"type": "message", "content": [{"type": "output_text", "text": items}]}]
    body = {"output": items, "error": None, "usage": {"input_tokens": 100, "output_tokens": 10}}
    ending = {"status": "incomplete", "incomplete_details": {"reason": incomplete}}
    return Response(body | (ending if incomplete else {"status": "completed"}) | fields)


def error(status, text="It went wrong.", headers=None, **fields):
    return Response({"error": {"message": text, **fields}}, status, headers or {})


def reset(handler):
    """Drop the connection without a word."""
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def half_a_body(handler):
    handler.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{"choices": [{"mess')


def hang(handler):
    handler.server.closing.wait()


def drip(handler):
    """Keep-alive bytes for ever, which defeat a timeout on each read."""
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
    while not handler.server.closing.wait(0.02):
        handler.wfile.write(b"1\r\n \r\n")


PASSING_FAULTS = (
    error(429, "Slow down.", {"Retry-After": "0.01"}),
    error(429, "Slow down."),
    error(500),
    error(529, "Overloaded", type="overloaded_error"),
    error(408),
    error(200, "Upstream failed.", code=502),
    Response(b"<html>Bad gateway</html>", 502),
    Response(b"<html>A proxy's page</html>"),
    Response({"choices": []}),
    completion("Answer: 9", finish="error"),
    reset,
    half_a_body,
)


def flaky(script, share, faults=PASSING_FAULTS, seed=0):
    """`script`, with this share of the requests failing, each fault in its turn."""
    rng, failed = Random(seed), []
    # Exact in each ten, so that a short run has its share too.
    ten = [turn < 10 * share for turn in range(10)]
    fails = chain.from_iterable(map(rng.sample, repeat(ten), repeat(10)))
    lock = threading.Lock()

    def with_faults(request):
        with lock:
            if next(fails):
                failed.append(request)
                return faults[len(failed) % len(faults)]
        return script(request)

    with_faults.failed = failed
    return with_faults


def in_turn(*responses):
    """A script that gives the nth response to a message's nth attempt, and then keeps to the last."""
    return lambda request: responses[min(request.attempt, len(responses)) - 1]


class FaultServer(ThreadingHTTPServer):
    """It passes the warm-up by itself, at no cost, unless `script_sees_warm_up` is set."""

    request_queue_size = 256

    def __init__(self, script=lambda request: "Answer: 1", script_sees_warm_up=False):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.script_sees_warm_up = script_sees_warm_up
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._attempts = Counter()
        self._in_flight = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def route(self, method, address, headers, data):
        return self.answer(address, headers, json.loads(data))

    def answer(self, path, headers, body):
        turns = body["input" if "/responses" in path else "messages"]
        parts = [_decoded(part) for turn in turns for part in _as_list(turn["content"])]
        response = self.respond_to(Request(path, headers, body, parts))
        form = message if "/messages" in path else output if "/responses" in path else completion
        return form(response) if isinstance(response, str) else response

    def respond_to(self, request):
        if not self.script_sees_warm_up and (reply := practice_reply(request.question)):
            form = (
                message
                if "/messages" in request.path
                else output
                if "/responses" in request.path
                else completion
            )
            return form(reply, usage=_NO_TOKENS)
        with self._lock:
            self._attempts[tuple(request.parts)] += 1
            self._in_flight += 1
            request.attempt, request.in_flight = self._attempts[tuple(request.parts)], self._in_flight
            self.requests.append(request)
        try:
            return self.script(request)
        finally:
            with self._lock:
                self._in_flight -= 1


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"] or 0)
        if len(data := self.rfile.read(length)) < length:
            raise ConnectionError("The client went away.")
        response = self.server.route(self.command, self.path, self.headers, data)
        if callable(response):
            self.close_connection = True
            response(self)
        else:
            self._send(response)

    do_GET = do_POST

    def _send(self, response):
        raw = isinstance(response.body, bytes)
        data = response.body if raw else json.dumps(response.body).encode()
        self.send_response(response.status)
        headers = {"Content-Type": "text/html" if raw else "application/json", "Content-Length": len(data)}
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _as_list(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _decoded(part):
    if part["type"] in ("text", "input_text"):
        return part["text"]
    if part["type"] == "image":
        kind, data = part["source"]["media_type"], part["source"]["data"]
    else:
        url = part["image_url"] if part["type"] == "input_image" else part["image_url"]["url"]
        kind, data = url.removeprefix("data:").split(";base64,")
    image = base64.b64decode(data, validate=True)
    assert kind == ("image/jpeg" if image.startswith(b"\xff\xd8") else "image/png")
    return image
