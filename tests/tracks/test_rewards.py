"""A trainer pays nothing for a draft inside reasoning that was cut off."""

from functools import cache

import pytest

from spot_diff_bench import Curriculum, gold_reply, load_dataset, trl_reward, trl_row, verl_reward

END = 2


@cache
def row():
    (case,) = load_dataset(tracks=["count"], limit=1)
    return case.truth, trl_row(case)["case"]


def under_trl(reward, replies, tokens=None):
    truth, case = row()
    completions = [[{"role": "assistant", "content": reply.format(truth)}] for reply in replies]
    return reward(completions=completions, completion_ids=tokens, case=[case] * len(replies))


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Maybe\nAnswer: {}\nbut let me look once more at the", 0),
        ("Maybe\nAnswer: {}\nLet me go over the top row.", 0),
        ("Maybe\nAnswer: {} if I count the one at the", 0),
        ("I count {} of them. Let me look once more at the", 0),
        ("Let me see.\nThere are {}.", 0),
        ("<think>Maybe\nAnswer: {}", 0),
        ("Let me see.\nAnswer: {}", 1),
        ("Let me see.\n<answer>{}</answer>", 1),
        ("Let me see.\n\\boxed{{{}}}", 1),
        ("Maybe 99\n</think>\nAnswer: {}\nThey are spread out", 1),
        ("Answer: {}\nThey are spread out", 1),
        ("There are {}.", 1),
        ("{}", 1),
    ],
)
def test_from_the_text_alone(reply, expected):
    truth, case = row()
    assert verl_reward("spot_diff_bench/count", reply.format(truth), case) == expected
    assert under_trl(trl_reward, [reply, reply], [[5, 6], [5, 6]]) == [expected] * 2


def test_trls_tokens_show_which_completions_hit_the_cap():
    draft, wordy = "Maybe\nAnswer: {}", "I see them.\nAnswer: {}\nThey are spread out"
    tokens = [[5, 6, 7, 8], [5, 6, 7, END], [5, END]]
    for reward in (trl_reward, Curriculum(["count"], seed=7).trl_reward):
        assert under_trl(reward, [draft, draft, wordy], tokens) == [0, 1, 1]
    assert under_trl(trl_reward, [draft, draft], [[5, 6], [5, 7]]) == [0, 0]


def test_every_gold_reply_is_paid():
    for case in load_dataset(limit=2):
        assert verl_reward("spot_diff_bench/", gold_reply(case), trl_row(case)["case"]) == 1
