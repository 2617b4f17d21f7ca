"""Edits to a page that Chromium draws: the cause leads, and what follows from it is marked."""

import io

import numpy as np
import pytest
from PIL import Image

from spot_diff_bench import diff_images
from tests.diff.screens import chromium

FRUIT = ["pears", "kiwis", "oranges", "figs", "limes", "plums", "dates"]
ROWS = "".join(
    f"<tr id={fruit}><td>{fruit}<td>{1031 * n + 17} crates<td><a href=#>Order more {fruit}</a>"
    for n, fruit in enumerate(FRUIT)
)
# The sidebar's links stay still while its gradient stretches, and the lines are 22.4 px apart.
PAGE = f"""<!doctype html><style>
body {{ margin: 0; display: flex; font: 16px/1.4 Liberation Sans, sans-serif; color: #222 }}
nav {{ width: 130px; padding: 20px; color: white; background: linear-gradient(#4e73df, #224abe) }}
main {{ flex: 1; padding: 20px 30px; background: linear-gradient(#fff, #eef2fa) }}
.card {{ display: inline-block; width: 150px; padding: 20px; margin: 10px 40px 30px 0; border-radius: 4px;
  background: white; border: 1px solid #ccd; border-left: 4px solid #1cc88a;
  box-shadow: 0 2px 14px #0003 }}
table {{ width: 100%; border-collapse: collapse }} td {{ padding: 9px; border: 1px solid #ccd }}
a {{ color: #2563eb }}
button {{ font: inherit; padding: 8px 20px; border: 0; color: white; background: #2563eb }}
</style><nav><p>Overview<p>Customers<p>Deliveries<p>Invoices<p>Settings and help</nav>
<main><h1>Weekly report</h1><div class=card>Revenue 1,204</div><div class=card>Returns 37</div>
<p id=story>Orders rose in the north and fell in the south, while returns stayed level across every region.
The depot by the river shipped more than it has in any week since spring, although two of its five vans
were being mended. Prices held, but for soft fruit, which a late frost has made scarce. We expect the
coming month to be quieter, and will use it to count the stock and to paint the cold room.</p>
<h2>Stock in hand</h2><table>{ROWS}</table>
<p>Total of <span id=sum>196</span> orders
<p><button>Export</button><p id=end>Printed on Monday</main>"""
NEW_ROW = "figs.insertAdjacentHTML('beforebegin', '<tr><td>quinces<td>none yet<td>Ask the grower')"
BANNER = "<div style='padding: 12.3px; background: #fff3cd'>Your trial ends in three days</div>"


def css(rules):
    return f"document.head.insertAdjacentHTML('beforeend', `<style>{rules}</style>`)"


@pytest.fixture(scope="module")
def shot():
    with chromium() as browser:
        page, taken = browser.new_page(viewport={"width": 800, "height": 600}), {}

        def shot(*edits, full_page=True):
            if (edits, full_page) not in taken:
                page.set_content(PAGE)
                page.evaluate(";".join((*edits, "0")))
                taken[edits, full_page] = page.screenshot(full_page=full_page)
            return taken[edits, full_page]

        yield shot


def height(png):
    return Image.open(io.BytesIO(png)).height


def claims(difference):
    return [(region.kind, region.property) for region in difference.causes]


@pytest.mark.parametrize(
    "edit",
    [
        NEW_ROW,
        f'document.querySelector("h1").insertAdjacentHTML("afterend", "{BANNER}")',
        "story.insertAdjacentHTML('afterend', '<p>A late note from the packing shed.')",
    ],
    ids=["row", "banner", "paragraph"],
)
def test_what_was_put_in_or_taken_out_leads_and_the_rest_follows(shot, edit):
    short, tall = shot(), shot(edit)
    growth = height(tall) - height(short)
    for before, after, kind, way in ((short, tall, "appeared", 1), (tall, short, "disappeared", -1)):
        difference = diff_images(before, after)
        cause, *rest = difference.to_dict()["regions"]
        assert (cause["kind"], cause["consequence"]) == (kind, False)
        assert cause["pushed"] == pytest.approx(way * growth, abs=1)
        assert cause["description"].startswith(f"a {cause['row']} px row {kind} at y={cause['box'][1]}; ")
        assert all(region["consequence"] for region in rest)
        assert {"moved", "image_size"} <= {region["kind"] for region in rest}
        assert {region["kind"] for region in rest} <= {"moved", "image_size", "content_changed"}


def test_the_regions_of_a_reflow_count_each_changed_pixel_once(shot):
    before, after = (np.asarray(Image.open(io.BytesIO(png))) for png in (shot(), shot(NEW_ROW)))
    changed = (before != after[: len(before)]).any(axis=2).sum() + after[len(before) :, :, 0].size
    assert sum(region.changed_pixels for region in diff_images(before, after).regions) == changed


