"""`eyechart --images`: limits on a user's own images, which stay private."""

import base64
import io
import itertools
import json
import re
import shutil
import tracemalloc
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from spot_diff_bench import InputError, compare, eyechart, report, sweep
from spot_diff_bench.api import leaderboard
from spot_diff_bench.api.running import estimate_eyechart
from spot_diff_bench.core.errors import CheckFailed
from spot_diff_bench.core.images import decode_png, pixel_digest
from spot_diff_bench.tracks.oracle import pixel_oracle
from spot_diff_bench.tracks.probes.series import pack_files
from tests.reports.svg import words
from tests.support.api_fixtures import server  # noqa: F401
from tests.support.running import lines

TEXT = {"tracks": ["text_read"], "seed": 1}


def folder_of(path, count, size=(480, 360)):
    path.mkdir()
    for number in range(count):
        page = Image.open(pack_files("documents")[number])
        page.crop((100, 200, 100 + size[0], 200 + size[1])).save(path / f"payslip-{number}.png")
    return path


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    return folder_of(tmp_path_factory.mktemp("images") / "secret-project", 13)


def reader(out, least, most_calls=None):
    """It reads codes of `least` pixels or more, and talks about what else it sees."""

    def answer(question):
        digest = pixel_digest(decode_png(question.images[0]))
        cases = [
            line for file in Path(out).rglob("cases.jsonl") for line in lines(file) if digest in str(line)
        ]
        if not cases:
            return pixel_oracle(question)
        answer.calls += 1
        if answer.calls == most_calls:
            raise ValueError("The provider is down.")
        probes = zip(cases[0]["truth"], cases[0]["attributes"]["levels"], strict=True)
        return "The salary is high.\nAnswer: " + " ".join(
            c if px >= least else "AAAAAAAA" for c, px in probes
        )

    answer.calls = 0
    return answer


@pytest.fixture(scope="module")
def charted(shots, tmp_path_factory):
    out = tmp_path_factory.mktemp("chart")
    return out, eyechart(reader(out, 9), out, images=shots, model="sharp", **TEXT)


def limit_of(score):
    (limit,) = score.tracks["text_read"].threshold
    return limit


def test_twelve_calls_find_the_limit_and_the_summary_gives_advice(charted, cli):
    out, score = charted
    limit, steps = limit_of(score), lines(out / "trials.jsonl")
    assert limit.ci95[0] < 9 < limit.ci95[1] < 1.4 * limit.ci95[0]
    assert (len(steps), limit.n, limit.images.count, len(lines(out / "warm-up.jsonl"))) == (12, 72, 12, 3)
    assert all(len(set(step["probes"])) == 6 for step in steps)
    printed = " ".join(cli("score", out).output.split())
    assert "On secret-project 12 images of 480×360" in printed
    assert (
        9
        <= float(re.search(r"On these images, text of ([\d.]+) px or more is read 9 times", printed)[1])
        < 16
    )
    assert "alone" not in printed and "differ widely" not in printed
    assert "<image" in (out / "eyechart.svg").read_text("utf-8")


@pytest.mark.parametrize("slips_every", [5, 9])
def test_no_size_is_advised_for_a_reader_that_levels_off(shots, tmp_path, cli, slips_every):
    sharp, codes = reader(tmp_path, 9), itertools.count()

    def slipping(question):
        said = sharp(question).rpartition("Answer: ")[2].split()
        return "Answer: " + " ".join(code if next(codes) % slips_every else "AAAAAAAA" for code in said)

    limit = limit_of(eyechart(slipping, tmp_path, images=shots, probe=False, concurrency=1, **TEXT))
    assert (limit.reliable.crossing, limit.reliable.ci95[1]) == (
        {5: "worse_than", 9: "within"}[slips_every],
        None,
    )
    printed = " ".join(cli("score", tmp_path).output.split())
    assert "not shown to be right 9 times in 10 at any text size" in printed and "probably" not in printed
    replies = {line["case_id"]: line["reply"] for line in lines(tmp_path / "responses.jsonl")}
    easy = [
        code in replies[case["id"]]
        for case in lines(tmp_path / "cases.jsonl")
        for code, level in zip(case["truth"], case["attributes"]["levels"], strict=True)
        if level >= limit.easy_end.level
    ]
    assert len(easy) >= limit.n / 4 and f"px or more, it got {sum(easy)} of {len(easy)} (" in printed


