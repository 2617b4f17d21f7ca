"""Every built-in track asks the same task in three wordings, and the baselines follow each."""

import asyncio
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import pytest

from spot_diff_bench import Question, Reply, load_dataset, parse_reply
from spot_diff_bench.core.case import COORDS
from spot_diff_bench.models.blind import blind
from spot_diff_bench.review.gate import gated_reply
from spot_diff_bench.tracks import (
    BUILT_IN,
    OWN,
    Draw,
    Slot,
    Track,
    Variant,
    get_track,
    track_of,
    track_of_prompt,
)
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle
from spot_diff_bench.tracks.prompts import for_a_person

WORDINGS = ("standard", "described", "plain")
IMPORTED = Path(__file__).parents[1] / "releases" / "0.2.0" / "datasets" / "own"
UNGUESSED = ("own_number", "own_date", "own_text")
every_track = pytest.mark.parametrize("name", BUILT_IN + OWN)


@cache
def cases_of(name):
    if name == "own_date":
        (case,) = cases_of("own_text")
        prompt = get_track(name).prompt("When is it due?", case.size)
        return [replace(case, track=name, prompt=prompt, truth="2026-01-02")]
    if name in OWN:
        return load_dataset(IMPORTED, tracks=[name], limit=2)
    if name in ("diffspot", "vdiff"):
        fine = load_dataset(split="hard", tracks=[name], limit=1) if name == "diffspot" else []
        return [*load_dataset(tracks=[name], limit=2), *fine]
    return [make_case(Draw(11, name, index, get_track(name).axis.levels[0])) for index in range(2)]


def asked(case, wording, **settings):
    return track_of(case).wordings(case, Variant(wording=wording, **settings))[0]


def outcome(case, wording, text, ending="stop"):
    return grade_reply(case, wording, Reply(text, ending))


@every_track
def test_each_wording_states_the_same_task(name):
    for case in cases_of(name):
        track = track_of(case)
        assert asked(case, "standard").prompt == case.prompt
        for coords in COORDS:
            prompts = [asked(case, wording, coords=coords).prompt for wording in WORDINGS]
            assert len(set(prompts)) == 3
            assert {track_of_prompt(prompt).name for prompt in prompts} == {name}
            standard, *others = (replace(track.task_in(prompt), pieces=()) for prompt in prompts)
            assert others == [standard, standard]


@every_track
def test_only_the_standard_wording_has_a_placeholder(name):
    for case in cases_of(name):
        for wording in (asked(case, "described"), asked(case, "plain")):
            assert not re.search(r"[<>{}\[\]]|Answer:", wording.prompt)
            assert outcome(case, wording, wording.prompt.rpartition("\n")[2]).grade.score == 0


@every_track
@pytest.mark.parametrize("wording", WORDINGS)
def test_the_gold_reply_earns_full_marks_and_blind_is_understood(name, wording):
    for case in cases_of(name):
        for coords in COORDS:
            for each in track_of(case).wordings(case, Variant(coords, circular=True, wording=wording)):
                gold = each.write(case.truth)
                for reply in (gold, gold.removeprefix("Answer:"), gold.removeprefix("Answer:") + "."):
                    assert outcome(case, each, reply).grade.score == 1, reply
                guess = blind(Question(each.prompt, (), each.no_difference))
                assert outcome(case, each, guess).status == "answered" or name in UNGUESSED


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_oracle_gives_one_reply_under_every_wording(name):
    case = cases_of(name)[0]
    wordings = [asked(case, wording, coords="norm1000_yx") for wording in WORDINGS]
    (reply,) = {pixel_oracle(wording.question(case)) for wording in wordings}
    assert outcome(case, wordings[-1], reply).grade.score == 1 or name == "diffspot"


@every_track
def test_a_prompt_that_a_user_edited_is_sent_as_it_is(name):
    case = cases_of(name)[0]
    edited = replace(case, prompt=case.prompt + "\nTake care: {target} may be hidden.")
    assert {asked(edited, wording).prompt for wording in WORDINGS} == {edited.prompt}


def test_an_imported_question_keeps_its_words_and_its_options_rotate():
    track, options = get_track("own_choice"), ["one {x}", "two\nlines"]
    question = f"{track.marker}\nA. A list of its own\nB. Which $one?\nA. one {{x}}\nB. two\nlines"
    case = replace(cases_of("own_choice")[0], truth="B", attributes={"options": options})
    case = replace(case, prompt=track.prompt(question, case.size))
    first, second = track.wordings(case, Variant(circular=True, wording="plain"))
    assert first.prompt == f"{question}\n{track.marker}\nReply with its letter only."
    assert "B. Which $one?\nA. two\nlines\nB. one {x}\n" in second.prompt
    assert (first.read("B"), second.read("A")) == ("B", "B")


@pytest.mark.parametrize("name", ["count", "text_read", "shift", "point", "own_point"])
def test_a_person_is_not_told_how_to_write_a_reply(name):
    case = cases_of(name)[0]
    for wording in WORDINGS:
        shown = for_a_person(track_of(case).task_in(asked(case, wording).prompt))
        assert track_of(case).marker in shown
        assert not re.search("Answer|Reply|pixels wide", shown)


BOX = [10, 20, 30, 40]
CHANGE = {"changed": True, "property": "color", "box": BOX, "text": "Sign in"}


