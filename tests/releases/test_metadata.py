"""What the repository says about this release."""

from datetime import date

from ruamel.yaml import YAML

from tests.support.facts import ROOT

VERSION = (ROOT / "VERSION").read_text().strip()


def test_the_citation_has_the_version_and_its_date():
    citation = YAML(typ="safe").load(ROOT / "CITATION.cff")
    assert citation["version"] == VERSION
    assert date.fromisoformat(citation["date-released"]) >= date(2027, 1, 2)
