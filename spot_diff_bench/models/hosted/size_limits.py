"""The images that a provider refuses for their size."""

from math import ceil

from spot_diff_bench.core.case import Size

_ANTHROPIC_SIDE = 8000
_ANTHROPIC_BYTES = 10_000_000 * 3 // 4
"""Its limit is on the file in base64."""
_OPENAI_PATCHES, _PATCH_SIDE = 30_000, 32


def passed_limit(api: str, size: Size, file_bytes: int = 0) -> str | None:
    """The limit of this API's own provider that such an image is past, in words."""
    if api == "anthropic" and max(size) > _ANTHROPIC_SIDE:
        return f"Anthropic's limit of {_ANTHROPIC_SIDE:,} px a side"
    if api == "anthropic" and file_bytes > _ANTHROPIC_BYTES:
        return f"Anthropic's limit of {_ANTHROPIC_BYTES / 1e6:g} MB a file"
    if api == "openai" and ceil(size[0] / _PATCH_SIDE) * ceil(size[1] / _PATCH_SIDE) > _OPENAI_PATCHES:
        return f"OpenAI's limit of {_OPENAI_PATCHES:,} patches of {_PATCH_SIDE} px"
    return None
