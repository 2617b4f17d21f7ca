"""Declared answers are read without the prose reader, and a score counts those that were not."""

import pytest

from spot_diff_bench import load_dataset, parse_reply, run
from spot_diff_bench.answers import answers_from_prose


@pytest.mark.parametrize(
    ("kind", "reply", "answer", "from_prose"),
    [
        ("integer", "I see 3 on the left.\nAnswer: **7**\nThe 2 blue ones do not count.", 7, False),
        ("integer", "seven", 7, False),
        ("integer", '{"count": 7}', 7, False),
        ("integer", "Answer: 7\nWait, let me check. Yes, 7.", 7, False),
        ("integer", "Answer: 7\nWait, there are 8.", 8, True),
        ("integer", "Answer: 3 + 4 = 7", 7, True),
        ("integer", "There are 7 stars.", 7, True),
        ("integer", "There are 6 or 7 stars.", None, False),
        ("choice", "\\boxed{B}", "B", False),
        ("label", "Answer: Panel G", "G", False),
        ("side", "Answer: the right one is smaller", "left", True),
        ("color", "Answer: Grey.", "gray", False),
        ("text", 'Answer: "k4Rm"', "k4Rm", False),
        ("text", '{"transcription": "k4Rm"}', "k4Rm", False),
        ("text", 'It reads "k4Rm".', "k4Rm", True),
        ("boxes", "Answer:\n```json\n[\n  [1, 2, 3, 4]\n]\n```", [[1, 2, 3, 4]], False),
        ("boxes", "The two images are identical.", [], True),
        ("point", "click(x=12, y=40)", [12, 40], False),
        ("point", "The square is at (12, 40).", [12, 40], True),
        ("ui_change", 'Answer: {\n  "changed": false\n}', {"changed": False}, False),
        ("yes_no", "Yes.", "yes", False),
        ("yes_no", "No, the lid is off.", "no", True),
        ("yes_no", "Answer: Yes, it is.", "yes", True),
        ("yes_no", "Answer: yes\nWait, that's wrong.", None, False),
        ("yes_no", "Answer: yes\nWait, the answer is no.", "no", True),
        ("number", "Answer: -2.5 cm", -2.5, False),
        ("number", "It is past the 2, so the answer is 2.5.", 2.5, True),
        ("number", "It is between 2.4 and 2.6.", None, False),
        ("phrase", "Answer: a very long fire exit sign", "a very long fire exit sign", False),
        ("phrase", "The answer is Paris.", "Paris", True),
        ("phrase", "I cannot tell.", None, False),
    ],
)
def test_which_layer_reads_a_reply(kind, reply, answer, from_prose):
    with answers_from_prose() as noted:
        assert parse_reply(kind, reply) == answer
    assert bool(noted) == from_prose


@pytest.mark.parametrize(("in_prose", "warned"), [(0, False), (1, False), (6, True)])
def test_a_score_counts_its_answers_from_prose_and_warns_of_many(cli, tmp_path, in_prose, warned):
    chosen = {"tracks": ["relative_size"], "limit": 12}
    wordy = {case.images[0].png() for case in load_dataset(**chosen)[:in_prose]}

    def ask(question):
        return "The left one is larger." if question.images[0] in wordy else "Answer: left"

    score = run(ask, out=tmp_path, **chosen)
    assert score.tracks["relative_size"].from_prose == in_prose
    assert any("asked for (relative_size 50%)" in warning for warning in score.warnings) == warned
    assert len(score.warnings) == warned
    assert (f"{in_prose} of 12 answers had to be read" in cli("score", tmp_path).output) == bool(in_prose)
