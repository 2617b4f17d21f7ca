import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from spot_diff_bench import BenchError
from spot_diff_bench.core.files import read_yaml, to_json
from spot_diff_bench.core.images import Picture, pixel_digest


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
