"""Install each site, edit its pages in Chromium, and keep the screenshots with their truth."""

import json
import shutil
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from playwright.sync_api import BrowserContext, Page, Playwright, sync_playwright

from spot_diff_bench import capture_page
from spot_diff_bench.diff import load_image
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
        Site("startbootstrap-clean-blog@6.0.9", "package/dist", ("post.html", "about.html")),
        Site("startbootstrap-agency@7.0.12", "package/dist", ("index.html",)),
        Site("sqlite3-doc", "usr/share/doc/sqlite3", ("datatype3.html", "about.html")),
        Site("apache2-doc", "usr/share/doc/apache2-doc/manual/en", ("dso.html", "mod/mod_actions.html")),
        Site("startbootstrap-resume@7.0.6", "package/dist", ("index.html",)),
        Site("debian-reference-en", "usr/share/debian-reference", ("pr01.en.html", "apa.en.html")),
    ),
    "new": (
        Site("tabler-ui@0.0.32", "package/dist", ("store.html", "pricing-cards.html", "profile.html")),
        Site("gentelella@1.4.0", "package/production", ("invoice.html", "projects.html")),
        Site("fomantic-ui@2.9.3", "package/examples", ("homepage.html",)),
        Site("now-ui-kit@1.3.0", "package/examples", ("landing-page.html",)),
        Site("nodejs-doc", "usr/share/doc/nodejs/api", ("string_decoder.html", "documentation.html")),
        Site(
            "python-django-doc",
            "usr/share/doc/python-django-doc/html",
            ("faq/install.html", "ref/contrib/flatpages.html"),
        ),
    ),
}
REFLOWING = (
    *("insert", "remove", "spacing", "insert+text") * 2,
    *("insert", "remove", "banner", "line_height", "font_size", "longer_text"),
)
STILL = (
    *("text", "position", "color", "link_color", "fill", "opacity", "rounded", "shadow", "border", "hide"),
    *("font_weight", "letter_spacing"),
)
TWO_AT_ONCE = ("remove+color", "spacing+text", "text+fill", "hide+font_weight", "banner+hide", "color+border")
OVERLAYS = ("backdrop", "backdrop+modal", "darker_overlay")


@dataclass(frozen=True)
class Setting:
    width: int = 1280
    height: int = 800
    scale: int = 1
    tallest: int = 2000
    """Elements that start below this are dropped, to keep long manuals quick to render."""
    dark: bool = False
    full_page: bool = True


SETTINGS = {
    "plain": Setting(),
    "dark": Setting(dark=True, tallest=1400),
    "phone": Setting(390, 844),
    "scale 2": Setting(1024, 640, scale=2, tallest=1000),
    "screen": Setting(full_page=False),
}
ATTEMPTS = 40
ATTEMPTS_A_PAGE = 8
# Redrawing only a part of a tile leaves specks of the last edit behind.
FLAGS = [
    *LAUNCH_FLAGS,
    "--disable-partial-raster",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
]


def planned(site: Site, seed: int) -> list[tuple[str, str]]:
    """Each pair's setting and edit. An edit that no element of the site suits is left out later."""
    rng = Random(f"{seed} {site.name}")
    layout = (
        *(
            "column_width",
            rng.choice(("add_column", "remove_column")),
            rng.choice(("add_card", "remove_card")),
        ),
        *("reorder", "reorder", "striped_row", "padding"),
    )
    edits = {
        "plain": (*REFLOWING, *STILL, *layout, *rng.sample(TWO_AT_ONCE, 2)),
        **{name: (rng.choice(REFLOWING), rng.choice(STILL)) for name in ("dark", "phone", "scale 2")},
        "screen": (*rng.sample(OVERLAYS, 2), "scrollbar"),
    }
    return [(setting, edit) for setting in SETTINGS for edit in edits[setting]]


def rendered(site: Site, work: Path, seed: int, again: bool = False) -> list[Path]:
    """The truth of each of a site's edits, as a JSON file. It names two screenshots, which lie beside it."""
    out = work / f"seed-{seed}" / site.name
    if again or not any(out.glob("*.truth")):
        root = installed(site, work / "sites" / site.name)
        out.parent.mkdir(exist_ok=True)
        # The folder takes its name only once it is whole.
        with tempfile.TemporaryDirectory(dir=out.parent) as scratch, sync_playwright() as playwright:
            for setting in SETTINGS:
                _render_setting(playwright, site, root, setting, Path(scratch, site.name), seed)
            shutil.rmtree(out, ignore_errors=True)
            Path(scratch, site.name).rename(out)
    return sorted(out.glob("*.truth"))


