"""Reports are passed on, so they hold no path of the machine that wrote them."""

from tests.support.running import png


def test_no_report_names_the_folders_above_the_project(cli, tmp_path, monkeypatch):
    home = tmp_path / "alice"
    for folder, shade in ((home / "before", 1), (home / "project/after", 200)):
        folder.mkdir(parents=True)
        (folder / "changed.png").write_bytes(png(shade))
        (folder / "broken.png").write_bytes(bytes([shade]))
    (home / "project/after/added.png").write_bytes(b"no image")
    monkeypatch.chdir(project := home / "project")
    reports = {"--out": project / "page.html", "--junit": project / "a.xml", "--markdown": project / "a.md"}
    options = [word for pair in reports.items() for word in pair]
    result = cli("diff", home / "before", project / "after", *options, "--overlays", project / "o", "--json")
    for text in (result.stdout, *(path.read_text("utf-8") for path in reports.values())):
        assert "broken.png is not a PNG" in text
        assert "alice" not in text
    assert "[[ATTACHMENT|o/changed.diff.png]]" in reports["--junit"].read_text("utf-8")
