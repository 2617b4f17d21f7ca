"""The report in Chromium."""

import base64
import io
import re
import shutil
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from spot_diff_bench import generate, load_dataset, report, run, score
from tests.reports.svg import words
from tests.scoring.simulated import (
    NO_ANSWER,
    counting_cases,
    in_turn,
    skilled,
    truthful,
    write_lines,
    write_run,
)

MARKUP = "</script><script>document.title='x'</script><!--<img src=x>{{ 7*7 }}{% raw %}[bold red]&amp;"


@pytest.fixture(scope="module")
def imperfect(lite, tmp_path_factory):
    def observer(case, wording, repeat):
        reply = NO_ANSWER if case.id.endswith("7") else skilled(0.7)(case, wording, repeat)
        return {"reply": reply, "usage": {"input_tokens": 1000, "output_tokens": 10, "cost": 0.01}}

    folder = write_run(tmp_path_factory.mktemp("run"), lite, observer)
    return score(folder), report(folder, images=1).path


def card(page, section, caption):
    page.locator(f"#track-{section}").evaluate("details => details.open = true")
    return page.locator(f"#track-{section} figure", has=page.locator("figcaption", has_text=caption))


def rows(table):
    texts = table.locator("tr").evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.textContent))")
    return {row[0]: dict(zip(texts[0][1:], row[1:], strict=True)) for row in texts[1:]}


def zoomed(page, case):
    """The zoom as it is on the screen, and the corner of the image that it says it shows."""
    page.wait_for_selector(f"#viewer[data-case='{case.id}']")
    canvas = page.locator("#zoom")
    shot = np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"))
    x, y = (int(word.strip(",")) for word in canvas.get_attribute("aria-label").split()[1:3])
    return shot, x, y


def shows(shot, picture, x, y, times):
    """Whether the screen holds these pixels, each as a square. A screenshot may start a little early."""
    side = 160 // times
    expected = np.asarray(picture.open())[y : y + side, x : x + side].repeat(times, 0).repeat(times, 1)
    return any(np.array_equal(shot[i : i + 160, j : j + 160], expected) for i in range(3) for j in range(3))


def test_the_verdict_and_the_limits_lead_and_details_wait_to_be_asked_for(visit, imperfect):
    result, path = imperfect
    page = visit(path, viewport={"width": 1440, "height": 900})
    overview = page.locator("#overview")
    text = overview.text_content()
    assert f"{result.vpi['core']:.3f}" in text and f"{result.vpi['balanced']:.3f}" in text
    assert result.warnings and all(warning in text for warning in result.warnings)
    for name, track in result.tracks.items():
        row = overview.locator("tbody", has=page.get_by_role("link", name=name, exact=True)).text_content()
        interval = "{:.2f}–{:.2f}".format(*track.ci95)
        said = [f"{track.score:.3f}", interval, f"{track.floor:.2f}", f"{track.status['unparsed']} unparsed"]
        said += [fit.text.removeprefix(f"{name.replace('_', ' ')}: ") for fit in track.threshold or []]
        assert all(words in row for words in said)
    for part in (".index", ".finding >> nth=0", ".spent", ".warnings", ".limits"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator("#details figure:visible")).to_have_count(0)
    overview.get_by_role("link", name="count", exact=True).click()
    expect(page.locator("#track-count figure").first).to_be_in_viewport()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_tables_hold_the_figures_of_the_score(visit, imperfect, lite):
    result, path = imperfect
    page = visit(path)
    operators = result.tracks["diffspot"].metrics["by_operator"]
    heat = rows(card(page, "diffspot", "by operator and level"))
    assert {name: row["all"] for name, row in heat.items()} == {k: f"{v:.2f}" for k, v in operators.items()}
    assert list(heat["color"]) == ["easy", "medium", "hard", "all"]
    changed = [case for case in lite if case.track == "diffspot" and case.truth]
    assert card(page, "diffspot", "changed pixels").locator("a").count() == len(changed)

    colours = rows(card(page, "color", "against the answer"))
    counts = {truth: {said: int(n) for said, n in row.items() if n} for truth, row in colours.items()}
    assert counts == result.tracks["color"].metrics["confusion"]
    lookalikes = result.tracks["text_confusable"].metrics["confusion"]
    mistakes = sum(n for truth, row in lookalikes.items() for said, n in row.items() if said != truth)
    assert sum(map(int, page.locator("#track-text_confusable .mistake").all_text_contents())) == mistakes

    errors = card(page, "vdiff", "Wrong answers").locator("dd").all_text_contents()
    assert list(map(int, errors)) == list(result.tracks["vdiff"].metrics["errors"].values())
    expect(page.locator("#usage .total")).to_contain_text(f"${len(lite) / 100:.2f}")


