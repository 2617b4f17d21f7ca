"""`hf:owner/name`, through the real client against a small hub on loopback."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from spot_diff_bench import BenchError, load_dataset
from tests.exchange.helpers import changed, identical, python, write_table
from tests.support.running import lines

REPO, COMMIT = "tencent/DiffSpot", "c0ffee" + "0" * 34
SCRIPT = """
import json, sys
from spot_diff_bench import BenchError, load_dataset

def ids(name):
    try:
        return [case.id for case in load_dataset(name)]
    except BenchError as error:
        return str(error)

print(json.dumps([ids(name) for name in sys.argv[1:]]))
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        files, path = self.server.files, urlsplit(self.path).path
        name = path.removeprefix(f"/datasets/{REPO}/resolve/{COMMIT}/")
        body = files.get(name)
        if path.startswith(f"/api/datasets/{REPO}/tree/"):
            tree = [{"type": "file", "path": n, "size": len(files[n]), "oid": tag(files[n])} for n in files]
            body = json.dumps(tree).encode()
        elif path.startswith(f"/api/datasets/{REPO}"):
            body = json.dumps(
                {"id": REPO, "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
            ).encode()
        self.server.fetched.add(name)
        self.send_response(404 if body is None else 200)
        self.send_header(*(("X-Error-Code", "RepoNotFound") if body is None else ("ETag", tag(body))))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("Content-Length", len(body or b""))
        self.end_headers()
        return body or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


def tag(content):
    return hashlib.sha1(content).hexdigest()


@contextmanager
def serving(tables, folder):
    """A hub that holds these tables, and the variables that lead Hugging Face's client to it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.files = {name: write_table(folder / name, rows).read_bytes() for name, rows in tables.items()}
        hub.fetched = set()
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(folder / "hf"),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_XET": "1",
        }
        try:
            yield hub, settings
        finally:
            hub.shutdown()


@pytest.mark.parametrize("split", ["data/test", "eval"])
def test_the_test_split_is_fetched_once_and_then_works_offline(tmp_path, split):
    tables = {
        f"{split}-00000-of-00002.parquet": [changed(1)],
        f"{split}-00001-of-00002.parquet": [identical(2)],
        "data/latest-train.parquet": [changed(3)],
    }
    with serving(tables, tmp_path) as (hub, settings):
        found, absent = python(SCRIPT, f"hf:{REPO}", "hf:tencent/Absent", **settings)
        assert found == ["row-1", "row-2"]
        assert absent.startswith("Cannot fetch hf:tencent/Absent")
        assert hub.fetched & tables.keys() == set(list(tables)[:2])
        hub.fetched.clear()
        assert python(SCRIPT, f"hf:{REPO}", HF_HUB_OFFLINE=1, **settings) == [found]
        assert not hub.fetched


@pytest.mark.docs("docs/extending.md", "hf:tencent/DiffSpot")
def test_a_run_on_the_hubs_data_writes_predictions(doc, tmp_path):
    with serving({"data/test-00000-of-00001.parquet": [changed(1)]}, tmp_path) as (_, settings):
        for name, value in (settings | {"HF_HUB_OFFLINE": "0"}).items():
            doc.setenv(name, value)
        doc.run(new_process=True)
    (line,) = lines(tmp_path / "results/structured/predictions.jsonl")
    assert (line["id"], line["prompt_version"]) == ("row-1", "structured")


def test_a_malformed_name_is_refused():
    with pytest.raises(BenchError, match="Write hf:owner/name"):
        load_dataset("hf:DiffSpot")
