import pytest

from spot_diff_bench import load_dataset


@pytest.fixture(scope="package")
def lite():
    return load_dataset()