def test_the_curve_passes_through_its_threshold_between_the_right_levels(visit, lite, tmp_path):
    cases = [case for case in lite if case.track == "text_read"]
    write_run(
        tmp_path, cases, lambda case, *asked: truthful(case, *asked) if case.level >= 12 else "Answer: x"
    )
    score(tmp_path)
    chart = card(visit(tmp_path / "report.html"), "text_read", "Limit, English")
    ticks = {tick.text_content(): tick.get_attribute("x") for tick in chart.locator("text[y='173']").all()}
    x, y = map(float, chart.locator(".diamond").get_attribute("d")[1:].split("m")[0].split())
    curve = np.array([p.split(",") for p in chart.locator(".fit").get_attribute("points").split()], float)
    assert float(ticks["12"]) < x < float(ticks["10"])
    assert np.interp(y, curve[::-1, 1], curve[::-1, 0]) == pytest.approx(x, abs=2)


def test_filters_and_links_pick_the_cases(visit, imperfect, lite):
    result, path = imperfect
    page = visit(path)
    expect(page.locator("#count")).to_have_text(f"{len(lite)} of {len(lite)} cases")
    page.select_option("[name=track]", "text_read")
    page.select_option("[name=level]", "8")
    page.select_option("[name=status]", "unparsed")
    wanted = [c.id for c in lite if (c.track, c.level) == ("text_read", 8) and c.id.endswith("7")]
    assert wanted and page.locator("#list .id").all_text_contents() == wanted
    page.reload()
    expect(page.locator("#list .id")).to_have_text(wanted)
    expect(page.locator("#answers")).to_contain_text(NO_ANSWER)
    expect(page.locator("#answers")).to_contain_text("Transcribe the line exactly")

    page.locator(".fault[href*='track=count']").click()
    expect(page.locator("#list li")).to_have_count(result.tracks["count"].status["unparsed"])
    page.goto(f"{path.as_uri()}#case={lite[-1].id}")
    expect(page.locator("#case-title")).to_contain_text(lite[-1].id)
    page.keyboard.press("k")
    expect(page.locator("#case-title")).to_contain_text(lite[-2].id)


@pytest.mark.parametrize(("images", "density"), [("all", 1), ("none", 2)])
def test_the_zoom_and_the_flip_are_exact_on_the_screen(visit, lite, tmp_path, images, density):
    case = next(case for case in lite if case.track == "vdiff" and "noise" in case.attributes["category"])
    path = report(write_run(tmp_path, [case], truthful), images=images).path
    page = visit(path, "#track=vdiff", device_scale_factor=density)
    page.get_by_role("button", name="4×", exact=True).click()
    before, after = case.images
    shot, x, y = zoomed(page, case)
    assert shows(shot, after, x, y, 4 * density) and not shows(shot, before, x, y, 4 * density)
    page.keyboard.press("f")
    assert shows(zoomed(page, case)[0], before, x, y, 4 * density)


