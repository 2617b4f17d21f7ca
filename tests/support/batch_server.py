"""The fault server with OpenAI's and Anthropic's batch APIs. The same script answers a batch's requests."""

import json
from dataclasses import dataclass
from email import message_from_bytes
from urllib.parse import parse_qsl, urlsplit

from tests.support.fault_server import FaultServer, Response, error

EXPIRED, CANCELLED, MISSING = "expired", "cancelled", "missing"


@dataclass
class Batch:
    id: str
    requests: list
    metadata: dict | None = None
    polls_left: int = 1
    results: list | None = None


class BatchServer(FaultServer):
    """A batch ends when it has been looked at `polls` times, and gives its results in reverse order."""

    def __init__(self):
        super().__init__()
        self.batches = []
        self.polls = 1
        self.fate = lambda index: None
        """For each request of a batch: None to serve it, or why it is not."""
        self.queue_is_full = False
        self.results_host = self.url
        self.on_step = lambda step, act: act()
        """It gets each call to the batch API: its name, and the function that serves it."""
        self._files = {}

    @property
    def submitted(self):
        return [request for batch in self.batches for request in batch.requests]

    def route(self, method, address, headers, data):
        url = urlsplit(address)
        anthropic = "/messages/" in url.path
        match method, url.path.replace("/messages/", "/").split("/")[2:]:
            case "POST", ["files"]:
                return self.on_step("upload", lambda: self._upload(headers, data))
            case "POST", ["batches"]:
                return self.on_step("create", lambda: self._create(json.loads(data), anthropic))
            case "GET", ["batches"]:
                return self.on_step("list", lambda: self._list(dict(parse_qsl(url.query)), anthropic))
            case "GET", ["batches", name]:
                return self.on_step("poll", lambda: self._poll(name, anthropic))
            case "GET", [_, name, "content" | "results"]:
                lines = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in self._files[name])
                return self.on_step("download", lambda: Response(lines.encode()))
        return super().route(method, address, headers, data)

    def _upload(self, headers, data):
        form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + data)
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        assert fields["purpose"] == b"batch"
        self._files[name := f"file-{len(self._files)}"] = list(map(json.loads, fields["file"].splitlines()))
        return Response({"id": name, "object": "file"})

    def _create(self, body, anthropic):
        requests = body["requests"] if anthropic else self._files[body["input_file_id"]]
        assert anthropic or {request["url"] for request in requests} == {body["endpoint"]}
        self.batches.append(Batch(f"batch_{len(self.batches)}", requests, body.get("metadata"), self.polls))
        return Response(self._shown(self.batches[-1], anthropic))

    def _list(self, query, anthropic):
        """In pages of two, so that a search must turn them."""
        names = [batch.id for batch in reversed(self.batches)]
        after = query.get("after_id" if anthropic else "after")
        rest = names[names.index(after) + 1 :] if after else names
        page = [self._poll(name, anthropic).body for name in rest[: min(2, int(query["limit"]))]]
        return Response({"data": page, "has_more": len(rest) > len(page)})

    def _poll(self, name, anthropic):
        batch = next((batch for batch in self.batches if batch.id == name), None)
        if batch is None:
            return error(404, "No such batch.")
        batch.polls_left -= 1
        if batch.polls_left < 0 and batch.results is None:
            self._end(batch, anthropic)
        return Response(self._shown(batch, anthropic))

    def _end(self, batch, anthropic):
        results = [
            {"custom_id": request["custom_id"], **self._result(request, self.fate(index), anthropic)}
            for index, request in enumerate(batch.requests)
            if self.fate(index) != MISSING and not self.queue_is_full
        ]
        batch.results = self._files[batch.id] = results[::-1]
        good = [line for line in batch.results if (line.get("response") or {}).get("status_code") == 200]
        self._files[f"{batch.id}-output"] = good
        self._files[f"{batch.id}-error"] = [line for line in batch.results if line not in good]

    def _result(self, request, fate, anthropic):
        if fate and anthropic:
            return {"result": {"type": fate.replace("ll", "l")}}
        if fate:
            return {"response": None, "error": {"code": f"batch_{fate}", "message": f"The batch {fate}."}}
        reply = self.answer(request.get("url", "/v1/messages"), {}, request.get("body") or request["params"])
        if not anthropic:
            return {"response": {"status_code": reply.status, "body": reply.body}, "error": None}
        if reply.status == 200:
            return {"result": {"type": "succeeded", "message": reply.body}}
        return {"result": {"type": "errored", "error": {"type": "error", **reply.body}}}

    def _shown(self, batch, anthropic):
        ended = batch.results is not None
        requests = batch.results if ended else batch.requests
        if anthropic:
            return {
                "id": batch.id,
                "processing_status": "ended" if ended else "in_progress",
                "request_counts": {"succeeded" if ended else "processing": len(requests)},
                "results_url": f"{self.results_host}/messages/batches/{batch.id}/results" if ended else None,
            }
        shown = {"id": batch.id, "metadata": batch.metadata, "status": "in_progress"}
        if ended and self.queue_is_full:
            full = {"code": "token_limit_exceeded", "message": "Enqueued token limit reached."}
            return shown | {"status": "failed", "errors": {"data": [full]}}
        for kind, count in {"output": "completed", "error": "failed"}.items() if ended else ():
            name = f"{batch.id}-{kind}"
            shown.setdefault("request_counts", {})[count] = len(self._files[name])
            shown |= {"status": "completed", f"{kind}_file_id": name if self._files[name] else None}
        return shown
