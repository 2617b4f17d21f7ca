"""Causes named from the page, on real screenshots."""

import pytest

from spot_diff_bench import capture_page, diff_images
from tests.diff.screens import chromium

STYLE = """<!doctype html><style>
body { margin: 8px; font: 14px sans-serif } p { margin: 8px 0 } button { padding: 6px; font: inherit }
.cards { display: flex; gap: 10px } .card { width: 80px; padding: 5px; background: #dbeafe }
td { padding: 2px 8px } tr:nth-child(even) { background: #eee } canvas { display: block }
</style>"""
CARDS = "".join(f'<div class="card">{name}</div>' for name in ("North", "East", "South", "West"))
SHOP = f"""{STYLE}<h3>Shop <small id="clock">09:15</small></h3>
<section><p id="total">Total 64.50</p><p>Ships <a href="#a">today</a> or <a href="#b">later</a>.</p></section>
<button>Pay now</button><canvas width="120" height="30"></canvas>
<div class="cards">{CARDS}</div>
<table>{"".join(f"<tr><td>Order {n}<td>{7 * n} boxes" for n in range(1, 5))}</table>"""
DRAW = "$('canvas').getContext('2d').fillRect(20, 10, 60, 1)"
HIDING = (
    *("display: none", "visibility: hidden", "opacity: 0", "content-visibility: hidden", "font-size: 0"),
    *("color: transparent", "color: #fff", "filter: blur(9px)", "-webkit-text-security: disc"),
    *("clip-path: inset(50%)", "position: absolute; clip: rect(0 0 0 0)", "contain: strict"),
    *("transform: scale(0)", "transform: rotateY(180deg); backface-visibility: hidden"),
    *("position: absolute; left: -999px", "position: absolute; top: 900px"),
)
PRIVATE = f"""{STYLE}<title>SECRET</title><script>const key = "SECRET"</script><!-- SECRET -->
<style>body > * {{ display: inline-block }} q::after {{ content: "SECRET"; opacity: 0 }}
.cover, #veil::after {{ content: ""; position: absolute; inset: 0; background: gray }}</style>
<a href="/SECRET" id="SECRET" class="SECRET" title="SECRET" data-key="SECRET">shown-link</a><q>shown-quote</q>
<input type="password" value="SECRET"><input type="hidden" value="SECRET"><input value="shown-value">
<input size="2" value="scrolled out: SECRET"><select><option>shown-option<option>SECRET</select>
<img src="data:,SECRET" width="9" height="9"><i style="background: url('data:,SECRET')">shown-i</i>
{"".join(f'<p style="{style}">SECRET <b>SECRET</b></p>' for style in HIDING)}
<p style="width: 90px; overflow: hidden; white-space: nowrap">shown-start of SECRET</p>
<div style="height: 20px; overflow: auto">shown-top<br><br>SECRET</div>
<details><summary>shown-summary</summary>SECRET</details><canvas width="9" height="9">SECRET</canvas>
<div style="position: relative">SECRET<div class="cover"></div></div>
<div id="veil" style="position: relative">SECRET</div>
<style>[data-says]::after {{ content: attr(data-says) }}
.faint::placeholder {{ opacity: 0 }} .pale::placeholder {{ color: white }}
u::after {{ content: url("data:,SECRET") }}
.own::after {{ content: "SECRET"; display: inline-block }}
{"".join(f".own.p{n}::after {{ {style} }}" for n, style in enumerate(HIDING))}
</style><u>u</u><i data-says="shown-pseudo"></i><input placeholder="shown-placeholder">
{"".join(f'<p class="own p{n}">p</p>' for n in range(len(HIDING)))}
{"".join(f'<p style="{style}" data-says="SECRET"></p>' for style in HIDING)}
<p style="width: 40px; overflow: hidden; white-space: nowrap" data-says="cut off SECRET"></p>
<p style="width: 90px; text-indent: -999px" data-says="SECRET"></p><p class="mask" data-says="SECRET"></p>
<p style="position: relative" data-says="SECRET"><i class="cover"></i></p>
<input placeholder="SECRET" value="typed"><input size="2" placeholder="cut off SECRET">
<input class="faint" placeholder="SECRET"><input class="pale" placeholder="SECRET">
<input class="mask" placeholder="SECRET"><input type="checkbox" style="clip-path: inset(50%)">
<p class="mask"><b>SECRET</b></p><p class="styled">SECRET</p>
<iframe height="40" srcdoc="shown-frame <b class=styled>SECRET</b><p style='margin-top: 99px'>SECRET">
</iframe>"""
FORM = f"""{STYLE}<style>.req::after {{ content: " *"; color: red }}</style>
<form><label class="req">Email</label> <input size="12" placeholder="you@a.org">
<label><input type="checkbox"> News</label> <select><option>Weekly</select>
<p><input type="radio" name="size" checked><input type="radio" name="size" id="large"></p></form>"""
BANNER = "document.body.insertAdjacentHTML('afterbegin', '<div style=\"height: 30px\">Sale</div>')"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page(viewport={"width": 440, "height": 360})


