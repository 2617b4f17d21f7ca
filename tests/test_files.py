import io
import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import spot_diff_bench
from spot_diff_bench import BenchError, InputError
from spot_diff_bench.core.files import atomic_output, locked_folder, read_yaml, to_json, write_whole
from spot_diff_bench.core.images import Picture, inspect_png, pixel_digest
from spot_diff_bench.core.progress import progress_bar


@given(st.text(st.characters(exclude_categories=()), max_size=3).map(lambda text: " ".join(text)))
def test_any_text_is_one_line_of_utf8_json(text):
    line = to_json({"reply": text}).encode("utf-8").decode("utf-8")
    assert len(line.splitlines()) == 1
    assert json.loads(line) == {"reply": text}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_yaml_reads_alike_in_every_unicode_encoding(encoding, tmp_path):
    (path := tmp_path / "a.yaml").write_bytes("---\r\nname: 猫\r\n\r\nn: [1, 1]\r\n".encode(encoding))
    assert read_yaml(path) == {"name": "猫", "n": [1, 1]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: 1\nb: {c: 1}\na: 2", "line 3 gives 'a' twice"),
        ("a: &x [1]\nb: *x", "alias"),
        ("a: " + "[" * 5000, "nested deeper"),
        ("a:\n\tb: 1", "not valid YAML"),
        ("- a", "one mapping"),
        ("a: " + "b" * (1 << 20), "longer than the limit"),
    ],
    ids=range(6),
)
def test_unusable_yaml_is_refused_with_the_cause(text, words, tmp_path):
    (path := tmp_path / "a.yaml").write_text(text)
    with pytest.raises(BenchError, match=words):
        read_yaml(path)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 40), st.integers(0, 99))
def test_flat_and_noisy_pictures_are_stored_losslessly(width, height, noisy_columns, seed):
    pixels = np.full((height, width, 3), seed, np.uint8)
    pixels[:, :noisy_columns] = np.random.RandomState(seed).randint(0, 256, pixels[:, :noisy_columns].shape)
    picture = Picture.from_image(Image.fromarray(pixels))
    assert np.array_equal(picture.open(), pixels)
    assert pixel_digest(picture.open()) == picture.digest


def test_a_photo_is_stored_without_the_fast_encoder(monkeypatch):
    monkeypatch.setitem(sys.modules, "kornia_rs", None)
    pixels = np.random.RandomState(0).randint(0, 256, (70, 9, 3), np.uint8)
    assert np.array_equal(Picture.from_image(Image.fromarray(pixels)).open(), pixels)


@given(
    st.sampled_from(["RGB", "RGBA", "L", "LA", "P", "1"]),
    st.tuples(st.integers(1, 20), st.integers(1, 20)),
    st.booleans(),
    st.integers(0, 99),
)
def test_every_kind_of_png_has_the_digest_of_its_pixels(mode, size, colour_key, seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 4), np.uint8)
    image, file = Image.fromarray(pixels).convert(mode), io.BytesIO()
    clear = {"transparency": image.getpixel((0, 0))} if colour_key and mode in ("RGB", "L") else {}
    image.save(file, "PNG", **clear)
    assert inspect_png(file.getvalue(), "It") == (pixel_digest(Image.open(file)), size)


@given(st.data())
def test_a_png_that_is_cut_short_or_has_a_wrong_byte_is_refused(data):
    png = bytearray(Picture.from_image(Image.radial_gradient("L").resize((12, 9)).convert("RGB")).png())
    # The last 12 bytes only say that the file ends.
    place = data.draw(st.integers(0, len(png) - 13))
    if data.draw(st.booleans()):
        del png[place:]
    else:
        png[place] ^= data.draw(st.integers(1, 255))
    with pytest.raises(InputError, match=r"corrupt|not a PNG|past the limit"):
        inspect_png(bytes(png), "It")


def test_a_folder_is_kept_to_one_command_and_freed_after_a_failure(tmp_path):
    with pytest.raises(InputError, match="Another sweep is using"), locked_folder(tmp_path / "out", "run"):
        locked_folder(tmp_path / "out", "sweep").__enter__()
    with locked_folder(tmp_path / "out", "run"):
        assert (tmp_path / "out").is_dir()


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    def write(name, fail=False):
        with atomic_output(tmp_path / "out", replace=True) as draft:
            write_whole(draft / name, "")
            if fail:
                raise InputError("It failed.")

    write("first")
    with pytest.raises(InputError):
        write("second", fail=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "first"]
    write("third")
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "third"]


def test_a_log_gets_a_line_a_minute_from_each_progress_bar(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    with progress_bar("first", 9) as first, progress_bar("[red]second", None) as second:
        for now[0] in (10, 61, 62):
            first.advance(note="3 errors, $0.12")
            second.advance()
    lines = capsys.readouterr().err.splitlines()
    assert [line.partition(" min left")[0].removesuffix(", 0") for line in lines] == [
        "first 2/9, 3 errors, $0.12",
        "[red]second 2",
    ]


def test_each_public_name_loads():
    assert all(callable(getattr(spot_diff_bench, name)) for name in spot_diff_bench.__all__)
