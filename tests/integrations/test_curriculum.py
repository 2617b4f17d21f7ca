import math
from itertools import islice
from random import Random
from statistics import geometric_mean

import pytest
from PIL import Image

from spot_diff_bench import Curriculum, InputError, gold_reply, score_reply, trl_row
from spot_diff_bench.tracks import Draft, get_track


@pytest.fixture
def undrawn(monkeypatch):
    """A simulated learner needs only the level, and hundreds of cases."""

    def make(draw):
        return Draft([Image.new("RGB", (1, 1))], "Count.", int(draw.level), draw.level)

    monkeypatch.setattr(get_track("count"), "make", make)


def learn(curriculum, limit, cases, rng):
    """The levels that a learner with this limit met, and its mean reward."""
    levels, rewards = [], []
    for case in islice(curriculum, cases):
        levels.append(case.level)
        rewards.append(float(rng.random() < 1 / (1 + math.exp(math.log(case.level / limit) / 0.2))))
        curriculum.tell(case, rewards[-1])
    return levels, sum(rewards) / cases


def test_it_follows_a_learner_up_and_down(undrawn):
    curriculum, rng = Curriculum(["count"], seed=1), Random(1)
    assert curriculum.limits == {}
    for limit in (8, 120, 25):
        learn(curriculum, limit, 80, rng)
        levels, reward = learn(curriculum, limit, 40, rng)
        assert geometric_mean(levels) == pytest.approx(limit, rel=0.3)
        assert curriculum.limits["count"] == pytest.approx(limit, rel=0.3)
        assert 0.25 < reward < 0.8


def test_a_learner_beyond_either_end_stays_at_that_end_until_it_changes(undrawn):
    curriculum, rng = Curriculum(["count"], seed=1, memory=20), Random(1)
    assert max(learn(curriculum, 0.01, 32, rng)[0][-8:]) == 1
    assert min(learn(curriculum, 1e6, 80, rng)[0][-8:]) > 500


def test_its_reward_scores_rows_and_steers_each_series_apart():
    curriculum = Curriculum(["text_read"], seed=1)
    first, *others = series = get_track("text_read").series
    for case in islice(curriculum, 2 * len(series)):
        reads = case.attributes["script"] == first
        replies = [gold_reply(case) if reads else "No idea."] * 2
        rewards = curriculum.trl_reward(completions=replies, case=[trl_row(case)["case"]] * 2)
        assert rewards == [score_reply(case, replies[0])] * 2
    limits = curriculum.limits
    assert all(limits[f"text_read:{first}"] < limits[f"text_read:{other}"] for other in others)


def test_identical_pairs_are_dealt_but_say_nothing_of_the_limit():
    curriculum = Curriculum(["change_spot"], seed=1, coords="norm1000")
    same = next(case for case in islice(curriculum, 12) if not case.truth)
    assert "0 to 1000" in same.prompt
    curriculum.tell(same, 1)
    assert curriculum.limits == {}
    curriculum.tell(next(case for case in curriculum if case.truth), 1)
    assert list(curriculum.limits) == ["change_spot"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [({"seed": 42}, "own test cases"), ({"memory": 1}, "at least 12"), ({"tracks": ["vdiff"]}, "axis")],
)
def test_bad_arguments_are_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        Curriculum(**{"seed": 1, **arguments})


@pytest.mark.parametrize("reward", [-1, 2, math.nan, None])
def test_a_reward_on_another_scale_is_refused(reward, undrawn):
    curriculum = Curriculum(["count"], seed=1)
    with pytest.raises(InputError, match="from 0 to 1"):
        curriculum.tell(next(curriculum), reward)
