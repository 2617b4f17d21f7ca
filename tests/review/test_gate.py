import asyncio

import numpy as np
import pytest

from spot_diff_bench import CallFailed, Question, Reply, score_reply
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.review.gate import MAX_CLOSE_UPS, gated_reply
from spot_diff_bench.tracks import Draw, Task, Variant, get_track
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle
from tests.review.scenes import BEFORE, CROWDED, MOVED, scene


def gate(question, *replies):
    """The gate's reply, and the questions that it asked of a model that gives these replies in turn."""
    asked = []

    async def ask(inner):
        asked.append(inner)
        reply = replies[len(asked) - 1]
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, Reply) else Reply(reply(inner) if callable(reply) else reply)

    return asyncio.run(gated_reply(question, ask)), asked


def test_the_same_pixels_need_no_call():
    assert gate(Question("Boxes?", (BEFORE, BEFORE), "Answer: []")) == (Reply("Answer: []"), [])


@pytest.mark.parametrize("images", [(BEFORE,), (BEFORE, BEFORE)])
def test_a_question_that_the_gate_cannot_help_is_asked_as_it_is(images):
    question = Question("How many?", images)
    assert gate(question, "1") == (Reply("1"), [question])


def test_a_difference_comes_with_facts_and_an_enlarged_close_up():
    reply, [asked] = gate(Question("What changed?", (BEFORE, MOVED), "Answer: []"), "It moved.")
    assert reply.text == "It moved."
    assert "box [100, 60, 124, 80]" in asked.prompt
    assert "moved 4 px right" in asked.prompt
    assert asked.prompt.endswith("What changed?")
    assert asked.no_difference is None
    assert asked.images[:2] == (BEFORE, MOVED)
    assert asked.labels[2] == "Close-up of region 1:"
    blue = (np.asarray(decode_png(asked.images[2])) == (0, 0, 255)).all(axis=2)
    assert blue.sum() == 2 * (20 * 4) ** 2


@pytest.mark.parametrize(
    ("coords", "box"),
    [("norm1000_yx", "[200.0, 250.0, 266.7, 310.0]"), ("norm1", "[0.25, 0.2, 0.31, 0.2667]")],
)
def test_boxes_are_given_in_the_prompts_convention(coords, box):
    prompt = get_track("change_spot").prompt_for(Task(size=(400, 300), coords=coords))
    _, [asked] = gate(Question(prompt, (BEFORE, MOVED)), "x")
    assert f"box {box}" in asked.prompt


def test_the_no_difference_option_is_taken_away():
    prompt = "Which?\nA. It moved.\nB. No difference.\nC. It grew.\nAnswer: <letter>"
    _, [asked] = gate(Question(prompt, (BEFORE, MOVED), "Answer: B"), "A")
    assert asked.prompt.endswith("Which?\nA. It moved.\nC. It grew.\nAnswer: <letter>")


@pytest.mark.parametrize(
    ("no_difference", "denial"),
    [
        ("Answer: B", "I pick **B**."),
        ("Answer: []", "I see no differences."),
        ('Answer: {"changed": false}', "Changed: no"),
        ("The two screenshots are identical.", "Nothing changed."),
    ],
)
def test_a_denial_is_asked_about_once_more_and_then_stands(no_difference, denial):
    reply, asked = gate(Question("?", (BEFORE, MOVED), no_difference), denial, denial)
    assert reply.text == denial
    assert "They are not" in asked[1].prompt.partition("\n")[0]


def test_an_answer_with_no_box_is_no_denial():
    answer = 'No changes elsewhere.\nAnswer: {"changed": true, "property": "color", "box": [], "text": "Buy"}'
    reply, asked = gate(Question("?", (BEFORE, MOVED), 'Answer: {"changed": false}'), answer, "Another.")
    assert (reply.text, len(asked)) == (answer, 1)


def test_a_denial_is_one_whatever_the_server_calls_a_finished_reply():
    assert gate(Question("?", (BEFORE, MOVED), "Answer: []"), Reply("[]", "eos"), "x")[0].text == "x"


def test_a_cut_off_reply_stays_cut_off_and_a_failure_stays_a_failure():
    question = Question("?", (BEFORE, MOVED), "Answer: []")
    assert gate(question, Reply("[]", "length"))[0].finish_reason == "length"
    with pytest.raises(CallFailed):
        gate(question, CallFailed("down"))


def test_images_are_capped_and_calls_can_be_repeated():
    question = Question("?", (BEFORE, CROWDED), "Answer: []")
    [asked], [again] = gate(question, "x")[1], gate(question, "x")[1]
    assert asked == again
    assert len(asked.images) == len(asked.labels) == 2 + MAX_CLOSE_UPS
    assert "There are also 6 smaller regions." in asked.prompt


def test_a_large_region_gets_an_enlarged_detail():
    _, [asked] = gate(Question("?", (scene(), scene((20, 20), side=260))), "x")
    assert asked.labels[2:] == ("Close-up of region 1:", "Enlarged detail of region 1:")


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (401, 300)])
def test_images_of_any_two_sizes_get_close_ups_that_no_provider_shrinks(size):
    _, [asked] = gate(Question("?", (BEFORE, scene(size=size))), "x")
    assert "size changed" in asked.prompt
    assert max(max(decode_png(png).size) for png in asked.images[2:]) <= 1120


@pytest.mark.parametrize("name", ["change_spot", "vdiff"])
def test_the_oracle_keeps_its_score_behind_the_gate(name):
    case = make_case(Draw(7, name, 1))
    question = get_track(name).wordings(case, Variant())[0].question(case)
    reply, _ = gate(question, pixel_oracle, pixel_oracle)
    assert score_reply(case, reply.text) == score_reply(case, pixel_oracle(question)) == 1
