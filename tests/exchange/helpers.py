"""Files in the published DiffSpot schema, written without our own writer, and other shared steps."""

import io
import json
import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image, ImageDraw

BOX = [20, 30, 80, 50]
SIZE = (320, 200)


def screenshot(page, fill="navy", kind="PNG"):
    image = Image.new("RGB", SIZE, (255, 255 - page // 256, 255 - page % 256))
    ImageDraw.Draw(image).rectangle((20, 30, 79, 49), fill=fill)
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return {"bytes": buffer.getvalue(), "path": f"{page}.png"}


def changed(page, operator="color", difficulty="easy", **columns):
    return {
        "id": f"row-{page}",
        "domain": "finance",
        "user_query": "Is anything different?",
        "image_before": screenshot(page),
        "image_after": screenshot(page, "red"),
        "task_type": "visual_diff",
        "difficulty": difficulty,
        "ground_truth_diff": "The button turned red.",
        "mutations_text": ["A fill changed."],
        "mutation_dicts_json": [json.dumps({"type": operator, "selector": "#buy"})],
        "mutation_types": ["mutate_something_else"],
        "pixel_diff": 0.02,
        "target_diff": 0.9,
        "outside_diff": 0.0,
        **bbox(20, 30, 60, 20),
        **columns,
    }


def identical(page, difficulty="no_diff"):
    nothing = {"mutations_text": [], "mutation_dicts_json": [], "mutation_types": [], **bbox(-1, -1, -1, -1)}
    return changed(page, difficulty=difficulty, task_type="no_diff", image_after=screenshot(page), **nothing)


def bbox(*values):
    return {f"target_bbox_{side}": value for side, value in zip("xywh", values, strict=True)}


def write_table(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path, **options)
    return path


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


def digests(cases):
    return [case.digest() for case in cases]


def python(script, *arguments, **variables):
    """The JSON that a script prints. Hugging Face's libraries read their settings once, on import."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        env=inherited | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
