"""What the repository says about this release."""

import re
from datetime import date

from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
from ruamel.yaml import YAML

from tests.support.facts import ROOT

VERSION = (ROOT / "VERSION").read_text().strip()


def test_the_citation_has_the_version_and_its_date():
    citation = YAML(typ="safe").load(ROOT / "CITATION.cff")
    assert citation["version"] == VERSION
    assert date.fromisoformat(citation["date-released"]) >= date(2027, 1, 2)


def test_the_package_declares_every_licence_of_its_images_and_ships_each_notice():
    declared = ProjectMetadata(str(ROOT), PluginManager()).core
    packs = ROOT / "spot_diff_bench" / "tracks" / "probes" / "packs"
    rows = [line.split(" | ") for line in (packs / "CREDITS.md").read_text("utf-8").splitlines()]
    terms = {row[0].strip("|` "): row[4] for row in rows if row[0].endswith(".webp`")}
    assert terms.keys() == {file.name for file in packs.glob("*/*")}
    notices = (packs / "LICENSES.txt").read_text("utf-8")
    for term in {
        re.sub("^(icons|photo) |,.*", "", each) for text in terms.values() for each in text.split("; ")
    }:
        name = "LicenseRef-Public-Domain" if term == "public domain" else term.replace(" ", "-")
        assert name in declared.license_expression.split(" AND ")
        assert term == "public domain" or re.search(f"^{re.escape(term)}", notices, re.MULTILINE)
    files = (file.relative_to(ROOT) for file in (ROOT / "spot_diff_bench").rglob("*") if file.is_file())
    named = {file.as_posix() for file in files if re.search("(?i)licen[sc]e|credits|OFL\\.", str(file))}
    assert named | {"LICENSE"} == set(declared.license_files)