@pytest.fixture
def edited(page, tmp_path):
    """The difference that a script makes to a page. Its verdict and its count are those of the pixels."""

    def run(script, html=SHOP, page=page, screenshot=None, **options):
        paths = tmp_path / "before.png", tmp_path / "after.png"
        page.set_content(html)
        before = capture_page(page, paths[0], **screenshot or {})
        page.evaluate(f"() => {{ const $ = (name) => document.querySelector(name); {script} }}")
        after = capture_page(page, paths[1], **screenshot or {})
        named, plain = diff_images(*paths, **options), diff_images(before, after, **options)
        assert (named.same, named.passed, named.notes) == (plain.same, plain.passed, ())
        assert sum(region.changed_pixels for region in named.regions) == plain.changed_pixels
        return named

    return run


def causes(difference):
    """Without what each pushed, whose distance depends on the fonts."""
    return sorted(region.describe().partition("; ")[0] for region in difference.causes)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("$('button').style.padding = '14px'", ['button "Pay now": padding 6px → 14px']),
        ("$('#total').textContent = 'Total 64.60'", ['"Total 64.50" → "Total 64.60"']),
        ("$('#total').style.marginBottom = '20px'", ['paragraph "Total 64.50": margin-bottom 8px → 20px']),
        ("$('#total').style.visibility = 'hidden'", ['paragraph "Total 64.50" is hidden']),
        (
            "$('section').style.color = 'red'",
            ['section around 2 paragraphs ("Total 64.50", …): color #000000 → #ff0000'],
        ),
        ("document.body.style.fontSize = '16px'", ["the page: font-size 14px → 16px"]),
        (
            "for (const a of document.links) a.style.color = 'red'",
            ['2 links (such as link "today"): color #0000ee → #ff0000'],
        ),
        ("$('.cards').prepend($('.card:last-child'))", ['card "West" changed places, and moved 300 px left']),
        ("$('table').insertRow(1).innerHTML = '<td>Order 9<td>5 boxes'", ['row "Order 9" appeared']),
        (
            "for (const row of $('table').rows) row.deleteCell(0)",
            ['4 cells (such as cell "Order 1") are gone'],
        ),
        ("$('a').remove()", ['link "today" is gone']),
        ("$('p + p').innerHTML = 'Ships <a href=#b>soon</a>.'", ['"Ships today or later." → "Ships soon."']),
        ("$('.cards').style.display = 'block'", ['div around 4 cards ("North", …): display flex → block']),
        ("$('p + p').style.display = 'grid'", ['paragraph "Ships today or later.": display block → grid']),
        ("$('.cards').style.gap = '20px'", ['div around 4 cards ("North", …): gap 10px → 20px']),
        (f"{BANNER}; {DRAW}", ["canvas: content changed", 'div "Sale" appeared']),
        (
            f"document.body.style.background = '#fef9c3'; {DRAW}",
            ["canvas: content changed", "the page: background-color transparent → #fef9c3"],
        ),
    ],
)
def test_one_edit_is_one_cause(edited, script, expected):
    assert causes(edited(script)) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            """document.styleSheets[1].cssRules[0].style.content = '" (required)"'""",
            ['::after in label "Email": " *" → " (required)"'],
        ),
        ("$('[type=checkbox]').checked = true", ['checkbox in label "News": unchecked → checked']),
        (
            "$('#large').checked = true",
            ["radio button: checked → unchecked", "radio button: unchecked → checked"],
        ),
        (
            "$('input').placeholder = 'me@b.org'",
            ['field in form "Email": placeholder "you@a.org" → "me@b.org"'],
        ),
    ],
)
def test_what_a_form_shows_is_named(edited, script, expected):
    assert causes(edited(script, FORM)) == expected