@pytest.mark.parametrize(
    ("name", "reply", "answer"),
    [
        ("text_read", " tn7LhTEy.", "tn7LhTEy"),
        ("text_read", ' The text is "tn7LhTEy".', "tn7LhTEy"),
        ("text_read", ' The word is "SUPER."', "SUPER"),
        ("text_read", ' 明祖\n\nThe characters form a name, "Mingzu".', None),
        ("text_read", ' 児童\n\nThe characters are "児童" which means "young" in English.', "児童"),
        ("text_read", " 1234567890\n\nThe text is a random code of digits.", "1234567890"),
        ("text_read", "tn7LhTEy\n\nOn second thought the third one is a T.\nAnswer: tnTLhTEy", "tnTLhTEy"),
        ("text_read", "tn7LhTEy\n\nThat is wrong, and I cannot read it.", None),
        ("text_read", "Transcription\n\nThe text reads tn7LhTEy.", "tn7LhTEy"),
        ("text_read", "Sorry\n\nThe image is too small.", None),
        ("text_read", " The text is a random sequence of common Chinese characters.", None),
        ("text_read", " The image is blank.", None),
        ("count", " 7.", 7),
        ("count", " 7\n\nThere are also 3 purple hexagons.", 7),
        ("count", "1.\nFirst I look at the top row.\nIn all, the answer is 7.", 7),
        ("count", "2.\nLook at each row. There are 7 in total.", None),
        ("color", " Gray.", "gray"),
        ("relative_size", " Left one.", "left"),
        ("relative_size", " Left or right.", None),
        ("shift", " G.", "G"),
        ("change_spot", " None.", []),
        ("change_spot", "[10, 20, 30, 40]", [BOX]),
        ("change_spot", "[10, 20, 30, 40], [10, 20, 30, 41]", [BOX, [10, 20, 30, 41]]),
        ("change_spot", "[10, 20, 30, 40]\n[10, 20, 30, 41]", [BOX, [10, 20, 30, 41]]),
        ("diffspot", " Unchanged.", {"changed": False}),
        ("diffspot", "property: color\nbox: [10, 20, 30, 40]\ntext: Sign in", CHANGE),
    ],
)
def test_replies_to_the_plain_wording(name, reply, answer):
    assert asked(cases_of(name)[0], "plain").read(reply) == answer


@pytest.mark.parametrize(
    ("wording", "reply", "status"),
    [
        ("plain", "明空\n\nThe text is written in Chinese and is located at", "answered"),
        ("standard", "明空\n\nThe text is written in Chinese and is located at", "truncated"),
        ("plain", "明祖祖祖祖祖", "truncated"),
        ("plain", "明空\n\nBut wait, the second one is", "truncated"),
        ("plain", "Hmm\nThe text could be", "truncated"),
    ],
)
def test_a_bare_answer_stands_if_the_cap_only_cut_the_talk_after_it(wording, reply, status):
    case = cases_of("text_read")[0]
    assert outcome(case, asked(case, wording), reply, "length").status == status


@pytest.mark.parametrize("coords", COORDS)
def test_molmos_points_are_on_their_own_grid(coords):
    def read(reply):
        return parse_reply("point", reply, (2000, 500), coords)

    rng = Random(0)
    for x, y in ((rng.randrange(1000), rng.randrange(1000)) for _ in range(10)):
        tag = f'<points coords="1 1 {x:03} {y:03}">'
        for reply in (
            tag,
            f"Answer: {tag}",
            f"{tag}the red square</points>",
            f"It is here: {tag}it</points>",
        ):
            assert read(reply) == [2 * x, y / 2]
    assert read('<points coords="1 1 523 412 2 100 200">squares</points>') is None
    assert read('<points coords="1 1 523 412">a</points> <points coords="1 1 5 4">b</points>') is None
    assert read('<points coords="523 412">') is None


class Rising(Track):
    name, summary, marker, kind = "rising", "Say whether a line rises.", "line rise", "yes_no"

    def make(self, draw):
        raise NotImplementedError


def test_a_track_of_another_package_falls_back_to_its_own_prompt():
    track, case = (
        Rising(),
        replace(cases_of("count")[0], prompt="Does the red line rise? Answer: <yes or no>"),
    )

    def prompts():
        return [track.wordings(case, Variant(wording=wording))[0].prompt for wording in WORDINGS]

    assert prompts() == [case.prompt] * 3
    track.prompt_slots = {"target": Slot(r"(?<=Does the )\w+")}
    track.prompt_templates = {
        "standard": "Does the {target} line rise? Answer: <yes or no>",
        "plain": "Does the {target} line rise?",
    }
    assert track.task(case).target == "red"
    assert prompts() == [case.prompt, case.prompt, "Does the red line rise?"]


@pytest.mark.parametrize("name", ["change_spot", "vdiff"])
def test_the_gate_passes_on_the_plain_wording(name):
    case = next(case for case in load_dataset(tracks=[name], limit=8) if case.images[0] != case.images[1])
    wording = asked(case, "plain", coords="norm1000_yx")

    async def ask(question):
        assert "There is no difference" not in question.prompt
        assert track_of(case).task_in(question.prompt).coords == track_of(case).task_in(wording.prompt).coords
        return Reply(pixel_oracle(question))

    assert grade_reply(case, wording, asyncio.run(gated_reply(wording.question(case), ask))).grade.score == 1
