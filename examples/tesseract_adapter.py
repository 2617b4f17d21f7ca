"""Tesseract as an adapter: a function from a question to a reply. From the root of the checkout:

apt-get install tesseract-ocr tesseract-ocr-chi-sim
spot_diff_bench run --adapter examples.tesseract_adapter:tesseract --track text_read --out results/tesseract
"""

import os
import subprocess

from spot_diff_bench import Question, StopRun

INSTALL = "Install it: apt-get install tesseract-ocr tesseract-ocr-chi-sim"


def tesseract(question: Question) -> str:
    language = "chi_sim" if "Chinese" in question.prompt else "eng"
    try:
        done = subprocess.run(
            # Page mode 6 looks for one block of text anywhere in the image.
            ["tesseract", "stdin", "stdout", "-l", language, "--psm", "6"],
            input=question.images[0],
            capture_output=True,
            # Its own threads only slow it down on an image this small.
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
            timeout=60,
        )
    except FileNotFoundError as error:
        raise StopRun(f"Tesseract is not on the PATH. {INSTALL}") from error
    if b"Failed loading language" in done.stderr:
        raise StopRun(f"Tesseract lacks the language {language}. {INSTALL}")
    if done.returncode:
        # Raise, never return, a failure: the case is then asked again, not scored as wrong.
        raise RuntimeError(f"Tesseract failed: {done.stderr.decode(errors='replace')}")
    text = " ".join(done.stdout.decode().split())
    return f"Answer: {text}" if text else "I cannot read any text."