@pytest.mark.parametrize(("start", "end"), [(0.49, 20.52), (0.52, 20.49), (0, 20.5)])
def test_a_control_that_only_moved_has_not_changed(edited, start, end):
    html = f'{STYLE}<p style="padding-left: {start}px"><input type="checkbox"><input type="radio" checked>'
    moved = edited(f"$('p').style.paddingLeft = '{end}px'", html)
    assert [region.property for region in moved.causes] == ["spacing"]


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("border-radius", "4px", "50%", {"rounder": True}),
        ("border-radius", "9px", "9px 0", {"rounder": False}),
        ("border-radius", "9px 0", "0 9px", {}),
        ("font-weight", "bold", "normal", {"bolder": False}),
        ("font-family", "sans-serif", "monospace", {"font": True}),
        ("box-shadow", "none", "0 2px 4px -1px #0008", {"darker": True}),
        ("box-shadow", "0 2px 4px #0008", "0 2px 4px #0002", {"darker": False}),
        ("box-shadow", "0 2px 4px #0008", "0 4px 8px #0002", {}),
        ("box-shadow", "none", "0 0 4px yellow", {}),
    ],
)
def test_a_direction_is_given_where_the_values_prove_it(edited, name, before, after, expected):
    html = f'{STYLE}<div class="card" style="{name}: {before}">North</div>'
    (region,) = edited(f"$('.card').style.setProperty('{name}', '{after}')", html).causes
    assert region.details["changes"][0]["name"] == name
    ways = region.details.keys() & {"rounder", "bolder", "darker", "font"}
    assert {way: region.details[way] for way in ways} == expected


def test_a_cause_has_its_data_and_what_moved_together_follows_from_it(edited):
    difference = edited("$('.card:nth-child(2)').remove()")
    assert difference.headline() == 'card "East" is gone; 2 cards moved 100 px left'
    gone, moved = difference.regions
    assert (gone.kind, gone.details["element"], gone.box[0], gone.box[2]) == (
        "disappeared",
        'card "East"',
        108,
        198,
    )
    assert (moved.kind, moved.consequence, moved.details["dx"], moved.details["dy"]) == (
        "moved",
        True,
        -100,
        0,
    )
    (padded,) = edited("$('button').style.padding = '6px 14px'").regions
    assert (padded.kind, padded.property) == ("resized", "spacing")
    assert padded.details["changes"] == [{"name": "padding", "from": "6px", "to": "6px 14px"}]


@pytest.mark.parametrize(
    "script",
    [
        "$('section').style.maxWidth = '900px'",
        "$('section').style.borderRadius = '9px'",
        "$('section').style.backgroundColor = 'white'",
        "$('.cards').style.justifyContent = 'flex-start'",
        "$('canvas').style.color = 'red'",
        "$('section').outerHTML = `<div>${$('section').outerHTML}</div>`",
        "$('td').innerHTML = '<span>Order</span> 1'",
    ],
)
def test_what_moved_no_pixel_is_not_mentioned(edited, script):
    difference = edited(
        f"{script}; {BANNER}; $('#total').textContent = 'Total 64.60'", delta_e=2, ignore_antialiasing=True
    )
    assert causes(difference) == ['"Total 64.50" → "Total 64.60"', 'div "Sale" appeared']


