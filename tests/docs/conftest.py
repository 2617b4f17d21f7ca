import shutil

import pytest

from spot_diff_bench import gold_reply, load_dataset, run


@pytest.fixture(scope="session")
def _finished(tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("finished"), load_dataset(tracks=["count", "relative_size"])
    right = {case.images[0].png(): gold_reply(case) for case in cases}
    run(lambda question: right[question.images[0]], cases, folder / "right", model="right", probe=False)
    run("blind", cases, folder / "blind")
    return folder


@pytest.fixture
def finished(_finished, tmp_path):
    """Puts a run on lite's count and relative_size in a folder. Its model is always "right", or "blind"."""
    return lambda name, model="right": shutil.copytree(_finished / model, tmp_path / name)
