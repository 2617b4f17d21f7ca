import pytest

from spot_diff_bench import eyechart
from tests.reports.conftest import browser, visit  # noqa: F401
from tests.support.observer import Observer


@pytest.fixture(scope="package")
def charts(tmp_path_factory):
    """Two finished charts on other seeds: one model sees 6 levels of colour, and the other 24."""
    root = tmp_path_factory.mktemp("charts")
    for name, limit, seed in (("sharp", 6, 1), ("dull", 24, 2)):
        observer = Observer(root / name, lambda level, limit=limit: level >= limit)
        eyechart(observer, root / name, model=name, tracks=["odd_color"], calls=24, seed=seed)
    return root / "sharp", root / "dull"
