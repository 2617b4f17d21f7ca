import os
import subprocess
import sys
from pathlib import Path

import pytest

from spot_diff_bench import load_dataset, run
from spot_diff_bench.tracks import Variant, get_track
from tests.support.fault_server import FaultServer, completion, error


def script_for(cases, coords):
    """Right, wrong, unreadable and cut-off replies, found by the prompt and the stored bytes."""
    replies = {}
    for index, case in enumerate(cases):
        wording = get_track(case.track).wordings(case, Variant(coords))[0]
        question, right = wording.question(case), wording.write(case.truth)
        neighbour = cases[index - 1] if cases[index - 1].track == case.track else case
        kinds = [
            right,
            right,
            wording.write(neighbour.truth),
            "No idea.",
            completion(right[:9], finish="length"),
        ]
        replies[question.prompt, question.images] = kinds[index % 5]
    return lambda request: replies[request.prompt, request.images]


def figures(folder):
    (path,) = (folder / "logs").iterdir()
    from inspect_ai.log import read_eval_log

    log = read_eval_log(path, header_only=True)
    assert log.status == "success", log.error
    return log, {name: figure.value for name, figure in log.results.scores[0].metrics.items()}


def test_the_same_replies_get_the_same_scores_in_both_harnesses(tmp_path):
    with FaultServer(script_for(load_dataset(limit=5), "norm1000_yx")) as server:
        ours = run(
            "openai", model="m", base_url=server.url, limit=5, coords="norm1000_yx", out=tmp_path / "run"
        )
        command = [
            Path(sys.executable).with_name("inspect"),
            "eval",
            "spot_diff_bench/vpb",
            "--display",
            "none",
        ]
        command += ["--model", "openai-api/loopback/m", "--model-base-url", server.url]
        command += ["-T", "per_track=5", "-T", "coords=norm1000_yx"]
        environment = os.environ | {"LOOPBACK_API_KEY": "none", "XDG_DATA_HOME": str(tmp_path)}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    log, theirs = figures(tmp_path)
    assert theirs == pytest.approx({name: track.score for name, track in ours.tracks.items()}, abs=1e-6)
    assert all(0 < score < 1 for score in theirs.values())
    assert log.eval.metadata["signature"] == ours.signature


@pytest.mark.docs("docs/extending.md", "inspect eval")
def test_a_failed_sample_makes_its_track_partial_and_is_no_wrong_answer(doc, tmp_path):
    cases = load_dataset(tracks=["count", "color"], limit=2)
    truths = {case.images[0].png(): f"Answer: {case.truth}" for case in cases[1:]}
    truths[cases[2].images[0].png()] = error(400, "Too long.", code="context_length_exceeded")
    doc.model = lambda request: truths.get(request.images[0], error(422))
    doc.cuts["inspect"] = "-T per_track=2 --no-fail-on-error"
    doc.setenv("OPENAI_API_KEY", "none")
    doc.setenv("XDG_DATA_HOME", str(tmp_path))
    doc.run()
    assert figures(tmp_path)[1] == {"count (partial)": 1, "color (partial)": 1}