def test_nothing_public_holds_the_images_their_names_or_talk_of_them(charted, tmp_path):
    out, _ = charted

    def page(name, public):
        text = report(out, tmp_path / name, public=public).path.read_text("utf-8")
        pictures = re.findall(r"image/svg\+xml;base64,([^\"]+)", text)
        return text + "".join(base64.b64decode(picture).decode() for picture in pictures)

    for word in ("secret-project", "salary", "iVBORw0KGgo"):
        assert word in page("own.html", False)
    for name in ("public.html", "public.svg"):
        assert not re.search("secret-project|payslip|salary|iVBORw0KGgo", page(name, True))
    with pytest.raises(InputError, match="private images"):
        leaderboard.add(out, "mine", root=tmp_path)
    assert not (tmp_path / "runs").exists()


def test_a_task_that_it_could_not_do_comes_with_what_happened(shots, tmp_path, cli, visit):
    def lost(question):
        expected.append(pixel_oracle(question))
        return (
            expected[0] if len(expected) == 1 else "The <b>salary</b> is in /home/me/pay.\nAnswer: AAAAAAAA"
        )

    expected, out = [], tmp_path / "out"
    eyechart(lost, out, images=shots, form="simple", wording="standard", concurrency=1, **TEXT)
    page = visit(out / "report.html")
    shown, printed = page.locator("body").inner_text(), " ".join(cli("score", out).output.split())
    for text in (shown, printed):
        assert "In the warm-up it got 1 of 4 easy cases right" in text and "images-480x360" not in text
        example = re.search(r'Where "(.+?)" was right, it said "The <b>salary</b> is .* AAAAAAAA"', text)
        assert example[1] in expected[1:]
    assert "Read small codes on a real image." in shown
    assert not re.search("0 of 0|advice at the top|Chinese|/home/me|See the misses", shown)
    assert "Smallest text read, secret-project" in words(out / "eyechart.svg")
    public = report(out, tmp_path / "public.html", public=True).path.read_text("utf-8")
    assert "1 of 4 easy cases" in public and not re.search("salary|secret-project", public)

    settings = json.loads((out / "run.json").read_bytes())
    del settings["eyechart"]["limits"][0]["practice"]
    (out / "run.json").write_text(json.dumps(settings))
    assert "It missed too many of the warm-up's easy cases." in cli("score", out).output


def test_it_resumes_to_the_same_chart_and_notices_a_changed_image(charted, shots, tmp_path):
    moved, out = shutil.copytree(shots, tmp_path / "moved"), tmp_path / "moved" / "results"
    model = reader(out, 9, most_calls=5)
    assert not eyechart(model, out, images=moved, model="sharp", **TEXT).complete
    with pytest.raises(InputError, match="holds a chart on the images of moved"):
        eyechart(model, out, model="sharp", **TEXT)
    whole = (moved / "payslip-3.png").read_bytes()
    Image.open(moved / "payslip-3.png").rotate(180).save(moved / "payslip-3.png")
    with pytest.raises(InputError, match=r"payslip-3\.png is new or was altered"):
        eyechart(model, out, images=moved, model="sharp", **TEXT)
    (moved / "payslip-3.png").write_bytes(whole)
    assert eyechart(model, out, images=moved, model="sharp", **TEXT).tracks == charted[1].tracks
    assert model.calls == 13


def test_a_sweep_charts_each_model_on_the_same_images_and_they_compare(charted, shots, tmp_path):
    models = [{"adapter": reader(tmp_path, 18), "model": "dull"}]
    sweep({"command": "eyechart", "images": str(shots), "models": models, "track": "text_read"}, tmp_path)
    (ratio,) = compare(charted[0], tmp_path / "runs" / "dull").limits
    assert ratio.verdict == "better" and ratio.ci95[0] < 2 < ratio.ci95[1]


