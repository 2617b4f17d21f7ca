"""`shrink` against models whose limits are known."""

import io
import json
import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from spot_diff_bench import InputError, Reply, Usage, import_cases, score, shrink
from spot_diff_bench.runs.size_search import Search
from spot_diff_bench.scoring.loss import least_images, loss_of
from spot_diff_bench.tracks.own import same_answer
from tests.reports.svg import words
from tests.support.fault_server import FaultServer, completion, error
from tests.support.invoices import N, save_invoices, total_on
from tests.support.running import lines


@pytest.fixture(scope="module")
def invoices(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shrink")
    import_cases(save_invoices(folder / "invoices"), folder / "cases")
    return folder


def reading(least_side, tokens=lambda image: image.width * image.height // 100):
    def reply(question):
        image = Image.open(io.BytesIO(question.images[0]))
        total = total_on(image) if image.width >= least_side else 1000
        return Reply(f"Answer: {total}", usage=Usage(tokens(image), 0))

    return reply


def test_it_finds_the_size_and_then_the_quality_through_an_api(invoices, tmp_path, cli, caplog):
    def provider(request):
        image = Image.open(io.BytesIO(request.images[0]))
        # The first step of a JPEG's table is 27 at quality 30, and 16 at 50.
        coarse = image.format == "JPEG" and image.quantization[0][0] > 20
        reply = reading(999 if coarse else 190)(request.question)
        return completion(
            reply.text, usage={"prompt_tokens": reply.usage.input_tokens, "completion_tokens": 0}
        )

    with FaultServer(provider) as server:
        command = [
            "shrink",
            "--adapter",
            "openai",
            "--model",
            "m",
            "--base-url",
            server.url,
            "--price",
            "1,1",
        ]
        command += ["--dataset", invoices / "cases", "--out", tmp_path / "out"]
        assert (
            f"{5 * N + 3} requests" in cli(*command, "--dry-run").stdout and not (tmp_path / "out").exists()
        )
        first, asked, again = cli(*command), len(server.requests), cli(*command)
    assert first.stdout.startswith(
        f"Send images at 210 px on their longer side, as JPEG of quality 50. That lost 0 of {N} answers, "
        "so with 95% confidence it loses at most 4.6% of all answers.\n"
        "It costs $220 for a million images, in place of $800.\n"
        "A call takes 220 input tokens, in place of 800.\nThe JPEG quality saves neither bytes nor tokens"
    )
    assert asked == len(server.requests) <= 5 * N
    assert again.stdout == first.stdout and "Nothing was asked" in caplog.text
    stored = json.loads((tmp_path / "out/shrink.json").read_bytes())
    assert (stored["max_side"], stored["jpeg_quality"], stored["calls"]) == (210, 50, asked)
    assert "At 210 px at quality 30: <b>1000" in (tmp_path / "out/report.html").read_text("utf-8")
    assert Image.open(tmp_path / "out/shrink.png").width > 1000
    assert (tmp_path / "out/shrink.pdf").read_bytes().startswith(b"%PDF")
    assert (
        f"{N} cases, {asked} calls, {stored['date']}. Spot-Diff Bench"
        in words(tmp_path / "out/shrink.svg")[-1]
    )
    with pytest.raises(InputError, match="has no score"):
        score(tmp_path / "out")


def test_without_labels_it_measures_agreement_and_says_where_nothing_is_saved(invoices, tmp_path):
    model = reading(130, tokens=lambda image: 1120)
    found = shrink(model, out=tmp_path, images=invoices / "invoices", question="Total <b>due</b>?")
    assert (found.max_side, found.complete) == (140, True) and found.calls <= 5 * N
    assert "differs from the model's own on the original, which may be wrong too" in str(found)
    assert "A smaller image saves no tokens with this model" in str(found)
    assert "Total &lt;b&gt;due" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("$64.50", "64.5", True),
        ("4 705,23 €", "4,705.23", True),
        ("The Acme Ltd.", "acme ltd", True),
        ("64.50", "64.60", False),
        ("007", "7", False),
        ("3 kg", "3 g", False),
        ("1.234", "1234", False),
    ],
)
def test_without_labels_another_spelling_of_an_answer_agrees_with_it(first, second, same):
    assert same_answer(first, second) == same_answer(second, first) == same


def test_if_nothing_smaller_is_safe_that_is_the_answer(invoices, tmp_path):
    def exacting(question):
        untouched = Image.open(io.BytesIO(question.images[0])).getpixel((3, 3)) == (255, 0, 0)
        return reading(0 if untouched else 999)(question)

    found = shrink(exacting, invoices / "cases", tmp_path)
    assert (found.max_side, found.jpeg_quality, found.complete) == (None, None, True)
    assert str(found).startswith("Send the originals: nothing smaller was shown to lose at most 5% of")


def test_every_setting_that_was_asked_has_a_row_with_its_losses_and_its_outcome(invoices, tmp_path):
    found = shrink(reading(190), invoices / "cases", tmp_path, limit=20, max_loss=0.14)
    names = Counter(line["case_id"].partition("@")[2] for line in lines(tmp_path / "responses.jsonl"))
    del names[""]
    assert {f"{each.max_side}-{each.jpeg_quality or 'png'}": each.asked for each in found.tried} == names
    page = (tmp_path / "report.html").read_text("utf-8")
    rows = dict(re.findall(r'"row" class="left">([^<]+)</th>\s*<td>(.*\s*.*)', page))
    for each in found.tried:
        fails = each.max_side < 190
        assert rows[str(each.sending)].startswith(f"{each.asked * fails} of {each.asked}<")
        assert ("rejected: too many lost" in rows[str(each.sending)]) == fails
    assert "bears out" in rows["210 px"] and "is the one to send" in rows["210 px at quality 30"]
    assert "A cross marks a rejected size." in " ".join(words(tmp_path / "shrink.svg"))


