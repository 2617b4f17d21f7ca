"""The pages that are one sheet with no script: a ranking, and the scores over training steps."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.messages import visible


def write_sheet(path: Path, template: str, **values: Any) -> None:
    write_whole(path, _environment().get_template(template).render(**values))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    # The canvas escapes its own texts.
    environment.filters["svg"] = lambda canvas: Markup(canvas.svg)
    return environment
