"""Files that a release wrote must open, whole, in every later one. Never edit the folders here."""

import gzip
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def release(request, tmp_path):
    """A copy of the folder that the test module's VERSION names."""
    folder = shutil.copytree(Path(__file__).parent / request.module.VERSION, tmp_path / "release")
    for packed in folder.rglob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return folder
