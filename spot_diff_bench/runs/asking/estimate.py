"""`--dry-run`: how much a run would ask."""

from dataclasses import dataclass
from math import ceil

from spot_diff_bench.case import Size
from spot_diff_bench.runs.asking import probe
from spot_diff_bench.runs.planning.plan import Plan

PATCH = 28
"""Claude and Qwen2-VL spend a token on each square of this side. Others come within a factor of about two."""
BYTES_A_TOKEN = 4


@dataclass(frozen=True)
class Estimate:
    requests: int
    """To the model, the probe included and retries not."""
    already_answered: int
    images: int
    input_tokens: int
    max_output_tokens: int | None
    """None without a token cap."""
    judge_requests: int
    gated: bool
    warnings: list[str]

    def describe(self) -> str:
        answered = f" ({self.already_answered:,} more are already answered)" if self.already_answered else ""
        output = "not capped" if self.max_output_tokens is None else f"at most {self.max_output_tokens:,}"
        lines = [
            f"{self.requests:,} requests with {self.images:,} images{answered}",
            f"Input tokens: about {self.input_tokens:,} (one per {PATCH} px square; providers differ)",
            f"Output tokens: {output} (--max-tokens)",
        ]
        if self.judge_requests:
            lines.append(f"Up to {self.judge_requests:,} more requests to the judge, with no images")
        if self.gated:
            lines.append(
                "These are the unaided figures. Under --tools diff a pair takes no call, or several."
            )
        return "\n".join([*lines, *(f"Warning: {warning}" for warning in self.warnings)])


def estimate_plan(plan: Plan) -> Estimate:
    questions = [(job.wording.prompt, len(job.case.images), job.case.size) for job in plan.to_ask]
    if plan.needs_probe:
        questions.append((probe.PROMPT, 2, probe.SIZE))
    cap = plan.settings.max_tokens
    return Estimate(
        requests=len(questions),
        already_answered=len(plan.jobs) - len(plan.to_ask),
        images=sum(images for _, images, _ in questions),
        input_tokens=sum(_tokens(*question) for question in questions),
        max_output_tokens=None if cap is None else cap * len(questions),
        judge_requests=len(plan.to_judge),
        gated=bool(plan.settings.tools),
        warnings=plan.settings.warnings,
    )


def _tokens(prompt: str, images: int, size: Size) -> int:
    text = len(prompt.encode("utf-8", "replace")) / BYTES_A_TOKEN
    return ceil(text) + images * ceil(size[0] / PATCH) * ceil(size[1] / PATCH)
