"""Seeded, self-contained web pages that fill a 1280x768 screen: a layout, a theme and a site's words.

A page has no scripts. Its only requests are for `fonts/<file>`, which the renderer serves from FONT_FOLDER.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import jinja2

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks.diffspot.pages.art import (
    CHART_COLORS,
    Illustrator,
    area_chart,
    chart_series,
    chart_shares,
    icon,
    ring_chart,
)
from spot_diff_bench.tracks.diffspot.pages.content import DOMAINS, LANGUAGE_SHARES, Site, read_domain
from spot_diff_bench.tracks.diffspot.pages.theme import FONT_FOLDER, choose_font_rules, choose_theme

__all__ = ["DOMAINS", "FONT_FOLDER", "Page", "compose_page"]


@dataclass(frozen=True)
class Page:
    html: str
    domain: str
    language: str
    dark: bool
    layout: str


def compose_page(rng: Random, domain: str) -> Page:
    """A page of one of the DOMAINS. It depends on nothing but the arguments."""
    if domain not in DOMAINS:
        raise InputError(f"There are no pages for the domain {domain!r}. Choose from: {', '.join(DOMAINS)}.")
    source = read_domain(domain)
    language = rng.choices(list(LANGUAGE_SHARES), list(LANGUAGE_SHARES.values()))[0]
    layout = rng.choice(source["layouts"])
    theme = choose_theme(rng)
    site = Site(rng, source, language)
    html = _page_template().render(
        layout=layout,
        language=language,
        theme=theme,
        font_rules=choose_font_rules(rng, language, prefer_serif="serif" in source),
        site=site,
        say=site.interface,
        art=Illustrator(rng, theme, rng.choice(source["art"])),
        rng=rng,
        pick=lambda *options: rng.choice(options),
        chance=lambda share: rng.random() < share,
    )
    return Page(html, domain, language, theme.dark, layout)


@cache
def _page_template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    charts = {
        "COLORS": CHART_COLORS,
        "series": chart_series,
        "shares": chart_shares,
        "area": area_chart,
        "ring": ring_chart,
    }
    return environment.get_template("page.html", globals={"icon": icon, "charts": charts})
