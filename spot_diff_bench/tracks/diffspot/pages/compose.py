"""Join a layout, a theme and a site's words into one page."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import jinja2

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks.diffspot.pages import charts
from spot_diff_bench.tracks.diffspot.pages.art import Illustrator
from spot_diff_bench.tracks.diffspot.pages.content import DOMAINS, LANGUAGE_SHARES, Site, read_domain
from spot_diff_bench.tracks.diffspot.pages.icons import icon
from spot_diff_bench.tracks.diffspot.pages.theme import choose_theme
from spot_diff_bench.tracks.diffspot.pages.typefaces import choose_font_rules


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
    return environment.get_template("page.html", globals={"icon": icon, "charts": charts})
