"""What a model gets under --max-side and --jpeg-quality, and for a user's JPEG."""

import io
import json
import re
from random import Random

import numpy as np
import pytest
from PIL import Image, ImageOps

from spot_diff_bench import InputError, compare, estimate, eyechart, import_cases, load_dataset, run, sweep
from tests.support.fault_server import FaultServer

SECRET = "Taken at 52N 13E"
RED_BOX = (600, 100, 700, 300)


def opened(file):
    return Image.open(io.BytesIO(file))


def imported(folder, rows, header="image,question,answer"):
    (folder / "q.csv").write_text("\n".join([header, *rows]), "utf-8")
    return import_cases(folder / "q.csv", folder / "cases").path


def photo(size=(320, 240), seed=0):
    return Image.frombytes("RGB", (16, 12), Random(seed).randbytes(576)).resize(
        size, Image.Resampling.BICUBIC
    )


def red_places(question):
    """The box of all that is red, in the pixels that were sent."""
    pixels = np.asarray(opened(question.images[0]).convert("RGB")).astype(int)
    ys, xs = np.nonzero(pixels[..., 0] - pixels[..., 1] > 128)
    return [int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1]


@pytest.fixture
def marked(tmp_path):
    image = Image.new("RGB", (800, 400), "white")
    image.paste("red", RED_BOX)
    image.save(tmp_path / "a.png")
    rows = [f'a.png,Find the red {kind}.,"{list(RED_BOX)}",{kind}' for kind in ("boxes", "point")]
    return imported(tmp_path, rows, "image,question,answer,kind")


@pytest.mark.parametrize("coords", ["pixel", "norm1000"])
def test_boxes_and_points_are_asked_in_the_sent_size_and_scored_in_the_original(marked, tmp_path, coords):
    def exact(question):
        assert opened(question.images[0]).size == (200, 100) and "200 pixels wide and 100" in question.prompt
        box = np.multiply(red_places(question), 1 if coords == "pixel" else (5, 10, 5, 10)).tolist()
        middle = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
        return f"Answer: {middle if 'single point' in question.prompt else [box]}"

    score = run(exact, marked, tmp_path / "run", max_side=200, coords=coords)
    assert [track.score for track in score.tracks.values()] == [1, 1]
    assert "max-side:200" in score.signature
    page = (tmp_path / "run/report.html").read_text("utf-8")
    assert "Image 1 as it was sent: 200×100" in page and "as the model got them" not in page


@pytest.mark.parametrize("adapter", ["openai", "openai_responses", "anthropic"])
def test_an_api_gets_the_jpeg_whose_pixels_a_function_gets_as_png(marked, tmp_path, adapter):
    got, options = [], {"max_side": 300, "jpeg_quality": 40, "tracks": ["own_point"], "probe": False}
    run(lambda question: got.extend(question.images) or "none", marked, tmp_path / "function", **options)
    with FaultServer() as server:
        score = run(adapter, marked, tmp_path / "api", model="m", base_url=server.url, **options)
    (request,) = server.requests
    png, jpeg = opened(got[0]), opened(request.images[0])
    assert (png.format, jpeg.format, jpeg.size) == ("PNG", "JPEG", (300, 150))
    assert png.tobytes() == jpeg.tobytes() and "image/jpeg" in json.dumps(request.body)
    assert "max-side:300|jpeg:40" in score.signature


@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"keep_rgb": True}]
)
def test_a_jpeg_goes_to_an_api_as_it_is_less_its_metadata(tmp_path, options):
    exif = Image.Exif()
    exif[0x010E] = SECRET
    photo().save(bare := io.BytesIO(), "JPEG", **options)
    photo().save(tmp_path / "a.jpg", exif=exif, comment=SECRET, xmp=SECRET.encode(), **options)
    with (tmp_path / "a.jpg").open("ab") as file:
        file.write(SECRET.encode())
    cases, got = imported(tmp_path, ["a.jpg,How many?,1"]), []
    with FaultServer() as server:
        run("openai", cases, tmp_path / "api", model="m", base_url=server.url, max_cost=5, price="1,1")
    run(lambda question: got.extend(question.images) or "1", cases, tmp_path / "function")
    assert server.requests[0].images == (bare.getvalue(),)
    assert opened(got[0]).format == "PNG" and opened(got[0]).tobytes() == Image.open(bare).tobytes()
    assert not any(SECRET.encode() in file.read_bytes() for file in cases.rglob("*.*"))


