"""What the diff gate sent to the model. It is kept, since a later release may describe a pair otherwise."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT, read_json, validate, write_json, write_whole
from spot_diff_bench.core.images import Picture, inspect_png
from spot_diff_bench.datasets.images import stored_name

EVIDENCE_FOLDER = "evidence"


class _Record(BaseModel):
    format: int = FORMAT
    prompt: str
    close_ups: dict[str, str]
    """The pixel hash of each, by the label that it was sent under."""


@dataclass(frozen=True)
class Sent:
    prompt: str
    close_ups: dict[str, Picture]
    """By label. They followed the case's two images."""


def save_sent(run: Path, call: str, question: Question) -> None:
    """`call` is `Response.call`."""
    folder, close_ups = run / EVIDENCE_FOLDER, {}
    for label, png in zip(question.labels[2:], question.images[2:], strict=True):
        close_ups[label] = inspect_png(png, label)[0]
        write_whole(folder / stored_name(Picture(close_ups[label])), png)
    write_json(folder / f"{call}.json", _Record(prompt=question.prompt, close_ups=close_ups).model_dump())


def read_sent(run: Path, call: str) -> Sent | None:
    """None where it was not kept, as by 0.1.0."""
    folder = run / EVIDENCE_FOLDER
    # A run from a stranger must not lead to other files.
    if not call.replace("-", "").isalnum():
        return None
    try:
        record = validate(_Record, read_json(folder / f"{call}.json"), call)
    except InputError:
        return None
    close_ups = {
        label: Picture(digest, folder / stored_name(Picture(digest)))
        for label, digest in record.close_ups.items()
        if digest.isalnum()
    }
    return Sent(record.prompt, close_ups)
