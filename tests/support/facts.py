"""What the docs and the shipped files say, so that a test need not ask the code that it checks."""

import hashlib
import json
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"
_FREEZE = json.loads((DATA / "VPB_VERSION.json").read_bytes())
SPLITS, CANARY = _FREEZE["splits"], _FREEZE["canary"]
LITE_TRACKS = tuple(SPLITS["lite"]["tracks"])
COORDS = ("pixel", "norm1000", "norm1000_yx", "norm1")


def pixel_hash(image):
    """As docs/reference.md defines it."""
    data = f"{image.width}x{image.height}:".encode() + image.convert("RGB").tobytes()
    return hashlib.sha256(data).hexdigest()[:24]
