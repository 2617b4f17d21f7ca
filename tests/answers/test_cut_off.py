"""A reply that the token cap cut off is an answer only if it had finished declaring one."""

import pytest

from spot_diff_bench import Reply, load_dataset, parse_reply
from spot_diff_bench.tracks import Wording
from spot_diff_bench.tracks.grading import grade_reply

COUNT = Wording("How many?", lambda text: parse_reply("integer", text), "Answer: {}".format)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("So the answer is 3. Wait, let me count", ("truncated", None)),
        ("So the answer is 3. Now the other", ("truncated", None)),
        ("Answer: 3\nLet me recount them", ("truncated", None)),
        ("I must end with Answer: <number>\nThere are 3 stars. Next", ("truncated", None)),
        ("<think>Answer: 3\n</think>There are 3 stars. Next", ("truncated", None)),
        ("Answer: 3\nThey are near the", ("answered", 3)),
        ("Wait, it is 3.\n\\boxed{3}", ("answered", 3)),
    ],
)
def test_cut_off_reply(reply, expected):
    (case,) = load_dataset(tracks=["count"], limit=1)
    outcome = grade_reply(case, COUNT, Reply(reply, "length"))
    assert (outcome.status, outcome.answer) == expected
