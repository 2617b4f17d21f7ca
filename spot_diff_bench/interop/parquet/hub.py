"""`hf:owner/name`: a data set's parquet files, fetched into the Hugging Face cache."""

import re
from fnmatch import fnmatch
from pathlib import Path

from spot_diff_bench.core.errors import InputError, require_extra
from spot_diff_bench.interop.parquet.table import SUFFIX, parquet_files

PREFIX = "hf:"
_NAME = re.compile(r"hf:(?://datasets/)?(?P<repo>[\w.-]+/[\w.-]+)(?:@(?P<revision>[\w./-]+))?")
# The names and the separators by which `datasets` finds a test split.
_TEST_SPLIT = [
    f"{start}{name}{end}{SUFFIX}"
    for name in ("test", "testing", "eval", "evaluation")
    for start in ("", "*[/_. 0-9-]")
    for end in ("", "[/_. 0-9-]*")
]
# Shards named so give their split's exact name, which comes before any guess from a keyword.
_TEST_SHARDS = [f"data/test-*-of-*{SUFFIX}"]


def hub_files(name: str) -> list[Path]:
    """The files of the test split, or all parquet files if none is named as one."""
    match = _NAME.fullmatch(name)
    if match is None:
        raise InputError(f"{name} names no data set. Write hf:owner/name, or hf:owner/name@revision.")
    hub = require_extra("huggingface_hub", "hf")
    for patterns in (_TEST_SHARDS, _TEST_SPLIT, [f"*{SUFFIX}"]):
        try:
            folder = Path(
                hub.snapshot_download(
                    match["repo"], repo_type="dataset", revision=match["revision"], allow_patterns=patterns
                )
            )
        # Its failures share no base class, and differ between its releases and HTTP clients.
        except Exception as error:
            reason = " ".join(str(error).split())[:300]
            raise InputError(
                f"Cannot fetch {name} ({reason}). Check the name and the network, and set HF_TOKEN "
                "for a gated data set. Or download its parquet files, and give their folder as --dataset."
            ) from error
        # The cache may also hold files that other programs fetched.
        files = [
            file
            for file in parquet_files(folder)
            if any(fnmatch(file.relative_to(folder).as_posix(), pattern) for pattern in patterns)
        ]
        if files:
            return files
    raise InputError(f"{name} holds no parquet files.")
