"""Making a pair of screenshots, from our own pages or from a user's."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from spot_diff_bench.core.case import Box, Case
from spot_diff_bench.core.errors import BenchError, InputError
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.tracks.diffspot import pages
from spot_diff_bench.tracks.diffspot.asking import structured_prompt
from spot_diff_bench.tracks.diffspot.browser import (
    MAX_FILE_BYTES,
    VIEWPORT,
    Browser,
    PageFailed,
    Tab,
    shared_browser,
)
from spot_diff_bench.tracks.diffspot.grading import bare
from spot_diff_bench.tracks.diffspot.grounding import pixel_change
from spot_diff_bench.tracks.diffspot.operators import OPERATORS, TIERS, Card, deal_card, operators_of
from spot_diff_bench.tracks.diffspot.search import Found, find_change
from spot_diff_bench.tracks.kit.boxes import centre
from spot_diff_bench.tracks.values import Draft, Draw, Sources

_MOST_COMPOSED_PAGES = 40
_MOST_OWN_PAGES = 6
_QUOTED_CHARACTERS = 80

_PAGE_SUFFIXES = (".html", ".htm")
_WATCH_SECONDS = 1.1
"""Long enough for a clock to tick."""


@dataclass(frozen=True)
class _Source:
    open: Callable[[], AbstractContextManager[Tab]]
    attributes: Mapping[str, Any]


def make_pair(draw: Draw) -> Draft:
    card = deal_card(draw)
    with shared_browser() as browser:
        draft = _from_own_pages(draw, card, browser) if draw.sources else _from_composed(draw, card, browser)
        return replace(draft, attributes={**draft.attributes, "chromium": browser.version})


def _from_composed(draw: Draw, card: Card, browser: Browser) -> Draft:
    domain = draw.deal("domain", pages.DOMAINS)
    rejected = Counter[str]()
    # A page seen in one case would help with another, so a fine level shares none with any other level.
    purpose = f"{card.level} page" if card.fine else "page"
    for attempt in range(_MOST_COMPOSED_PAGES):
        page = pages.compose_page(draw.rng(f"{purpose} {attempt}"), domain)
        facts = {"domain": domain, "language": page.language, "dark": page.dark, "layout": page.layout}
        source = _Source(partial(browser.composed, page.html, pages.FONT_FOLDER.parent), facts)
        try:
            draft = _from_page(draw, card, source, rejected)
        except PageFailed as failure:
            # Moving on to another page would make the case depend on a chance failure.
            raise BenchError(f"Chromium {failure} on case {draw.index}. Run the command again.") from failure
        if draft:
            return replace(draft, attributes={**draft.attributes, "pages_tried": attempt + 1})
    raise BenchError(f"No page took a {card.tier} change of {card.operator} in Chromium {browser.version}.")


def _from_own_pages(draw: Draw, card: Card, browser: Browser) -> Draft:
    """A user's pages may lack what an operator needs, such as a gradient. Another operator then stands in."""
    operators = operators_of(card.tier)
    others = [
        name for name in draw.rng("stand-in").sample(operators, len(operators)) if name != card.operator
    ]
    sources = list(_own_sources(draw, browser))
    failures = []
    for operator in (card.operator, *others):
        rejected = Counter[str]()
        for source in tuple(sources):
            try:
                draft = _from_page(draw, replace(card, operator=operator), source, rejected)
            except PageFailed as failure:
                sources.remove(source)
                failures.append(f" {source.attributes['page']} {failure}.")
                continue
            if draft and (card.identical or operator == card.operator):
                return draft
            if draft:
                return replace(draft, attributes={**draft.attributes, "stands_in_for": card.operator})
    raise InputError(
        f"None of the pages tried for case {draw.index} takes a {card.tier} change.{''.join(failures)} "
        "Give pages with more text and boxes in their first 1280×768 pixels."
    )


def _own_sources(draw: Draw, browser: Browser) -> Iterator[_Source]:
    folder = draw.folder or Path(os.path.commonpath([file.parent for file in draw.sources]))
    first = draw.deal("page", draw.sources)
    rest = draw.rng("pages").sample(draw.sources, min(len(draw.sources), _MOST_OWN_PAGES))
    for file in list(dict.fromkeys([first, *rest]))[:_MOST_OWN_PAGES]:
        facts = {"domain": "other", "page": file.relative_to(folder).as_posix()}
        yield _Source(partial(browser.visiting, file, folder), facts)


