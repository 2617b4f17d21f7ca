"""The task for lmms-eval. The tests that run the real package are behind `make test-lmms-eval`."""

import io
import json
import os
import pkgutil
import subprocess
import sys

import pyarrow.parquet
import pytest
from PIL import Image
from ruamel.yaml import YAML

from spot_diff_bench import export, gold_reply, load_dataset, run, trl_row
from spot_diff_bench.harnesses import lmms_task
from tests.support.facts import pixel_hash
from tests.support.fault_server import FaultServer, error


def seen(request):
    """lmms-eval encodes each PNG anew, so images are known by their pixels."""
    return tuple(
        part if isinstance(part, str) else pixel_hash(Image.open(io.BytesIO(part))) for part in request.parts
    )


def script_for(cases, coords="pixel", failing=()):
    """Right, wrong and unreadable replies, to messages that are exactly ours."""
    replies = {}
    for index, case in enumerate(cases):
        neighbour = cases[index - 1] if cases[index - 1].track == case.track else case
        right, other = (gold_reply(each, coords=coords) for each in (case, neighbour))
        kinds = [f"Let me look.\n\n{right}", other, f"<think>{other}</think>{right}", "No idea."]
        images = [(f"Image {number}:", image.digest) for number, image in enumerate(case.images, 1)]
        message = (
            *(part for pair in images for part in pair),
            trl_row(case, coords=coords)["prompt"][0]["content"][-1]["text"],
        )
        replies[message] = error(422) if case in failing else kinds[index % 4]
    return lambda request: replies[seen(request)]


def lmms_eval(server, folder, **options):
    task = export(folder / "task", "lmms-eval", **options).task
    model = f"model=m,base_url={server.url},api_key=none,max_retries=1,num_concurrent=2,timeout=60"
    command = [sys.executable, "-m", "lmms_eval", "--include_path", "task", "--tasks", task, "--log_samples"]
    command += ["--model", "openai", "--model_args", model, "--output_path", "logs"]
    environment = os.environ | {"HF_HOME": str(folder / "hf"), "HF_HUB_OFFLINE": "1"}
    subprocess.run(command, cwd=folder, env=environment, check=True)
    (file,) = (folder / "logs").rglob("*results.json")
    report = json.loads(file.read_bytes())
    figures = {name.removesuffix(",none"): value for name, value in report["results"][task].items()}
    return figures, report["configs"][task]["metadata"]["signature"]


@pytest.mark.external
@pytest.mark.parametrize(
    "options",
    [
        {"split": "lite"},
        {"split": "hard", "tracks": ["odd_color", "diffspot"], "limit": 4, "coords": "norm1000_yx"},
    ],
    ids=["lite", "hard"],
)
def test_the_same_replies_get_the_same_scores_in_both_harnesses(options, tmp_path):
    cases = load_dataset(**{name: value for name, value in options.items() if name != "coords"})
    with FaultServer(script_for(cases, options.get("coords", "pixel"))) as server:
        ours = run("openai", model="m", base_url=server.url, out=tmp_path / "run", probe=False, **options)
        theirs, signature = lmms_eval(server, tmp_path, **options)
    expected = {name: track.score for name, track in ours.tracks.items()}
    assert all(0 < score < 1 for score in expected.values())
    expected |= {f"vpi_{name}": index for name, index in ours.vpi.items() if index is not None}
    assert ("vpi_balanced" in expected) == ("vpi_balanced" in theirs) == ("limit" not in options)
    assert {name: theirs[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert (theirs["failed_calls"], signature) == (0, ours.signature)


@pytest.mark.external
def test_a_failed_call_is_no_wrong_answer(tmp_path):
    options = {"tracks": ["count", "color"], "limit": 4}
    cases = load_dataset(**options)
    with FaultServer(script_for(cases, failing=cases[:1])) as server:
        theirs, _ = lmms_eval(server, tmp_path, **options)
    assert (theirs[cases[0].track], theirs["failed_calls"]) == (None, 1)
    assert theirs[cases[-1].track] >= 0.5


def test_the_index_needs_a_reply_to_each_case(tmp_path):
    name = export(tmp_path, "lmms-eval").task
    metrics = YAML(typ="base").load(tmp_path / f"{name}.yaml")["metric_list"]
    aggregations = {each["metric"]: pkgutil.resolve_name(each["aggregation"]) for each in metrics}
    docs = pyarrow.parquet.read_table(tmp_path / "test.parquet").drop_columns("images").to_pylist()
    first, *rest = (lmms_task.process_results(doc, [lmms_task.doc_to_target(doc)]) for doc in docs)

    def figures(results):
        return {
            metric: aggregate([result[metric] for result in results if metric in result])
            for metric, aggregate in aggregations.items()
        }

    perfect = dict.fromkeys(aggregations, 1) | {"failed_calls": 0}
    assert figures([first, *rest]) == perfect
    assert figures(rest)["vpi_balanced"] is None
    for failure in (
        "[LMMS_EVAL_REQUEST_FAILED after 5 retries] Answer: []",
        "[LMMS_EVAL_BUDGET_EXCEEDED]",
        "",
    ):
        failed = figures([lmms_task.process_results(docs[0], [failure]), *rest])
        assert (failed[docs[0]["track"]], failed["vpi_balanced"], failed["failed_calls"]) == (None, None, 1)
        assert failed[docs[-1]["track"]] == 1