def test_a_row_is_found_in_a_screenshot_of_fixed_size(shot):
    edit = NEW_ROW.replace("figs", "pears")
    difference = diff_images(shot(full_page=False), shot(edit, full_page=False))
    assert claims(difference) == [("appeared", None)]


@pytest.mark.parametrize(
    "small",
    [
        "sum.textContent = '186'",
        "end.textContent += '.'",
        css("button { background: #2563e0 }"),
        css("#sum { color: #444 }"),
    ],
    ids=["digit", "full stop", "fill", "ink"],
)
def test_a_small_change_below_a_new_row_is_still_found(shot, small):
    (place,) = diff_images(shot(NEW_ROW), shot(NEW_ROW, small)).regions
    row, change = diff_images(shot(), shot(NEW_ROW, small)).causes
    assert row.kind == "appeared"
    assert change.box == pytest.approx(place.box, abs=2)


@pytest.mark.parametrize("push", [30, 30.2, 30.4, 30.6, 30.8])
def test_a_box_whose_height_rounds_differently_is_reported_only_if_its_colour_changed(shot, push):
    banner = f"story.insertAdjacentHTML('afterend', '<div style=\"height: {push}px; background: gold\">')"
    box = css("button { height: 38.5px }")
    row, change = diff_images(shot(box), shot(box, banner, css("button { background: #2563e0 }"))).causes
    assert change.kind in ("recoloured", "content_changed")
    assert [cause.box for cause in diff_images(shot(box), shot(box, banner)).causes] == [row.box]


def test_more_space_is_a_shift_that_can_be_overlooked(shot):
    spaced = css("h2 { padding-top: 24px }")
    (cause,) = diff_images(shot(), shot(spaced)).causes
    assert (cause.property, cause.details["pushed"]) == ("spacing", 24)
    assert diff_images(shot(), shot(spaced), ignore_shifts=True).same
    assert not diff_images(shot(), shot(spaced, "sum.textContent = '186'"), ignore_shifts=True).same


@pytest.mark.parametrize(
    ("rules", "property", "words"),
    [
        ("#story { line-height: 2 }", "line_height", "the lines moved apart; what is below moved down"),
        ("a { color: #be185d }", "color", "recoloured from #2563eb to #be185d, in 7 places"),
        ("button { outline: 2px solid red }", "border", "a border appeared"),
        ("button { position: relative; left: 3px }", "position", "moved 3 px right"),
        ("button { padding: 14px 20px }", None, "resized from 92x38 to 92x50 px"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_one_rule_is_one_cause_with_its_property(shot, rules, property, words):
    (cause,) = diff_images(shot(), shot(css(rules))).causes
    assert cause.property == property
    assert cause.describe().startswith(words)


@pytest.mark.parametrize(
    "rules",
    [
        "h2 { font-weight: 400 }",
        "h2 { letter-spacing: 2px }",
        ".card { border-radius: 16px }",
        ".card { box-shadow: none }",
        "button { background: linear-gradient(90deg, #2563eb, #9333ea) }",
        "nav, h1, h2, .card, #end { font-family: Liberation Serif, serif }",
    ],
)
def test_what_pixels_cannot_prove_is_content_that_changed(shot, rules):
    assert set(claims(diff_images(shot(), shot(css(rules))))) == {("content_changed", None)}


def test_a_fill_behind_a_heading_is_a_colour(shot):
    plain = css("main { background: white }")
    (cause,) = diff_images(shot(plain), shot(plain, css("h2 { background: #86b7a0 }"))).regions
    assert (cause.kind, cause.property, cause.details) == ("appeared", "color", {"fill": "#86b7a0"})


def test_a_shadow_that_the_threshold_overlooks_is_seen_by_delta_e(shot):
    pair = shot(), shot(css(".card { box-shadow: none }"))
    assert diff_images(*pair, threshold=0.2).same
    assert not diff_images(*pair, delta_e=2).same


@pytest.mark.parametrize(
    "option", [{"ignore_antialiasing": True}, {"threshold": 0.1}, {"delta_e": 2}], ids=str
)
@pytest.mark.parametrize(
    "edits",
    [
        [css(".card { border-radius: 16px }")],
        [css("h2 { color: #888 }")],
        [css("h2 { color: #888 }"), NEW_ROW],
        ["story.insertAdjacentHTML('afterend', '<p style=\"background: #e8e8e8; height: 30px\">')"],
    ],
    ids=["corners", "paler", "paler and pushed", "a faint row"],
)
def test_overlooking_pixels_changes_the_count_and_not_the_explanation(shot, edits, option):
    pair = shot(), shot(*edits)
    exact, lenient = diff_images(*pair), diff_images(*pair, **option)
    assert [(r.kind, r.property) for r in lenient.causes] == [(r.kind, r.property) for r in exact.causes]
    assert 0 < lenient.changed_pixels <= exact.changed_pixels
