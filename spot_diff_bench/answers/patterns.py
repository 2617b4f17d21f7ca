"""Long regular expressions, written over several lines."""

import re


def cue(pattern: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case. It may run over several lines: their indentation is dropped."""
    return re.compile(re.sub(r"\n\s*", "", pattern), re.IGNORECASE)
