"""The dataset card of a folder of shards. The hub and `datasets` read its header."""

from pathlib import Path
from typing import Any

from spot_diff_bench.core.files import write_whole
from spot_diff_bench.datasets.freeze import Split
from spot_diff_bench.datasets.records import CANARY
from spot_diff_bench.interop.parquet.shards import SHARD_PATTERN
from spot_diff_bench.interop.parquet.table import Table
from spot_diff_bench.tracks import all_track_names

CARD_FILE = "README.md"
_TEMPLATE = Path(__file__).with_name("card.md.jinja")
_SIGN = "<!-- Written by spot_diff_bench. Delete this line to keep your own edits. -->"


def card_note(*, frozen: bool, ours: bool) -> dict[str, Any]:
    """What a file's footer tells the card: whether it holds test cases, and only what we drew."""
    return {"canary": CANARY if frozen else None, "ours": ours}


def write_card(folder: Path, split: Split) -> None:
    """Describe the tracks that the folder holds. A README of the user's own is left alone."""
    from jinja2 import StrictUndefined, Template

    card = folder / CARD_FILE
    if card.exists() and _SIGN.encode() not in card.read_bytes():
        return
    found = {
        name: [Table(file) for file in (folder / name).glob(SHARD_PATTERN)] for name in all_track_names()
    }
    tables = [table for group in found.values() for table in group]
    template = Template(
        _TEMPLATE.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    text = template.render(
        sign=_SIGN,
        version=split.version,
        shard_pattern=SHARD_PATTERN,
        tracks=[split.track(name) for name in found if found[name]],
        sizes={name: sum(table.length for table in group) for name, group in found.items()},
        columns=tables[0].columns,
        ours=all(table.note.get("ours") for table in tables),
        canaries=sorted({str(table.note["canary"]) for table in tables if table.note.get("canary")}),
    )
    write_whole(card, text)