def test_true_and_answered_boxes_are_drawn_where_they_are(visit, lite, tmp_path):
    case = next(c for c in lite if c.track == "change_spot" and c.level == 16 and len(c.truth) == 1)
    truth = case.truth[0]
    said = [truth[0] - 5, truth[1] - 4, truth[2] + 3, truth[3] + 6]
    write_run(tmp_path, [case], lambda case, wording, repeat: wording.write([said]), coords="norm1")
    page = visit(report(tmp_path).path, "#track=change_spot")
    page.get_by_role("button", name="4×", exact=True).click()
    shot, x, y = zoomed(page, case)
    for colour, box in (((0x12, 0xB4, 0x59), truth), ((0x2F, 0x6B, 0xFF), said)):
        down, across = np.nonzero((shot == colour).all(axis=2))
        drawn = np.array([across.min(), down.min(), across.max(), down.max()]) / 4 + [x, y, x, y]
        assert drawn == pytest.approx(box, abs=1.25)


def test_a_copy_without_its_images_says_so_and_takes_a_folder(visit, own_dataset, tmp_path):
    cases = load_dataset(own_dataset)
    path = report(write_run(tmp_path / "a" / "b", cases, truthful), dataset=cases, images="none").path
    expect(visit(path).locator("#viewer")).to_have_attribute("data-case", cases[0].id)
    page = visit(shutil.copyfile(path, tmp_path / "sent.html"))
    expect(page.locator("#no-image")).to_be_visible()
    page.set_input_files("#folder", own_dataset)
    expect(page.locator("#viewer")).to_have_attribute("data-case", cases[0].id)
    expect(page.locator("#no-image")).to_be_hidden()