def _from_page(draw: Draw, card: Card, source: _Source, rejected: Counter[str]) -> Draft | None:
    with source.open() as tab:
        found = find_change(tab, card.operator, card.tier, draw.rng("edits"), rejected)
        # A user's script may have changed the target by itself meanwhile.
        if found and draw.sources and pixel_change(found.before, tab.screenshot()):
            raise PageFailed("renders unstably")
    if found is None:
        return None
    prompt = structured_prompt("pixel", VIEWPORT, fine=card.fine)
    if card.identical:
        with source.open() as tab:
            again = tab.screenshot()
        if pixel_change(found.before, again):
            raise PageFailed("renders unstably")
        return Draft((found.before, found.before), prompt, None, card.level, source.attributes)
    attributes = {
        **source.attributes,
        "description": _description(found),
        "other_text": list(dict.fromkeys(found.other_text)),
        "rejected": dict(sorted(rejected.items())),
    }
    return Draft((found.before, found.after), prompt, _truth(card, found), card.level, attributes)


def _truth(card: Card, found: Found) -> dict[str, Any]:
    edit = found.edit
    truth = {
        "operator": card.operator,
        "box": found.box,
        "text": edit.element.text if bare(edit.element.text) else None,
        "element": edit.element.kind,
        "property": edit.property,
        "old": edit.old.strip(),
        "new": edit.new.strip(),
        "changed_pixels": found.changed_pixels,
    }
    return {**truth, "new_text": found.new_text} if card.operator == "text" else truth


def _description(found: Found) -> str:
    edit = found.edit
    words = " / ".join(edit.element.lines)
    if len(words) > _QUOTED_CHARACTERS and edit.property != "text":
        words = words[:_QUOTED_CHARACTERS] + "…"
    name = f'{edit.element.kind} "{words}"' if words else edit.element.kind
    values = "" if edit.property == "text" else f" ({edit.property}: {edit.old} → {edit.new})"
    return f"The {name} at the {_place(found.box)} of the page {edit.effect}{values}."


def _place(box: Box) -> str:
    column, row = (int(3 * at / side) for at, side in zip(centre(box), VIEWPORT, strict=True))
    return f"{('top', 'middle', 'bottom')[row]} {('left', 'center', 'right')[column]}"


def survey_pages(folder: Path) -> Sources:
    """Sort a user's HTML files into those that can be used and those that cannot."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds your .html files.")
    files = sorted(
        file for file in folder.rglob("*") if _is_page(file.relative_to(folder)) and file.is_file()
    )
    if not files:
        raise InputError(f"{folder} holds no .html files. Give the folder that holds your pages.")
    faults = {file: _fault_of(file, folder) for file in with_progress(files, "Checking pages")}
    usable = tuple(file for file, fault in faults.items() if fault is None)
    return Sources(usable, {file: f"it {fault}" for file, fault in faults.items() if fault})


def _is_page(name: Path) -> bool:
    tucked_away = any(part.startswith(".") or part in ("node_modules", "__MACOSX") for part in name.parts)
    return name.suffix.lower() in _PAGE_SUFFIXES and not tucked_away


def _fault_of(file: Path, folder: Path) -> str | None:
    if not file.resolve().is_relative_to(folder.resolve()):
        return "links to a file outside the folder"
    if file.stat().st_size > MAX_FILE_BYTES:
        return f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB"
    with shared_browser() as browser:
        try:
            with browser.visiting(file, folder) as tab:
                first = tab.screenshot()
                time.sleep(_WATCH_SECONDS)
                if pixel_change(first, tab.screenshot()):
                    return "renders unstably: it keeps changing after it has loaded"
            with browser.visiting(file, folder) as tab:
                if pixel_change(first, tab.screenshot()):
                    return "renders unstably: it looks different each time it loads"
                for tier in TIERS:
                    if not any(find_change(tab, name, tier, Random(0), Counter()) for name in OPERATORS):
                        return "shows nothing that can be changed"
        except PageFailed as failure:
            return str(failure)
    return None


def generation_notes(cases: Sequence[Case]) -> list[str]:
    """What a generation reports: the browser, and how many edits were rejected."""
    versions = sorted({case.attributes["chromium"] for case in cases if "chromium" in case.attributes})
    notes = [f"Rendered by Chromium {' and '.join(versions)}."] if versions else []
    changed = [case for case in cases if "rejected" in case.attributes]
    if changed:
        notes.append("Edits that the grounding check rejected:")
    for operator in OPERATORS:
        if accepted := [case for case in changed if case.truth["operator"] == operator]:
            notes.append(_rejections(operator, accepted))
    missing = Counter(
        case.attributes["stands_in_for"] for case in changed if "stands_in_for" in case.attributes
    )
    if missing:
        counts = ", ".join(f"{operator} ({count})" for operator, count in sorted(missing.items()))
        notes.append(f"Your pages offered no target for some cases, which got another operator: {counts}.")
    return notes


def _rejections(operator: str, accepted: Sequence[Case]) -> str:
    reasons = sum((Counter(case.attributes["rejected"]) for case in accepted), Counter[str]())
    tried = reasons.total() + len(accepted)
    line = f"  {operator:<14} {reasons.total() / tried:4.0%} of {tried}"
    why = ", ".join(f"{reason.replace('_', ' ')} {count}" for reason, count in reasons.most_common())
    return f"{line} ({why})" if why else line
