"""Causes named from the page, on real screenshots."""

import shutil

import pytest

from spot_diff_bench import capture_page, diff_images
from tests.diff.screens import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def test_a_file_of_another_image_is_ignored(browser, tmp_path):
    page = browser.new_page(viewport={"width": 200, "height": 100})
    for name in "ab":
        page.set_content(name)
        capture_page(page, tmp_path / f"{name}.png", full_page=True)
    assert not diff_images(tmp_path / "a.png", tmp_path / "b.png").notes
    shutil.copy(tmp_path / "a.png.elements", tmp_path / "b.png.elements")
    assert "belongs to another image" in diff_images(tmp_path / "a.png", tmp_path / "b.png").describe()
