import pytest

from spot_diff_bench import Question, diff_images
from spot_diff_bench.core.case import COORDS
from spot_diff_bench.tracks import Draw, Variant, get_track
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle.solvers.change_spot import answer


@pytest.mark.parametrize("index", range(16))
def test_the_oracle_earns_full_marks_in_each_convention_and_moves_are_exact(index):
    track, case = get_track("change_spot"), make_case(Draw(3, "change_spot", index))
    images = tuple(image.png() for image in case.images)
    (wording,) = track.wordings(case, Variant(coords=COORDS[index % len(COORDS)]))
    assert track.grade(case, wording.read(answer(Question(wording.prompt, images)))).score == 1
    changes = dict(zip(map(tuple, case.truth), case.attributes["changes"], strict=True))
    for region in diff_images(*images).regions:
        if region.kind == "moved":
            assert changes[region.box] == {"kind": "moved", **region.details}
