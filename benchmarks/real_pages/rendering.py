"""Install each site, edit its pages in Chromium, and keep the screenshots with their truth."""

import json
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from spot_diff_bench.diff import diff_images, load_image
from spot_diff_bench.tracks.diffspot.chromium import LAUNCH_FLAGS, find_chromium


@dataclass(frozen=True)
class Site:
    package: str
    """NAME@VERSION is from npm, and a bare name from Debian."""
    folder: str
    pages: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.package.partition("@")[0].removeprefix("startbootstrap-")


SITES = {
    "development": (
        Site("startbootstrap-sb-admin-2@4.1.4", "package", ("cards.html", "tables.html")),
        Site("startbootstrap-landing-page@6.0.6", "package/dist", ("index.html",)),
        Site("python3.11-doc", "usr/share/doc/python3.11/html", ("library/fnmatch.html", "library/pwd.html")),
        Site("git-doc", "usr/share/doc/git-doc", ("git-mv.html", "gittutorial.html")),
        Site("startbootstrap-blog-home@5.0.9", "package/dist", ("index.html",)),
        Site(
            "postgresql-doc-15",
            "usr/share/doc/postgresql-doc-15/html",
            ("datatype-boolean.html", "sql-abort.html"),
        ),
    ),
    "held-out": (
        Site("startbootstrap-clean-blog@6.0.9", "package/dist", ("post.html", "about.html")),
        Site("startbootstrap-agency@7.0.12", "package/dist", ("index.html",)),
        Site("sqlite3-doc", "usr/share/doc/sqlite3", ("datatype3.html", "about.html")),
        Site("apache2-doc", "usr/share/doc/apache2-doc/manual/en", ("dso.html", "mod/mod_actions.html")),
        Site("startbootstrap-resume@7.0.6", "package/dist", ("index.html",)),
        Site("debian-reference-en", "usr/share/debian-reference", ("pr01.en.html", "apa.en.html")),
    ),
}
REFLOWING = (
    *("insert", "remove", "spacing", "insert+text") * 2,
    *("insert", "remove", "banner", "line_height", "font_size", "longer_text"),
)
STILL = (
    *("text", "position") * 2,
    *("color", "link_color", "fill", "opacity", "rounded", "shadow", "border", "hide"),
    *("font_weight", "letter_spacing"),
)
VIEWPORT = {"width": 1280, "height": 800}
TALLEST = 2000
"""Elements that start below this are dropped, to keep long manuals quick to render."""
ATTEMPTS = 40
# Redrawing only a part of a tile leaves specks of the last edit behind.
FLAGS = [
    *LAUNCH_FLAGS,
    "--disable-partial-raster",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
]


def rendered(site: Site, work: Path, seed: int) -> list[Path]:
    """The truth files of a site's edits. Each names its two screenshots, which lie beside it."""
    out = work / f"seed-{seed}" / site.name
    if not (out / "complete").exists():
        root = installed(site, work / "sites" / site.name)
        out.mkdir(parents=True, exist_ok=True)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
            # A site's own scripts would make changes that the truth does not hold.
            context = browser.new_context(viewport=VIEWPORT, offline=True, java_script_enabled=False)
            pages = [context.new_page() for _ in site.pages]
            for number, (page, name) in enumerate(zip(pages, site.pages, strict=True)):
                page.goto((root / name).resolve().as_uri())
                page.evaluate(Path(__file__).with_name("edits.js").read_text("utf-8"))
                page.evaluate("prepare", TALLEST)
                page.screenshot(path=out / f"page-{number}.png", full_page=True)
            for index, edit in enumerate((*REFLOWING, *STILL)):
                _render_edit(pages, edit, index, out, seed)
            for number, page in enumerate(pages):
                if not diff_images(out / f"page-{number}.png", page.screenshot(full_page=True)).same:
                    raise RuntimeError(f"{page.url} looks different once its edits are undone.")
        (out / "complete").touch()
    return sorted(out.glob("*.json"))


def _render_edit(pages: list[Page], edit: str, index: int, out: Path, seed: int) -> None:
    """Try elements at random until the edit shows, and reflows or not as it should."""
    name, reflows = f"{index:02d}-{edit}", edit in REFLOWING
    for attempt in range(ATTEMPTS):
        number = (index + attempt // 8) % len(pages)
        page, before, after = pages[number], out / f"page-{number}.png", out / f"{name}.png"
        choice = zlib.crc32(f"{seed} {out.name} {name} {attempt}".encode()) % 2**30 + 1
        if truth := json.loads(page.evaluate("attempt", [edit.split("+"), choice, reflows]) or "{}"):
            page.screenshot(path=after, full_page=True)
        page.evaluate("undo")
        if truth and _shows(before, after):
            truth |= {"edit": edit, "reflows": reflows, "before": before.name, "after": after.name}
            after.with_suffix(".json").write_text(json.dumps(truth), "utf-8")
            return


def _shows(before: Path, after: Path) -> bool:
    old, new = (np.asarray(load_image(path), np.int16) for path in (before, after))
    return old.shape != new.shape or np.count_nonzero(np.abs(old - new) > 5) >= 36


def installed(site: Site, folder: Path) -> Path:
    """Only unpacked, so that none of the package's scripts is run."""
    if not (folder / site.folder).exists():
        folder.mkdir(parents=True, exist_ok=True)
        if "@" in site.package:
            subprocess.run(
                ["npm", "pack", "--silent", site.package], cwd=folder, stdout=subprocess.DEVNULL, check=True
            )
            subprocess.run(["tar", "xzf", next(folder.glob("*.tgz")).name], cwd=folder, check=True)
        else:
            subprocess.run(["apt-get", "download", "-qq", site.package], cwd=folder, check=True)
            subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")).name, "."], cwd=folder, check=True)
    return folder / site.folder
