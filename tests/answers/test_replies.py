"""Replies as models write them, each with the value that it must be read as. Null is "unparsed".

The replies in more_replies.jsonl, and those to the tracks' own prompts in track_replies.jsonl, are model-
written and model-labelled. Add each misread reply to one of them.
"""

from pathlib import Path

import pytest

from spot_diff_bench import parse_reply
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_jsonl
from tests.support.docs import code_blocks

SAMPLES = [
    pytest.param(sample, id=f"{path.name}:{line}")
    for path in sorted(Path(__file__).parent.glob("*.jsonl"))
    for line, sample in read_jsonl(path)
]


@pytest.mark.parametrize("sample", SAMPLES)
def test_reply(sample):
    size, coords, options = sample.get("size"), sample.get("coords", "pixel"), sample.get("options")
    kind, reply, counted = sample["kind"], sample["reply"], sample.get("counted")
    assert parse_reply(kind, reply, size, coords, options=options, counted=counted) == sample["expect"]


def test_counted_must_be_words():
    with pytest.raises(InputError, match="counted must be a str"):
        parse_reply("integer", "7", counted=["red", "squares"])


def test_the_examples_in_the_docs_hold():
    (example,) = code_blocks("docs/replies.md", "python")
    assert "assert parse_reply" in example
    exec(example, {})
