from itertools import count

import pytest
from PIL import Image

from spot_diff_bench import import_cases, load_dataset


@pytest.fixture
def photos(tmp_path):
    """A folder with p0.png to p11.png, each 80 by 60 and of another colour."""
    for n in range(12):
        Image.new("RGB", (80, 60), (20 * n, 90, 200)).save(tmp_path / f"p{n}.png")
    return tmp_path


@pytest.fixture
def bring(photos):
    """Imports a file's text or bytes, and gives its cases in the order of its rows."""
    numbers = count()

    def bring(content, name="q.csv", **options):
        (photos / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        bring.imported = import_cases(photos / name, photos / f"out{next(numbers)}", **options)
        return sorted(load_dataset(bring.imported.path), key=lambda case: case.id)

    return bring