def test_a_jpeg_with_other_pixels_than_its_case_is_not_sent(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo().save(tmp_path / "turned.jpg", exif=exif)
    photo(seed=1).save(tmp_path / "swapped.jpg")
    cases = imported(tmp_path, ["turned.jpg,First?,1", "swapped.jpg,Second?,1"])
    (kept,) = cases.rglob("*.jpg")
    photo(seed=2).save(kept)
    with FaultServer() as server:
        run("openai", cases, tmp_path / "api", model="m", base_url=server.url, concurrency=1)
    for request, name in zip(server.requests, ["turned.jpg", "swapped.jpg"], strict=True):
        upright = ImageOps.exif_transpose(Image.open(tmp_path / name))
        assert opened(request.images[0]).format == "PNG"
        assert opened(request.images[0]).tobytes() == upright.tobytes()


def test_images_past_a_providers_limits_are_named_before_any_call(tmp_path):
    for name, size in (("tall.png", (128, 9000)), ("huge.png", (8000, 3900)), ("fine.png", (800, 600))):
        Image.new("L", size).save(tmp_path / name)
    cases = imported(tmp_path, [f"{name}.png,How many?,1" for name in ("tall", "huge", "fine")])

    def named(adapter, **options):
        said = estimate(adapter, cases, model="m", base_url="http://127.0.0.1:9", **options).describe()
        return re.findall(r"(\w+)\.png \(.*\) is past (\w+)'s limit", said)

    assert named("anthropic") == [("tall", "Anthropic")] and named("openai") == [("huge", "OpenAI")]
    assert named("anthropic", max_side=2000) == named("openai", max_side=2000) == []


def test_a_grid_of_sizes_is_compared_pair_by_pair_and_stays_off_the_board(tmp_path, cli):
    truths = {case.images[0].png(): case.truth for case in load_dataset(tracks=["count"])}
    with FaultServer(lambda request: f"Answer: {truths.get(request.images[0], 0)}") as server:
        model = {"adapter": "openai", "base_url": server.url, "models": ["m"], "tracks": ["count"]}
        sweep(model | {"grid": {"max_side": [64, 2000]}, "probe": False}, out=tmp_path)
    full, small = sorted((tmp_path / "runs").iterdir())
    assert "2000" in full.name and "64" in small.name
    assert compare(full, small).tracks["count"].gap.difference == 1
    refused = cli("leaderboard", "add", small, "--slug", "small", "--root", tmp_path / "board")
    assert refused.exit_code == 2 and "--max-side" in refused.stderr
    with pytest.raises(InputError, match="--max-side was 64 and is now 100"):
        run("openai", out=small, model="m", base_url=server.url, tracks=["count"], max_side=100)


def test_a_charts_limit_stays_in_the_pixels_of_the_original(tmp_path):
    def sees_squares_of_six_pixels(question):
        pixels = np.asarray(opened(question.images[0]).convert("RGB")).astype(int)
        ys, xs = np.nonzero(np.abs(pixels - (255, 0, 255)).sum(axis=2) < 90)
        return (
            f"Answer: {[xs.mean().item() + 0.5, ys.mean().item() + 0.5]}"
            if len(xs) >= 30
            else "Answer: [0, 0]"
        )

    def limit(name, **options):
        options |= {"images": "pack:documents", "form": "simple", "calls": 16, "seed": 3, "probe": False}
        score = eyechart(sees_squares_of_six_pixels, tmp_path / name, tracks=["point"], **options)
        return score.tracks["point"].threshold[0].value

    assert limit("small", max_side=400) > 2 * limit("full")
