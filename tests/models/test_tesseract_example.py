import shutil
import subprocess

import pytest

from examples.tesseract_adapter import tesseract
from spot_diff_bench import Question, generate, run
from spot_diff_bench.models.base import StopRun


def has_tesseract():
    return bool(shutil.which("tesseract")) and b"chi_sim" in subprocess.check_output(
        ["tesseract", "--list-langs"]
    )


needs_tesseract = pytest.mark.skipif(not has_tesseract(), reason="needs Tesseract with Chinese")


@needs_tesseract
def test_it_reads_large_text_in_both_scripts_through_a_run(tmp_path):
    generate(tmp_path / "cases", tracks=["text_read"], n=8, seed=3, levels=[32])
    score = run("examples.tesseract_adapter:tesseract", dataset=tmp_path / "cases", out=tmp_path / "run")
    by_script = score.tracks["text_read"].metrics["by_script"]
    assert by_script["English"] > 0.2 and by_script["Chinese"] > 0.2


@needs_tesseract
def test_a_failure_is_raised_and_never_worded_as_a_reply():
    with pytest.raises(RuntimeError, match="Tesseract failed"):
        tesseract(Question("Read it.", (b"\x89PNG\r\n\x1a\n and then nothing",)))


@needs_tesseract
def test_a_missing_language_stops_the_run(monkeypatch, tmp_path):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(StopRun, match="lacks the language chi_sim"):
        tesseract(Question("Read the Chinese.", (b"",)))


def test_a_missing_program_stops_the_run(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(StopRun, match="not on the PATH"):
        tesseract(Question("Read it.", (b"",)))
