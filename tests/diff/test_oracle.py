from itertools import islice

import pytest

from spot_diff_bench import diff_images, run, stream
from tests.support.facts import COORDS


@pytest.mark.parametrize("coords", COORDS)
def test_the_oracle_earns_full_marks_in_each_convention_and_moves_are_exact(coords, tmp_path):
    cases = list(islice(stream(["change_spot"], seed=3, start=COORDS.index(coords), step=len(COORDS)), 4))
    assert run("pixel_oracle", cases, tmp_path, coords=coords).tracks["change_spot"].score == 1
    for case in cases:
        changes = dict(zip(map(tuple, case.truth), case.attributes["changes"], strict=True))
        for region in diff_images(*case.images).regions:
            if region.kind == "moved":
                assert changes[region.box] == {"kind": "moved", **region.details}
