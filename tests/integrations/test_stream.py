from itertools import islice

import pytest

from spot_diff_bench import BenchError, generate, gold_reply, load_dataset, run, score_reply, stream


def test_the_stream_is_seeded_lazy_and_rewards_the_truth():
    def first(seed, start=0):
        return list(islice(stream(["count"], seed=seed, levels=[5, 30], start=start), 4))

    cases = first(1)
    assert cases == first(1) != first(2)
    assert sorted(case.level for case in cases) == [5, 5, 30, 30]
    assert [score_reply(case, f"Answer: {case.truth + error}") for case in cases for error in (0, 1)] == [
        1,
        0,
    ] * 4
    assert first(1, start=10**12)[0].images[0].open().size == (896, 672)


def test_workers_share_one_stream_and_each_sees_every_track():
    def part(n, **share):
        return list(islice(stream(seed=3, levels={"color": [4], "relative_size": [1.5]}, **share), n))

    whole = part(16)
    assert len({case.id for case in whole}) == 16
    for rank in (0, 1):
        assert part(8, start=rank, step=2) == whole[rank::2]
        assert {case.level for case in whole[rank::2]} == {4, 1.5}


def test_it_makes_the_cases_that_generate_makes(tmp_path):
    generate(tmp_path, tracks=["color"], n=3, seed=9)
    assert list(islice(stream(["color"], seed=9), 3)) == load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"seed": 42}, "own test cases"),
        ({"seed": "42"}, "whole number"),
        ({"seed": 1, "coords": "percent"}, "no box convention"),
        ({"seed": 1, "tracks": ["count"], "levels": [1000]}, "from 1 to 600"),
        ({"seed": 1, "tracks": ["count"], "levels": {"color": [4]}}, "does not hold"),
    ],
)
def test_bad_arguments_are_refused_before_the_first_case(arguments, words):
    with pytest.raises(BenchError, match=words):
        stream(**arguments)


def test_a_case_remembers_the_convention_that_its_prompt_asks_for(tmp_path):
    options = {"seed": 4, "levels": {"change_spot": [64], "point": [8], "count": [3]}}
    plain, cases = (list(islice(stream(**options, coords=coords), 3)) for coords in ("pixel", "norm1000_yx"))
    for before, case in zip(plain, cases, strict=True):
        if case.track == "count":
            assert case == before
            continue
        assert case.prompt.count("0 to 1000") == 1 and "] in pixels" not in case.prompt
        assert gold_reply(case) == gold_reply(before, coords="norm1000_yx")
        assert (score_reply(case, gold_reply(case)), score_reply(case, gold_reply(before))) == (1, 0)
        with pytest.raises(BenchError, match="asks for norm1000_yx, not pixel"):
            score_reply(case, "", coords="pixel")

    # A run words such cases anew, so that what it asks and what it reads agree.
    asked = []
    run(lambda question: asked.append(question.prompt) or "No idea.", cases, tmp_path, probe=False)
    assert sorted(asked) == sorted(case.prompt for case in plain)
