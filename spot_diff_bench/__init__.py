"""Spot-Diff Bench: how precisely does a vision-language model see?

The public names load on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spot_diff_bench.answers import parse_reply as parse_reply
    from spot_diff_bench.api.auditing import audit as audit
    from spot_diff_bench.api.cases import load_dataset as load_dataset
    from spot_diff_bench.api.cases import verify as verify
    from spot_diff_bench.api.charting import eyechart as eyechart
    from spot_diff_bench.api.curriculum import Curriculum as Curriculum
    from spot_diff_bench.api.exchange import export as export
    from spot_diff_bench.api.exchange import import_replies as import_replies
    from spot_diff_bench.api.generating import generate as generate
    from spot_diff_bench.api.importing import import_cases as import_cases
    from spot_diff_bench.api.ranking import rank as rank
    from spot_diff_bench.api.ranking import tables as tables
    from spot_diff_bench.api.reporting import report as report
    from spot_diff_bench.api.reviewing import review_pairs as review_pairs
    from spot_diff_bench.api.rewards import gold_reply as gold_reply
    from spot_diff_bench.api.rewards import score_reply as score_reply
    from spot_diff_bench.api.rewards import sft_row as sft_row
    from spot_diff_bench.api.rewards import trl_reward as trl_reward
    from spot_diff_bench.api.rewards import trl_row as trl_row
    from spot_diff_bench.api.rewards import verl_reward as verl_reward
    from spot_diff_bench.api.running import estimate as estimate
    from spot_diff_bench.api.running import give_up as give_up
    from spot_diff_bench.api.running import run as run
    from spot_diff_bench.api.scoring import compare as compare
    from spot_diff_bench.api.scoring import composite_index as composite_index
    from spot_diff_bench.api.scoring import score as score
    from spot_diff_bench.api.sweeping.sweep import estimate_sweep as estimate_sweep
    from spot_diff_bench.api.sweeping.sweep import sweep as sweep
    from spot_diff_bench.api.training import stream as stream
    from spot_diff_bench.core.case import Case as Case
    from spot_diff_bench.core.case import Question as Question
    from spot_diff_bench.core.case import Reply as Reply
    from spot_diff_bench.core.case import Usage as Usage
    from spot_diff_bench.core.errors import BenchError as BenchError
    from spot_diff_bench.core.errors import InputError as InputError
    from spot_diff_bench.diff import diff_images as diff_images
    from spot_diff_bench.diff.ci.asserting import assert_same_image as assert_same_image
    from spot_diff_bench.models.base import BatchPending as BatchPending
    from spot_diff_bench.models.base import CallFailed as CallFailed
    from spot_diff_bench.models.base import StopRun as StopRun
    from spot_diff_bench.models.base import TryAgain as TryAgain
    from spot_diff_bench.models.retrying import open_model as open_model
    from spot_diff_bench.scoring.model import Score as Score

_HOMES = {
    "BatchPending": "models.base",
    "BenchError": "core.errors",
    "CallFailed": "models.base",
    "Case": "core.case",
    "Curriculum": "api.curriculum",
    "InputError": "core.errors",
    "Question": "core.case",
    "Reply": "core.case",
    "Score": "scoring.model",
    "StopRun": "models.base",
    "TryAgain": "models.base",
    "Usage": "core.case",
    "assert_same_image": "diff.ci.asserting",
    "audit": "api.auditing",
    "compare": "api.scoring",
    "composite_index": "api.scoring",
    "diff_images": "diff",
    "estimate": "api.running",
    "estimate_sweep": "api.sweeping.sweep",
    "export": "api.exchange",
    "eyechart": "api.charting",
    "generate": "api.generating",
    "give_up": "api.running",
    "gold_reply": "api.rewards",
    "import_cases": "api.importing",
    "import_replies": "api.exchange",
    "load_dataset": "api.cases",
    "open_model": "models.retrying",
    "parse_reply": "answers",
    "rank": "api.ranking",
    "report": "api.reporting",
    "review_pairs": "api.reviewing",
    "run": "api.running",
    "score": "api.scoring",
    "score_reply": "api.rewards",
    "sft_row": "api.rewards",
    "stream": "api.training",
    "trl_reward": "api.rewards",
    "trl_row": "api.rewards",
    "sweep": "api.sweeping.sweep",
    "tables": "api.ranking",
    "verify": "api.cases",
    "verl_reward": "api.rewards",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("spot-diff-bench")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
