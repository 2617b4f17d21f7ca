"""Edits that rearrange a page in Chromium, across as well as down. Each is one cause, with true amounts."""

import pytest

from spot_diff_bench import diff_images
from tests.diff.screens import chromium

CARDS = "".join(
    f"<div class=card id={name}><b>{name.title()}</b><br>{731 * n + 12} orders</div>"
    for n, name in enumerate(["north", "east", "south", "west"])
)
ROWS = "".join(
    f"<tr id={fruit}><td>1<td>{fruit} in crates<td>{1031 * n + 17}-{n % 2}<td><a href=#>Order {fruit}</a>"
    for n, fruit in enumerate(["pears", "kiwis", "oranges", "figs", "limes", "plums"])
)
NOTES = "".join(f"<p>Van {n * 37} is due at {n + 7}:15" for n in range(12))
PAGE = f"""<!doctype html><style>
body {{ margin: 0; font: 15px/1.4 Liberation Sans, sans-serif; color: #222; background: white }}
main {{ width: 760px; margin: auto }} h1 {{ font-size: 22px }}
.cards, .halves {{ display: flex; gap: 20px }}
.card {{ width: 130px; padding: 14px; border: 1px solid #bbc; border-radius: 6px; background: #f4f6fb }}
table {{ border-collapse: collapse }} td {{ padding: 9px 14px; white-space: nowrap }}
tr:nth-child(odd) {{ background: #f0f0f0 }} #story a {{ text-decoration: none; border-bottom: 1px dotted }}
.left {{ width: 560px }}
</style><main><h1>Weekly report</h1><div class=cards>{CARDS}</div>
<div class=halves><div class=left><h1>Stock in hand</h1><table id=stock>{ROWS}</table>
<p id=story>Orders rose in the north and fell in the south, while returns stayed level across every region.
<a href=#>The depot by the river</a> shipped more than it has in any week since spring.{NOTES}</div>
<div>{NOTES}</div></div></main>"""
NEW_ROW = "kiwis.insertAdjacentHTML('beforebegin', '<tr><td>1<td>quinces<td>48-0<td>Ask the grower')"


@pytest.fixture(scope="module")
def edited():
    """The difference that a script makes, on a screen of a fixed size."""
    with chromium() as browser:
        pages = {
            scale: browser.new_page(viewport={"width": 820, "height": 640}, device_scale_factor=scale)
            for scale in (1, 2)
        }

        def edited(script, scale=1, **options):
            pages[scale].set_content(PAGE)
            before = pages[scale].screenshot()
            pages[scale].evaluate(f"{script};0")
            return diff_images(before, pages[scale].screenshot(), **options)

        yield edited


@pytest.mark.parametrize("scale", [1, 2])
def test_the_card_that_went_is_named_and_not_the_last_one(edited, scale):
    cause, *moves = edited("east.remove()", scale).regions
    assert (cause.kind, cause.details["pushed_sideways"]) == ("disappeared", -180 * scale)
    assert cause.box[0] == pytest.approx(200 * scale, abs=26 * scale)
    assert all(move.consequence for move in moves)
    assert (moves[0].details["dx"], moves[0].details["dy"]) == (-180 * scale, 0)


def test_a_wider_column_is_one_cause(edited):
    (cause,) = edited("pears.cells[1].style.paddingRight = '114px'").causes
    assert cause.property == "spacing"
    assert 60 < cause.details["pushed_sideways"] <= 100


@pytest.mark.parametrize("scale", [1, 2])
def test_a_row_in_a_striped_table_beside_a_column_that_stayed(edited, scale):
    difference = edited(NEW_ROW, scale)
    (cause,) = difference.causes
    assert (cause.kind, cause.details["row"]) == ("appeared", 39 * scale)
    moves = {(r.details["dx"], r.details["dy"]) for r in difference.regions if r.kind == "moved"}
    assert moves == {(0, 39 * scale)}


def test_rows_that_changed_places_only_moved(edited):
    difference = edited("figs.before(plums)")
    (cause,) = difference.causes
    assert (cause.kind, cause.details["dy"]) == ("moved", -78)


@pytest.mark.parametrize(
    ("script", "scale", "dx"),
    [("document.body.style.paddingRight = '15px'", 1, -7.5), ("stock.style.marginLeft = '0.4px'", 2, 0.8)],
    ids=["a scrollbar's room", "a nudge"],
)
def test_all_that_moved_by_a_fraction_is_one_statement(edited, script, scale, dx):
    (cause,) = edited(script, scale).causes
    assert cause.kind == "moved"
    assert (cause.details["dx"], cause.details["dy"]) == pytest.approx((dx, 0), abs=0.5)


@pytest.mark.parametrize(
    "script",
    ["document.body.style.fontFamily = 'Liberation Serif, serif'", "story.prepend('As we had feared, ')"],
    ids=["a new font", "words that wrap anew"],
)
def test_redrawn_text_neither_came_nor_went(edited, script):
    difference = edited(script)
    assert {cause.kind for cause in difference.causes} == {"content_changed"}
    assert len(difference.causes) <= 8
    assert difference.headline().startswith(difference.regions[0].describe())


@pytest.mark.parametrize("push", ["", "stock.style.marginTop = '23px'", "stock.style.marginLeft = '9px'"])
@pytest.mark.parametrize("edit", [("limes", "Iimes"), ("crates", "cratas"), ("in ", "in. ")])
def test_overlooking_shifts_passes_no_changed_character(edited, push, edit):
    change = "limes.cells[1].textContent = limes.cells[1].textContent.replace('{}', '{}')".format(*edit)
    assert edited(push, ignore_shifts=True).passed
    assert not edited(f"{push};{change}", ignore_shifts=True).passed


def test_the_size_of_a_box_includes_its_border(edited):
    (cause,) = edited("west.style.cssText = 'padding: 14px 20px; margin-left: -6px'").causes
    assert (cause.kind, cause.details["from"][0], cause.details["to"][0]) == ("resized", 160, 172)