def test_what_stays_the_same_is_called_unchanged(tmp_path):
    (tmp_path / "plain").mkdir()
    for shade in range(5):
        Image.new("RGB", (130, 20), (50 * shade,) * 3).save(tmp_path / f"plain/{shade}.png")

    def model(question):
        width = Image.open(io.BytesIO(question.images[0])).width
        return Reply(f"Answer: {width}", usage=Usage(300, 0, cost=0.0003))

    options = {"images": tmp_path / "plain", "question": "How wide?", "max_loss": 0.46}
    said = str(shrink(model, out=tmp_path / "out", **options))
    assert "The cost is unchanged, at $300 for a million images." in said
    assert "saves neither bytes nor tokens" in said and "size is unchanged, at about 1 kB" in said
    assert re.search(r"The largest size tried, 120 px, lost (\d) of the \1 cases", said)


def test_a_model_that_always_says_the_same_is_not_taken_at_its_word(invoices, tmp_path):
    options = {"images": invoices / "invoices", "question": "Total?", "limit": 20, "max_loss": 0.2}
    assert "one answer for 100% of the originals" in str(shrink(reading(999), out=tmp_path, **options))


def test_too_few_cases_are_refused_before_any_call_with_what_they_can_show(invoices, tmp_path):
    with pytest.raises(InputError, match=r"takes 59 different images.* are 20\..*--max-loss 0\.14,"):
        shrink(pytest.fail, invoices / "cases", tmp_path / "out", limit=20)
    assert not (tmp_path / "out").exists()
    assert shrink(reading(0), invoices / "cases", tmp_path / "out", limit=20, max_loss=0.14).max_side == 100


@pytest.mark.parametrize("options", [{}, {"images": "."}, {"dataset": ".", "question": "Total?"}])
def test_it_takes_cases_or_images_with_a_question(options, tmp_path):
    with pytest.raises(InputError, match="either --dataset, or --images with a --question"):
        shrink(pytest.fail, out=tmp_path, **options)


def test_a_failure_or_the_cap_gives_no_advice_and_the_search_resumes(invoices, tmp_path):
    def provider(request):
        if broken and Image.open(io.BytesIO(request.images[0])).width < 400:
            return error(500)
        return reading(190)(request.question).text

    with FaultServer(provider) as server:
        options = {"model": "m", "base_url": server.url, "retries": 0, "price": "1000,0", "max_tokens": 20}
        options |= {"dataset": invoices / "cases", "out": tmp_path, "limit": 20, "max_loss": 0.14}
        broken = True
        failed = shrink("openai", **options)
        broken = False
        capped = shrink("openai", max_cost=6, **options)
        done = shrink("openai", max_cost=100, **options)
    assert [(each.complete, each.max_side) for each in (failed, capped, done)] == [
        *[(False, None)] * 2,
        (True, 210),
    ]
    assert "calls failed" in str(failed) and "higher --max-cost" in str(capped)
    originals = [r for r in server.requests if Image.open(io.BytesIO(r.images[0])).width == 400]
    assert sum(request.attempt > 1 and request.images[0].startswith(b"\x89") for request in originals) == 0


def test_the_bound_is_the_rule_of_three_and_counts_an_image_once():
    assert loss_of({}, dict(enumerate(range(200)))).bound == pytest.approx(0.01487, abs=1e-5)
    assert loss_of({}, {case: case // 4 for case in range(200)}).bound == pytest.approx(0.05816, abs=1e-5)
    assert least_images(0.05) == 59


@settings(max_examples=30)
@given(st.integers(59, 150), st.floats(0, 0.1), st.booleans(), st.integers(0, 999))
def test_a_search_keeps_to_its_calls_and_chooses_only_what_every_case_was_asked(n, noise, labelled, seed):
    def right(call):
        lapse = Random(repr((seed, call))).random() < noise
        return float(
            not lapse and (call.sending.max_side or 2000) > Random(call.case + seed).uniform(100, 700)
        )

    search = Search(range(n), 2000, 0.05, right, labelled=labelled)
    assert len({call for calls in search.rounds() for call in calls}) <= 5 * n
    if search.choice:
        assert len(search.drops[search.choice.sending]) == n and search.choice.loss.bound <= 0.05


def test_jpeg_is_said_to_save_bytes_where_it_does(tmp_path):
    (tmp_path / "noise").mkdir()
    for seed in range(5):
        Image.frombytes("RGB", (130, 90), Random(seed).randbytes(35100)).save(tmp_path / f"noise/{seed}.png")
    options = {"images": tmp_path / "noise", "question": "What is it?", "max_loss": 0.46}
    said = str(shrink(lambda question: "Answer: noise", out=tmp_path / "out", **options))
    assert re.search(r"saves bytes and no tokens. The files take about \d kB a call, where .* 35 kB", said)
