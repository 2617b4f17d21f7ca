"""The box conventions that model families were trained on."""

import re

from spot_diff_bench.core.case import Coords

_FAMILIES: tuple[tuple[str, str, Coords], ...] = (
    ("Gemini", r"gemini", "norm1000_yx"),
    ("Qwen2.5-VL", r"qwen-?2[._-]?5[-_]?vl", "pixel"),
    ("Qwen2-VL", r"qwen-?2[-_]?vl", "norm1000"),
    ("Qwen3-VL", r"qwen-?3[-_]?vl", "norm1000"),
    ("Qwen3.5 and later", r"qwen-?3[._][5-9](?!b)", "norm1000"),
    ("MiniCPM-V", r"minicpm[-_]?(llama3[-_])?[vo]", "norm1000"),
    ("InternVL", r"intern-?vl", "norm1000"),
    ("GLM-4.5V", r"glm-?4[._-]?5v", "norm1000"),
    ("Kimi-VL", r"kimi-?vl", "norm1"),
    ("Claude", r"claude", "pixel"),
)


def convention_warning(model: str, coords: Coords) -> str | None:
    for family, pattern, native in _FAMILIES:
        if re.search(pattern, model, re.IGNORECASE) and native != coords:
            return (
                f"{family} models give boxes as {native}, and this run asks for {coords}, so it may score "
                f"boxes as misses that were seen. Consider --coords {native}."
            )
    return None
