"""Replies as models write them, each with the value that it must be read as. Null is "unparsed".

The replies in more_replies.jsonl, and those to the tracks' own prompts in track_replies.jsonl, are model-
written and model-labelled. Add each misread reply to one of them.
"""

import json
from pathlib import Path

import pytest

from spot_diff_bench import InputError, parse_reply


def read(sample):
    size, coords, options = sample.get("size"), sample.get("coords", "pixel"), sample.get("options")
    kind, reply, counted = sample["kind"], sample["reply"], sample.get("counted")
    return parse_reply(kind, reply, size, coords, options=options, counted=counted)


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*.jsonl")), ids=lambda file: file.name)
def test_each_reply_is_read_as_labelled(file):
    samples = [json.loads(line) for line in file.read_bytes().splitlines()]
    misread = [
        f"line {number}: {sample['reply']!r} gave {found!r}, not {sample['expect']!r}"
        for number, sample in enumerate(samples, 1)
        if (found := read(sample)) != sample["expect"]
    ]
    assert samples and not misread, "\n".join(misread)


def test_counted_must_be_words():
    with pytest.raises(InputError, match="counted must be a str"):
        parse_reply("integer", "7", counted=["red", "squares"])