class _Pages:
    """A site's pages in one setting. Each is opened, and its screenshot taken, when it is first needed."""

    def __init__(self, context: BrowserContext, paths: list[Path], setting: str, out: Path) -> None:
        self.context, self.paths, self.setting, self.out = context, paths, setting, out
        self.opened: dict[Path, Page] = {}

    def get(self, number: int) -> tuple[Page, Path]:
        number, setting = number % len(self.paths), SETTINGS[self.setting]
        shot = self.out / f"{self.setting.replace(' ', '-')}-{number}.png"
        if shot not in self.opened:
            page = self.opened[shot] = self.context.new_page()
            page.goto(self.paths[number].resolve().as_uri())
            for script in ("truth.js", "edits.js"):
                page.evaluate(Path(__file__).with_name(script).read_text("utf-8"))
            page.evaluate(
                "prepare", {"tallest": setting.tallest, "dark": setting.dark, "fullPage": setting.full_page}
            )
            self.capture(page, shot)
        return self.opened[shot], shot

    def capture(self, page: Page, path: Path) -> None:
        capture_page(page, path, full_page=SETTINGS[self.setting].full_page)

    def check_unchanged(self) -> None:
        for shot, page in self.opened.items():
            now = page.screenshot(full_page=SETTINGS[self.setting].full_page)
            if not np.array_equal(load_image(shot), load_image(now)):
                raise RuntimeError(f"{page.url} looks different once its edits are undone.")


def _render_setting(playwright: Playwright, site: Site, root: Path, name: str, out: Path, seed: int) -> None:
    setting = SETTINGS[name]
    out.mkdir(exist_ok=True)
    shown = [] if setting.full_page else ["--hide-scrollbars"]
    with playwright.chromium.launch(
        executable_path=find_chromium(), args=FLAGS, ignore_default_args=shown
    ) as browser:
        context = browser.new_context(
            viewport={"width": setting.width, "height": setting.height},
            device_scale_factor=setting.scale,
            offline=True,
            # A site's own scripts would make changes that the truth does not hold.
            java_script_enabled=False,
        )
        pages = _Pages(context, [root / page for page in site.pages], name, out)
        for index, (wanted, edit) in enumerate(planned(site, seed)):
            if wanted == name:
                _render_edit(pages, edit, index, seed)
        pages.check_unchanged()


def _render_edit(pages: _Pages, edit: str, index: int, seed: int) -> None:
    """Try elements at random until the edit shows, and reflows or not as it should."""
    name = f"{index:02d}-{edit}"
    after = pages.out / f"{name}.png"
    for attempt in range(ATTEMPTS):
        page, before = pages.get(index + attempt // ATTEMPTS_A_PAGE)
        order = {
            "names": edit.split("+"),
            "seed": zlib.crc32(f"{seed} {pages.out.name} {name} {attempt}".encode()) % 2**30 + 1,
            "reflows": edit in REFLOWING if edit in (*REFLOWING, *STILL) else None,
            # A table or a button is added only once every page was searched for one of the site's own.
            "mayAdd": attempt >= ATTEMPTS_A_PAGE * len(pages.paths),
        }
        truth = None
        if page.evaluate("attempt", order):
            pages.capture(page, after)
            truth = json.loads(page.evaluate("undo"))
            if truth.pop("staged"):
                before = pages.out / f"{name}-before.png"
                pages.capture(page, before)
        page.evaluate("restore")
        if truth and _shows(before, after, truth["causes"]):
            truth |= {"edit": edit, "setting": pages.setting, "scale": SETTINGS[pages.setting].scale}
            truth |= {"before": before.name, "after": after.name}
            after.with_suffix(".truth").write_text(json.dumps(truth), "utf-8")
            return


def _shows(before: Path, after: Path, causes: list[dict]) -> bool:
    """Whether the screenshots clearly differ and, if there are two edits, do so at each."""
    old, new = (np.asarray(load_image(path), np.int16) for path in (before, after))
    if old.shape != new.shape:
        return True
    changed = np.abs(old - new) > 5
    for cause in causes if len(causes) > 1 else ():
        boxes = np.int32(cause["before"] + cause["after"]).clip(0)
        if not any(changed[y1:y2, x1:x2].any() for x1, y1, x2, y2 in boxes):
            return False
    return np.count_nonzero(changed) >= 36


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
