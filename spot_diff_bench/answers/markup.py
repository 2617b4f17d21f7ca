"""Markdown, LaTeX and HTML around an answer."""

import re
import unicodedata

_LATEX_WRAPPER = re.compile(
    r"\\(?:text(?:bf|it|tt|rm|sf)?|math(?:bf|rm|tt|it|sf)|operatorname|mbox|boxed|fbox) ?\{([^{}]*+)\}"
)
_LATEX_SIGNS = {r"\times": "×", r"\cdot": "×", r"\approx": "≈", r"\sim": "~", r"\quad": " ", "\\ ": " "}
_DECORATION = re.compile(
    r"```\w*|[`$]|\*\*++|(?<![\d ])\*|(?<!\d )\*(?!\d)|(?<![^\W_])_++|(?<!_)_++(?![^\W_])|\\[()\[\],;!]"
    r"|\\(?:left|right)(?=[(\[)\]])|</?(?:b|i|u|em|strong|code|p|span|div)>|^[ \t]*+[#>]++ ",
    re.MULTILINE,
)
_STRUCK_OUT = re.compile(r"~~[^~\n]++~~")
_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "、": ",", "\t": " "})
_SPACES = re.compile(r"  +")
_BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*")
_MARKS = ("**", "__", "*", "```", "`", "$$", "$", '"', "'")
_WRAPPERS = (
    *((mark, mark) for mark in _MARKS),
    *((r"\(", r"\)"), ("“", "”"), ("‘", "’"), ("「", "」"), ("『", "』"), ("«", "»")),
    *((f"<{tag}>", f"</{tag}>") for tag in ("b", "code", "text", "the text")),
)
_MAX_NESTING = 3
_MAX_WRAPPED = 1000


def unwrap_latex(text: str) -> str:
    for _ in range(_MAX_NESTING):
        text = _LATEX_WRAPPER.sub(r"\1", text)
    return text


def plain(text: str) -> str:
    """Bare words, with full-width forms folded. Not for transcriptions, where a lookalike matters."""
    text = unwrap_latex(_STRUCK_OUT.sub("", text))
    for command, sign in _LATEX_SIGNS.items():
        text = text.replace(command, sign)
    text = "".join(
        # In pieces, since normalising a long run of combining marks takes quadratic time.
        unicodedata.normalize("NFKC", text[start : start + 256])
        for start in range(0, len(text), 256)
    )
    return _SPACES.sub(" ", _DECORATION.sub("", text.translate(_PUNCTUATION))).strip()


def unwrap(text: str) -> str:
    """A string without the quotes and markup around it, or the full stop after it."""
    text = unwrap_latex(text[:_MAX_WRAPPED]).strip()
    for _ in range(4):
        if len(text) > 1 and text[-1] in ".。" and text[-2] != ".":
            text = text[:-1]
        for opening, closing in _WRAPPERS:
            inner = text[len(opening) : -len(closing)]
            if text.startswith(opening) and text.endswith(closing) and inner and closing not in inner:
                text = inner.strip()
                break
    # Small models open a quotation and never close it.
    return text[1:] if re.fullmatch(r'["“「][^"“”「」]+', text) else text


def bold_spans(text: str) -> list[str]:
    return _BOLD.findall(text)