def test_what_is_overlooked_is_not_mentioned(edited):
    script = """$('#clock').textContent = '17:42'; $('.card').style.background = '#dbeafd';
    $('button').style.color = 'red'"""
    assert len(edited(script).causes) == 3
    overlooking = edited(script, ignore=[(0, 0, 440, 36)], delta_e=2)
    assert causes(overlooking) == ['button "Pay now": color #000000 → #ff0000']
    shifted = edited(
        "$('section').style.marginTop = '40px'; $('button').style.color = 'red'", ignore_shifts=True
    )
    assert causes(shifted) == ['button "Pay now": color #000000 → #ff0000']


def test_what_left_the_shot_is_not_said_to_be_gone(edited):
    html = STYLE + "".join(f"<p>Line {n * 37}</p>" for n in range(40))
    assert causes(edited(BANNER, html)) == ['div "Sale" appeared']
    assert causes(edited("$('p').remove()", html)) == ['paragraph "Line 0" is gone']
    assert causes(edited("scrollTo(0, 50)", html)) == ["the page moved 50 px up"]


def test_shadow_roots_and_frames_are_read(edited):
    html = f"""{STYLE}<x-tag>Label</x-tag><br><iframe srcdoc="<p style='margin: 30px'>Framed 1"></iframe>
    <script>document.querySelector("x-tag").attachShadow({{mode: "open"}}).innerHTML = "<b><slot>"</script>"""
    script = """$('x-tag').shadowRoot.firstChild.style.color = 'red';
    $('iframe').contentDocument.querySelector('p').textContent = 'Framed 2'"""
    assert causes(edited(script, html)) == [
        '"Framed 1" → "Framed 2"',
        '<b> element "Label": color #000000 → #ff0000',
    ]


@pytest.mark.parametrize(
    ("screenshot", "box"),
    [
        ({}, (100, 200, 180, 240)),
        ({"scale": "css"}, (50, 100, 90, 120)),
        ({"full_page": True}, (100, 800, 180, 840)),
        ({"clip": {"x": 20, "y": 60, "width": 100, "height": 100}}, (60, 80, 140, 120)),
        ({"full_page": True, "clip": {"x": 20, "y": 360, "width": 100, "height": 100}}, (60, 80, 140, 120)),
    ],
)
def test_boxes_follow_scrolling_scale_and_clip(edited, browser, screenshot, box):
    html = """<!doctype html><body style="margin: 0; height: 600px">
    <script>onload = () => scrollTo(0, 300)</script>
    <div style="position: absolute; left: 50px; top: 400px; width: 40px; height: 20px; background: red">"""
    with browser.new_page(viewport={"width": 200, "height": 200}, device_scale_factor=2) as page:
        (region,) = edited("$('div').remove()", html, page, screenshot).regions
    assert (region.describe(), region.box) == ("div is gone", box)


def test_the_file_holds_only_what_the_screenshot_shows(browser, tmp_path):
    page = browser.new_page(viewport={"width": 800, "height": 600})
    page.set_content(PRIVATE)
    capture_page(
        page, tmp_path / "a.png", mask=[page.locator(".mask")], style=".styled { visibility: hidden }"
    )
    saved = (tmp_path / "a.png.elements").read_text("utf-8")
    assert [line for line in saved.splitlines() if "SECRET" in line or "url(" in line] == []
    shown = (
        "link",
        "quote",
        "value",
        "option",
        "i",
        "start",
        "top",
        "summary",
        "frame",
        "pseudo",
        "placeholder",
    )
    assert "checked" not in saved
    assert [name for name in shown if f"shown-{name}" not in saved] == []
    assert page.locator("body > .styled").is_visible()


def test_what_changes_during_the_capture_is_left_to_the_pixels(page, tmp_path):
    page.set_content("<p>steady</p><p id=clock></p>")
    timer = page.evaluate("setInterval(() => clock.textContent = `tick ${performance.now()}`)")
    capture_page(page, tmp_path / "a.png")
    page.evaluate(f"clearInterval({timer})")
    saved = (tmp_path / "a.png.elements").read_text("utf-8")
    assert "steady" in saved and "tick" not in saved