def test_markup_from_a_model_or_a_file_stays_text(visit, tmp_path):
    reply = {"reply": f"{MARKUP}\u202e\ud800\nAnswer: 5", "reasoning": MARKUP}
    write_run(tmp_path, counting_cases(2), in_turn(reply, {"error": MARKUP}), model=MARKUP, warnings=[MARKUP])
    page = visit(report(tmp_path).path, "#track=count")
    assert page.title() == f"{MARKUP} · Spot-Diff Bench"
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".warnings li").last).to_have_text(MARKUP)
    expect(page.locator("#answers h5:text('Raw reply') + pre")).to_contain_text(f"{MARKUP}\\u202e")
    page.click("#next")
    expect(page.locator("#answers h5:text('Error') + pre")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_each_repeat_shows_its_own_reply(visit, tmp_path):
    write_run(tmp_path, counting_cases(1), lambda case, wording, repeat: f"Answer: {5 + repeat}", repeats=2)
    page = visit(report(tmp_path).path)
    expect(page.locator("#answers")).to_contain_text("partly right, 0.50")
    page.get_by_role("button", name="repeat 2").click()
    expect(page.locator("#answers h5:text('Read as') + pre")).to_have_text("6")


def test_runs_stand_side_by_side(visit, tmp_path):
    cases = counting_cases(40)
    first = write_run(tmp_path / "a", cases, in_turn(*["Answer: 5"] * 10, *["Answer: 1"] * 30))
    helped = write_run(tmp_path / "b", cases, truthful, tools=["diff"])
    fewer = write_run(tmp_path / "c", cases[:7], truthful, model="other")
    page = visit(report([first, helped], tmp_path).path, "#status=runs+disagree")
    assert [len(header.locator("mark").all()) for header in page.locator("h1").all()] == [0, 1]
    expect(page.locator(".scores .gap")).to_have_text("+0.750, better than A")
    expect(page.locator(".warnings")).not_to_contain_text("same cases")
    expect(page.locator("#count")).to_have_text("30 of 40 cases")
    assert Counter(page.locator("#answers [data-status]").all_text_contents()) == {"wrong": 1, "right": 1}

    page = visit(report([fewer, first], tmp_path).path, "#case=count-0039")
    expect(page.locator(".warnings")).to_contain_text("The cases differ in count.")
    expect(page.locator(".gap")).to_have_count(0)
    expect(page.locator("#answers [data-status]")).to_have_text(["wrong"])


def test_a_judged_reply_shows_its_verdict(visit, lite, tmp_path):
    case = next(case for case in lite if case.track == "diffspot" and case.truth)
    judge = {"adapter": "openai", "model": "acme/judge"}
    write_run(tmp_path, [case], lambda *asked: "A heading grew.", protocol="open", judge=judge)
    verdict = '{"mutations": [{"verdict": "correct"}], "hallucinations": []}'
    line = {"case_id": case.id, "reply": verdict, "usage": {"input_tokens": 1234}}
    write_lines(tmp_path / "verdicts.jsonl", [line])
    page = visit(report(tmp_path).path)
    expect(page.locator("#answers")).to_contain_text("judge: found true")
    expect(page.locator("#answers [data-status]")).to_have_text("right")
    expect(page.locator(".usage tr", has_text="The judge")).to_contain_text("1,234")


def listed(page):
    return page.locator("#list .id").all_text_contents()


def test_the_index_of_a_blind_run_is_called_guessing(visit, tmp_path):
    page = visit(report("board:blind", tmp_path, images="none").path)
    expect(page.locator(".index")).to_contain_text("No better than guessing, which earns 0.199.")
    expect(page.locator(".finding").first).to_have_text(
        "It is not clearly better than guessing on any track."
    )
    expect(page.locator(".spent")).to_contain_text("Cost: unknown.")


def test_each_dot_leads_to_the_cases_behind_it(visit, imperfect, lite):
    page = visit(imperfect[1])
    assert page.locator("svg a:not([href*='level='])").count() == 0
    for track, caption in (("count", ""), ("relative_size", ""), ("text_read", "Limit, English")):
        dot = card(page, track, caption).first.locator("svg a").nth(1)
        dot.click()
        ids = listed(page)
        cases = [case for case in lite if case.id in ids]
        assert dot.text_content().endswith(f" {len(cases)} cases")
        assert len({(case.track, case.level) for case in cases}) == 1


def test_a_dot_leads_to_its_cases_alone_where_others_share_their_level(visit, tmp_path):
    # A count is plotted at the true number, which need not be the case's level.
    levels_and_truths = [(5, 5), (5, 5), (5, 20), (20, 20)]
    cases = [
        replace(case, level=level, truth=truth)
        for case, (level, truth) in zip(counting_cases(4), levels_and_truths, strict=True)
    ]
    page = visit(report(write_run(tmp_path, cases, truthful)).path)
    card(page, "count", "Limit").locator("svg a").last.click()
    assert listed(page) == ["count-0002", "count-0003"]
    page.select_option("[name=level]", "")
    assert len(listed(page)) == 4


def test_an_address_of_no_case_says_so(visit, imperfect):
    page = visit(imperfect[1], "#case=shift-9999")
    expect(page.get_by_text("There is no case shift-9999")).to_be_in_viewport()
    expect(page.locator("#case")).to_be_hidden()
    page.locator("#list button").nth(1).click()
    expect(page.locator("#case-title")).to_contain_text(listed(page)[1])
    expect(page.locator("#no-case")).to_be_empty()


@pytest.mark.parametrize("width", [390, 1280])
def test_a_reload_on_a_case_has_its_title_in_view(visit, imperfect, width):
    page = visit(imperfect[1], "#track=count", viewport={"width": width, "height": 560})
    page.click("#next")
    page.locator("footer").scroll_into_view_if_needed()
    page.reload()
    page.wait_for_selector("#viewer[data-case]")
    expect(page.locator("#case-title")).to_be_in_viewport(ratio=1)
    assert page.locator("#case-title").bounding_box()["y"] >= page.locator("nav").bounding_box()["height"]


def test_a_phone_shows_the_whole_picture_of_limits_and_can_enlarge_it(visit, imperfect):
    page = visit(imperfect[1], viewport={"width": 390, "height": 800})
    page.locator("nav").get_by_text("Limits").click()
    picture = page.locator("#limits img")
    expect(picture).to_be_in_viewport(ratio=1)
    page.get_by_label("Enlarge the picture").check()
    assert picture.bounding_box()["width"] == int(picture.get_attribute("width"))


def test_a_dot_counts_its_cases_apart_from_their_trials(visit, imperfect):
    page = visit(imperfect[1])
    titles = []
    for dot in card(page, "change_spot", "Limit").locator("svg a").all():
        dot.dispatch_event("click")
        titles.append(dot.text_content())
        assert re.search(r"(\d+) cases?$", titles[-1])[1] == str(len(listed(page)))
    assert any(" trials in " in title for title in titles)


def outlined(page, colour):
    """Where the whole image has this colour, as the pixels of the case: the columns, then the rows."""
    picture = page.locator("#whole").evaluate("canvas => canvas.toDataURL().split(',')[1]")
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(picture))).convert("RGB"))
    return np.argwhere((pixels == colour).all(axis=2))[:, ::-1] * 896 / pixels.shape[1]


