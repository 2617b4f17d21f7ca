import json
from pathlib import Path

import pytest

from tests.releases.surface import surface

SURFACES = sorted(Path(__file__).parent.glob("*/surface.json"))


@pytest.mark.parametrize("file", SURFACES, ids=lambda file: file.parent.name)
def test_all_that_a_release_offered_is_still_offered(file):
    then, now = json.loads(file.read_bytes()), surface()
    gone = [name for name in then if name not in now]
    gone += [f"{name}: {part}" for name in then for part in then[name] if part not in now.get(name, ())]
    assert gone == []
