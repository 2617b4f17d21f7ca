"""The one place that reads the freeze. All below `api/` is handed the split that it works on."""

from functools import cache

from spot_diff_bench.datasets.freeze import Freeze, read_freeze


@cache
def load_freeze() -> Freeze:
    return read_freeze()
