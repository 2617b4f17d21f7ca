"""What is compared with a release's files: a score's figures, since sentences may change, and pixels."""

import hashlib
import json


def stored_figures(folder):
    record = json.loads((folder / "score.json").read_bytes())
    del record["warnings"]
    for detail in record["vpi_details"].values():
        del detail["why_null"]
    for track in record["tracks"].values():
        for limit in track["threshold"] or ():
            del limit["text"]
    return record


def same_fields(now, then):
    """Today's record without the fields that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: same_fields(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(same_fields, now, then))
    return now


def pixel_hash(picture):
    image = picture.open()
    return hashlib.sha256(f"{image.width}x{image.height}:".encode() + image.tobytes()).hexdigest()[:24]
