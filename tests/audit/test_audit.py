from dataclasses import replace

import pytest
from PIL import Image

from spot_diff_bench import load_dataset
from spot_diff_bench.core.images import Picture
from spot_diff_bench.datasets.audit import audit_cases
from spot_diff_bench.datasets.records import write_cases


def leaks(cases):
    (result,) = audit_cases(cases)
    return {shortcut.name for shortcut in result.shortcuts if shortcut.leaks}


@pytest.fixture
def sides():
    return load_dataset(tracks=["relative_size"])


def test_the_shipped_cases_pass(cli):
    result = cli("audit")
    assert (result.exit_code, result.output.count("cases, pass")) == (0, 8), result.output


def test_a_commonest_answer_is_caught(sides):
    assert "commonest answer" in leaks([replace(case, truth="left") for case in sides])


def test_answers_that_alternate_are_caught(sides):
    left, right = ([case for case in sides if case.truth == side] for side in ("left", "right"))
    assert "index modulo 2" in leaks([case for pair in zip(left, right, strict=True) for case in pair])


def test_sides_that_are_dealt_in_pairs_count_as_half_as_many_cases(sides):
    left, right = ([case for case in sides if case.truth == side][:24] for side in ("left", "right"))
    # One shuffle in 88 puts the left first in 18 or more of 24 pairs, and the audit tries many guessers.
    pairs = [
        pair[:: -1 if n in (1, 6, 8, 15, 17, 22) else 1]
        for n, pair in enumerate(zip(left, right, strict=True))
    ]
    (result,) = audit_cases([case for pair in pairs for case in pair])
    (parity,) = (shortcut for shortcut in result.shortcuts if shortcut.name == "index modulo 2")
    assert (parity.score, parity.leaks) == (0.75, False)
    assert parity.p_value == pytest.approx(len(result.shortcuts) / 88, rel=0.01)


def test_sorted_answers_are_caught(sides):
    assert "index" in leaks(sorted(sides, key=lambda case: case.truth))


def test_a_hint_in_the_prompt_is_caught(sides):
    hints = {"left": " Look closely.", "right": " Take care."}
    assert leaks([replace(case, prompt=case.prompt + hints[case.truth]) for case in sides]) == {
        "the prompt's words"
    }


def test_a_telling_file_size_is_caught(sides):
    def padded(case):
        return (
            Picture(case.images[0].digest, case.images[0].png() + bytes(50_000 * (case.truth == "left"))),
        )

    assert leaks([replace(case, images=padded(case)) for case in sides]) == {"file size"}


def test_a_cue_that_a_track_names_is_caught(sides):
    def fixed_reference(index, case):
        image = Image.new("RGB", (400, 200), "white")
        image.paste("red", (10, 10, 60 + index + 70 * (case.truth == "left"), 110))
        image.paste("red", (210, 10, 325, 110))
        return replace(case, images=(Picture.from_image(image),))

    assert "the left shape's size" in leaks([fixed_reference(*item) for item in enumerate(sides)])


def test_faint_and_mislabelled_pairs_are_named():
    changed = [case for case in load_dataset(tracks=["change_spot"], limit=8) if case.truth]
    faint = changed[0].images[0].open()
    faint.putpixel((5, 5), tuple(value ^ 1 for value in faint.getpixel((5, 5))))
    cases = [
        replace(changed[0], images=(changed[0].images[0], Picture.from_image(faint))),
        replace(changed[1], images=changed[1].images[:1] * 2),
        replace(changed[2], truth=[]),
    ]
    flaws = audit_cases(cases)[0].flaws
    for flaw, words in zip(flaws, ("too faint", "images are identical", "images differ"), strict=True):
        assert words in flaw


def test_a_duplicate_fails_the_command(cli, tmp_path):
    cli("generate", "--out", tmp_path, "--track", "color", "--n", 6)
    cases = load_dataset(tmp_path)
    write_cases(tmp_path / "color" / "cases.jsonl", [*cases, replace(cases[2], id="again")], with_images=True)
    result = cli("audit", tmp_path)
    assert (result.exit_code, "again: a duplicate of color-0002" in result.output) == (1, True)
