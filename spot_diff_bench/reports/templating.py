"""The jinja environment of every page: the report, the ranking, the steps and the leaderboard."""

import base64
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.messages import counted, visible
from spot_diff_bench.reports import words
from spot_diff_bench.reports.image_sets import image_sets, with_folder_names
from spot_diff_bench.scoring import own_words
from spot_diff_bench.scoring.floors import index_floor
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.lineup import UNREADABLE

_WORDS: tuple[Callable[..., Any], ...] = (
    counted,
    image_sets,
    index_floor,
    with_folder_names,
    word_limit,
    own_words.out_of,
    own_words.right_in_words,
    own_words.share_between,
    own_words.share_in_words,
    own_words.worst_first,
    words.cost_in_words,
    words.cost_per_case,
    words.duration,
    words.findings,
    words.index_is_guessing,
    words.latency_in_words,
    words.price,
    words.run_settings,
    words.too_easy,
    words.why_unable,
    words.without_label,
)
"""Each is both a filter and a function."""


@cache
def templates_of(package: str, **filters: Callable[..., Any]) -> jinja2.Environment:
    """For the package's `templates` folder. Text is escaped in HTML, and never holds a control character."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=lambda name: ".md." not in (name or ""),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    helpers = {helper.__name__: helper for helper in _WORDS}
    environment.globals |= {**helpers, "GUESSING": words.GUESSING, "UNREADABLE": UNREADABLE}
    environment.filters |= {
        **helpers,
        "base64": lambda content: Markup(base64.b64encode(content).decode()),
        "number": _number,
        "percent": lambda share: f"{share * 100:.2f}%",
        # A drawing escapes its own texts.
        "svg": lambda drawing: Markup(drawing.svg),
        "visible": lambda text: visible(str(text)),
        **filters,
    }
    return environment


def write_sheet(path: Path, template: str, **values: Any) -> None:
    """A page that is one sheet with no script: a ranking, or the scores over training steps."""
    write_whole(path, templates_of(__package__).get_template(template).render(**values))


def _number(value: float | None, digits: int = 2) -> str:
    """An int is a count."""
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:,.{digits}f}"