def surrounds(points, box):
    """Whether each corner of the box has one of the points near it."""
    return all(np.hypot(*(points - corner).T).min() < 14 for corner in product(box[::2], box[1::2]))


@pytest.mark.parametrize(
    ("track", "place_of_a", "place_of_m"),
    [
        ("shift", (8, 8, 222, 221), (674, 450, 888, 663)),
        ("trace", (12, 37, 34, 59), (862, 619, 884, 641)),
        ("table_cell", None, None),
    ],
)
def test_a_wrong_case_has_its_truth_and_its_answer_marked(visit, tmp_path, track, place_of_a, place_of_m):
    generate(tmp_path / "cases", tracks=[track], n=12 if place_of_a else 1, levels=[12], seed=1, workers=1)
    case = next(case for case in load_dataset(tmp_path / "cases") if case.truth == "A" or not place_of_a)
    write_run(tmp_path, [case], lambda *_: "Answer: M" if place_of_m else "Answer: 1")
    page = visit(report(tmp_path, dataset=[case]).path, f"#case={case.id}")
    page.wait_for_selector("#viewer[data-case]")
    truth = outlined(page, (0x12, 0xB4, 0x59))
    assert surrounds(truth, case.attributes["box"])
    if place_of_a:
        assert surrounds(truth, place_of_a) and surrounds(outlined(page, (0x2F, 0x6B, 0xFF)), place_of_m)


def test_a_simple_form_has_its_own_curve_and_row(visit, tmp_path):
    generate(tmp_path / "dots", tracks=["count"], series="dots", n=32, seed=3, workers=1)
    sets = {"standard": load_dataset(tracks=["count"]), "simple": load_dataset(tmp_path / "dots")}
    runs = [
        write_run(tmp_path / name, cases, lambda case, *_: f"Answer: {case.truth + (case.truth > 15)}")
        for name, cases in sets.items()
    ]
    page = visit(report(runs, tmp_path / "both.html", images="none").path)
    for figure in page.locator("#track-count figure:has(svg)").all():
        is_simple = "dots" in figure.locator("figcaption").text_content()
        drawn = [group.get_attribute("class") for group in figure.locator("svg > g").all()]
        assert drawn == ["run-1" if is_simple else "run-0"]
    assert page.locator("#track-count figcaption", has_text="Limit").count() == 2
    shown = words(report(runs, tmp_path / "both.svg", dataset=tmp_path / "dots").path)
    standard, simple = shown[: shown.index("Simple forms")], shown[shown.index("Simple forms") :]
    assert sum(text.startswith("sample:") for text in shown) == 2
    assert (standard.count("A"), standard.count("B"), simple.count("A"), simple.count("B")) == (2, 1, 0, 1)


def test_a_link_the_top_bar_and_the_keys_keep_the_readers_place(visit, imperfect):
    page = visit(imperfect[1])
    for _ in range(2):
        page.locator(".fault[href*='track=vdiff']").click()
        expect(page.locator("#filters")).to_be_in_viewport()
    page.select_option("[name=status]", "")
    page.focus("[name=level]")
    page.select_option("[name=level]", index=1)
    level, ids = page.input_value("[name=level]"), listed(page)
    page.locator("#list button").first.dispatch_event("click")
    page.keyboard.press("j")
    page.wait_for_selector(f"#viewer[data-case='{ids[1]}']")
    page.keyboard.press("f")
    expect(page.get_by_role("button", name="Before")).to_have_attribute("aria-pressed", "true")
    page.locator("nav").get_by_text("Tracks").click()
    page.reload()
    expect(page.locator("#tracks")).to_be_in_viewport()
    expect(page.locator("#case-title")).to_contain_text(ids[1])
    assert (page.input_value("[name=level]"), listed(page)) == (level, ids)