def test_a_model_that_cannot_follow_several_gets_one_at_a_time(tmp_path, cli):
    def one_code(question):
        return pixel_oracle(question).split()[1]

    few = folder_of(tmp_path / "few", 2)
    Image.open(pack_files("pages")[0]).save(few / "large.png")
    score = eyechart(one_code, tmp_path / "out", images=few, calls=12, **TEXT)
    assert [(limit.probes, limit.unable) for limit in score.eyechart.limits] == [(1, False)]
    assert (limit_of(score).n, limit_of(score).crossing) == (12, "better_than")
    printed = " ".join(cli("score", tmp_path / "out").output.split())
    assert "about these 3 images alone" in printed and "The limits are for the middle one, 480×360" in printed


def test_only_upright_pixels_reach_the_provider_and_the_user_is_told_first(server, tmp_path, cli):  # noqa: F811
    folder, exif = tmp_path / "photos", Image.Exif()
    folder.mkdir()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "the-owner"
    Image.open(pack_files("photos")[0]).crop((0, 0, 400, 300)).save(folder / "IMG 1.JPG", exif=exif)
    Image.new("RGB", (500, 400), (255, 0, 255)).save(folder / "magenta.png")
    (folder / "cut.png").write_bytes((folder / "magenta.png").read_bytes()[:200])
    (folder / ".DS_Store").write_bytes(b"x")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    server.script = lambda request: pixel_oracle(request.question)
    command = ("eyechart", "--adapter", "openai", "--model", "m", "--images", folder, "--track", "point")
    planned = cli(*command, "--no-probe", "--dry-run").output
    assert planned.startswith("12 requests") and not server.requests
    assert f"1 of the 3 images in photos will go to {server.url.removesuffix('/v1')}" in planned
    assert "magenta.png: it holds magenta" in planned and "cut.png cannot be decoded" in planned
    assert (
        cli(
            *command, "--no-probe", "--price", "0,1000", "--max-cost", "0.05", "--out", tmp_path / "o"
        ).exit_code
        == 3
    )
    assert 0 < len(server.requests) <= 5
    for png in (png for request in server.requests for png in request.images):
        assert Image.open(io.BytesIO(png)).size == (300, 400) and b"the-owner" not in png
    assert before == {file: file.read_bytes() for file in folder.iterdir()}


def test_each_set_gets_its_own_limits_on_the_tracks_that_it_is_fit_for(shots, tmp_path):
    (tmp_path / "blank").mkdir()
    Image.new("RGB", (400, 300), "white").save(tmp_path / "blank" / "a.png")
    planned = estimate_eyechart(adapter="blind", images=[shots, tmp_path / "blank"])
    assert planned.requests == 12 * (5 + 3)
    assert "a.png, for shift, tint: it has too few words or details" in planned.describe()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"images": "nowhere"}, "There is no folder nowhere"),
        ({"images": ""}, "give a folder"),
        ({"images": "pack:cats"}, "The packs are: pack:pages"),
        ({"images": "empty"}, "holds no PNG"),
        ({"images": "pack:pages", "tracks": ["count"]}, "--images measures text_read, .* and not count"),
        ({"tracks": ["tint:pages"]}, "and it as --images"),
    ],
)
def test_bad_input_is_named_before_any_call(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()
    with pytest.raises(InputError, match=message):
        eyechart("blind", "out", **options)
    assert not Path("out").exists()


def test_memory_does_not_grow_with_the_folder(tmp_path):
    png = io.BytesIO()
    Image.new("RGB", (300, 200), "white").save(png, "PNG")
    peaks = []
    for count in (1, 300, 3000):
        for number in range(count):
            (tmp_path / f"{number}.png").write_bytes(png.getvalue() + str(number).encode())
        tracemalloc.start()
        estimate_eyechart(adapter="blind", images=tmp_path, tracks=["point"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 500_000


def test_a_chart_on_a_pack_goes_on_the_board_and_is_replayed(tmp_path):
    eyechart(reader(tmp_path, 9), tmp_path / "run", images="pack:documents", model="m", probe=False, **TEXT)
    entry = leaderboard.add(tmp_path / "run", "m", root=tmp_path)
    leaderboard.build(tmp_path)
    assert "Smallest text read, documents" in (tmp_path / "LEADERBOARD.md").read_text("utf-8")
    steps = lines(entry / "trials.jsonl")
    steps[5]["probes"][-1] = 64
    (entry / "trials.jsonl").write_text("".join(json.dumps(step) + "\n" for step in steps), "utf-8")
    with pytest.raises(CheckFailed, match="trial 5 of text_read"):
        leaderboard.check(tmp_path)
