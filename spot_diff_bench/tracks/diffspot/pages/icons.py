"""Line icons from the Lucide set, as inline SVG."""

import json
from functools import cache
from pathlib import Path

from markupsafe import Markup

ASSET_FOLDER = Path(__file__).parent / "assets"


def icon(name: str, size: int = 18) -> Markup:
    return Markup(
        f'<svg class="icon" width="{size}" height="{size}" viewBox="0 0 24 24">{outline(name)}</svg>'
    )


def outline(name: str) -> str:
    """The icon's shapes, on a 24 by 24 grid."""
    return _outlines()[name]


@cache
def _outlines() -> dict[str, str]:
    return dict(json.loads((ASSET_FOLDER / "icons.json").read_text(encoding="utf-8")))