def test_a_fresh_case_is_not_mistaken_for_its_frozen_namesake(visit, lite, own_dataset, tmp_path):
    fresh = load_dataset(own_dataset)
    frozen = write_run(tmp_path / "a", [case for case in lite if case.track == "count"][:4], truthful)
    path = report([frozen, write_run(tmp_path / "b", fresh, truthful, model="fresh")], tmp_path).path
    page = visit(path)
    page.locator("#list button", has_text="count-0002").last.click()
    page.reload()
    expect(page.locator("#answers h4").last).to_contain_text("B · fresh")


def test_runs_disagree_where_their_answers_differ_and_both_are_on_the_screen(visit, tmp_path):
    cases = counting_cases(3)
    a = write_run(tmp_path / "a", cases, in_turn("Answer: 1", "Answer: 1", "Answer: 5"))
    b = write_run(tmp_path / "b", cases, in_turn("Answer: 1", "Answer: 2", "Answer: 1"))
    path = report([a, b], tmp_path).path
    page = visit(path, "#status=runs+disagree", viewport={"width": 1280, "height": 720})
    assert listed(page) == ["count-0001", "count-0002"]
    first, second = (page.locator(f"#answers .run-{place}") for place in range(2))
    assert first.bounding_box()["y"] == second.bounding_box()["y"]
    expect(second).to_be_in_viewport()
    page.select_option("[name=status]", "scores differ")
    assert listed(page) == ["count-0002"]


def test_a_gated_case_shows_what_was_sent_and_who_answered(visit, lite, tmp_path):
    pairs = {case.images[0] == case.images[1]: case for case in lite if case.track == "change_spot"}
    asked = []

    def denies_at_first(question):
        asked.append(question)
        return "Answer: []" if len(asked) == 1 else "Answer: [[1, 2, 30, 40]]"

    run(denies_at_first, list(pairs.values()), tmp_path, tools=["diff"], probe=False)
    page = visit(tmp_path / "report.html", f"#case={pairs[False].id}")
    assert len(asked) == 2 and page.locator(".asked pre").text_content() == asked[1].prompt
    expect(page.locator(".asked img")).to_have_count(len(asked[1].images) - 2)
    shown = page.locator(".asked img").evaluate_all("images => images.map(image => image.src.split(',')[1])")
    assert tuple(map(base64.b64decode, shown)) == asked[1].images[2:]

    page = visit(tmp_path / "report.html", f"#case={pairs[True].id}")
    expect(page.locator("#answers")).to_contain_text("Answered by the diff.")
    assert not any(words in page.inner_text("#answers") for words in ("Raw reply", "Prompt"))

    shutil.rmtree(tmp_path / "evidence")
    page = visit(report(tmp_path).path, f"#case={pairs[False].id}")
    expect(page.locator(".asked summary")).to_contain_text("which this run did not keep")


def test_answers_that_were_read_from_prose_can_be_picked_out(visit, tmp_path):
    write_run(tmp_path, counting_cases(2), in_turn("Answer: 5", "I looked, and there are 5 stars in all."))
    assert listed(visit(report(tmp_path).path, "#status=read+from+prose")) == ["count-0001"]


def test_a_dot_that_pools_an_eye_charts_levels_leads_to_all_of_their_cases(visit, tmp_path):
    cases = [replace(case, level=n, truth=n) for n, case in enumerate(counting_cases(40), 5)]
    chart = {"seed": 1, "method": 1, "limits": [{"track": "count", "calls": 40}]}
    page = visit(report(write_run(tmp_path, cases, truthful, eyechart=chart)).path)
    dot = page.locator("svg a").last
    dot.click()
    assert 1 < len(listed(page)) < 40 and dot.text_content().endswith(f" {len(listed(page))} cases")
