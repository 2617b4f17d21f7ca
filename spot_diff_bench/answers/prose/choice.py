"""A letter: of an option, or of one of twelve labelled panels or terminals."""

import re
import string
from collections.abc import Sequence
from itertools import pairwise

from spot_diff_bench.answers.declared.finding import Declared
from spot_diff_bench.answers.declared.values import LABELS
from spot_diff_bench.answers.markup import plain
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.prose.sameness import says_no_change
from spot_diff_bench.answers.prose.weighing import Claim, Mention, Reader, Weight
from spot_diff_bench.answers.words import cue

MAX_OPTIONS = 8
"""Up to H. The next letter is an English word."""

_LETTER = r"(?<![A-Za-z\d'#°-])[A-Ha-h](?![A-Za-z\d'-]|\.[a-zA-Z]\b)|(?<=')[A-H](?=')"
_LABELLED_LINE = re.compile(
    r"(?P<lead>(?i:answer(?: is)?:? )|[-*•] )?(?i:option )?[(\[]?(?P<letter>[A-H]|[a-h](?=\)))"
    r"(?:[)\]][.:]?|[.:](?![A-Za-z]\.)| [-–—]) ?(?P<rest>.*[\w✓✔✅✗✘❌].*)"
)
_INLINE_LABEL = re.compile(r"(?<= )(?=\(?[A-H][.)] )")
_OPTION_WORD = cue(r"(?:\b(?:option|choice|letter)s?|选项?|选择) ?[(\"']?\Z")
_AFTER_A_LETTER = cue(
    r"""^ (?:is|was|has|and|or|but|because|since|as|the|a|an|it|would|could|might|must|should|can|does
    |doesn't|isn't|seems|looks|appears|matches|fits|describes|shows|says|states|captures|best|correctly
    |accurately|only|also|with|which|for|here|then|given|based|due|vs|[b-h])\b|^(?! [A-Za-z\d\"])"""
)
_ENDORSED = cue(
    r"""^["')\]]? ?(?:(?:\w+ly|best|alone|also) )?(?:matches|fits|describes|captures|it is\b|does(?=\W*$)
    |is what\b|(?:is|are|seems|looks|must be|would be|appears to be|should be) (?:\w+ly )?
    (?:correct|right|true|accurate|it\b|closest|best|my |(?:the|a) (?:\w+ )?
    (?:answer|correct|right|best|one|only|match|closest|most (?:likely|accurate|plausible))))
    |^\)? ?是?(?:正确|对的|最?符合)"""
)
# "X is B" chooses B only where X is the right one: "the runner-up is B" does not.
_THE_RIGHT_ONE = cue(
    r"""^(?!.*(?:\b(?:false|second|next|runner|least|worst|other|first|about|for no)\b|错误|不正确))(?:\W*
    |.*(?:\b(?:(?:it|that|this|which)(?='s| is| must| would| should| seems| appears| looks| has to| could
    | might| may)|correct|true|right|best|accurate\w*|match\w*|fit\w*|holds|closest|likely|plausible
    |remain\w*|left|leaves|answer|choice|option|statement|guess|description|difference|change|letter)\b
    |正确|答|符合|选|应该).*)$"""
)
_QUOTING = cue(r"\b(?:says|claims|states|reads|[A-H] is that)[:,]? ?\"? ?\(?\Z")
_POINTED_TO = cue(
    r"\b(?:described (?:by|in)|corresponds to|consistent with|matches|points to) (?:option |statement )?\(?\Z"
)
_VERDICT_YES = cue(
    r"""[✓✔✅]|(?:^|[-–—:(.,→] ?)(?:(?:this|that|it) (?:one )?(?:is )?)?
    (?:yes|correct|true|matches|a match)\b(?! but)(?=\W*$|[,.:;] | exactly| the)"""
)
_VERDICT_NO = cue(
    r"""[✗✘❌]|(?:^|[-–—:(.,→] ?)(?:(?:this|that|it) (?:one )?(?:is )?)?
    (?:no(?=[,.]|$)|incorrect|false|wrong|not (?:true|correct|the case)|too \w+
    |(?:does not|doesn't) match)"""
)
_AND = r"\)?(?:,|,? and|,? or| ?[/&+和与或])? ?\(?"
_AFTER_ANOTHER = re.compile(rf"\b[A-H]{_AND}\Z")
_BEFORE_ANOTHER = re.compile(rf"{_AND}[A-H]\b")
_ALL_DENIED = re.compile(rf"(?:{_AND}[A-H]\b){{1,6}}\)? are (?:all |both )?(?:false|wrong|incorrect|not)\b")
_CLAUSE_START = r'(?:^|(?<=[:"(,.是])|(?<=\bis)|(?<=\bthat)|(?<=\bor)|(?<=\bthink)) ?'
_NOT_SO = cue(
    r"\bnot\b|n't\b|\b(?:is|are|looks?|stays?|remains?) (?:the same|unchanged|identical|wrong|false)"
)
_SURVEY = cue(
    r"""\b(?:let me|let's|i'll|i will|i need to) [\w ]{0,30}\b(?:each|every|all|the) (?:option|statement
    |choice)"""
)
_TABLE_ROW = re.compile(r"^\| ?\(?([A-H])[.)]?(?: ?\|| )(.*)\|$", re.MULTILINE)
_ALL_OR_NONE = cue(r"\b(?:none|all) of (?:the|these) (?:above|options|choices)\b|\bno option\b")

_NAMED_PANEL = cue(r"\b(?:panel|terminal|card|chart|line|button) \(?(?-i:([A-Z]))\b\)?")
_PASSED_OVER = cue(r"\b(?:same|unchanged|identical|parallel|match\w*|no)\b")


class ChoiceReader(Reader[str]):
    names = re.compile(_LETTER)
    joiner = cue(rf"{Reader.joiner.pattern}|\)?(?:, ?|,? and | ?[&+和与] ?| )(?:option )?\(?")

    def __init__(self, options: Sequence[str] | None) -> None:
        self.letters = string.ascii_uppercase[: len(options) if options else 4]
        texts = [plain(option).rstrip(".。").lower() for option in options or ()]
        self.options = {
            text: letter
            for letter, text in zip(self.letters, texts, strict=False)
            if len(text) > 2 and texts.count(text) == 1
        }

    def prepare(self, prose: str) -> str:
        """Reduce "B. <its text>" to "(B)", and drop an echoed list of options."""
        if re.search(r"\bA[.)] .{1,200} \(?B[.)] ", prose):
            prose = _INLINE_LABEL.sub("\n", prose)
        prose = _TABLE_ROW.sub(lambda row: f"{row[1]}. {row[2].replace('|', '-').strip()}", prose)
        lines = [line.strip() for line in prose.split("\n") if line.strip()]
        labels = [_LABELLED_LINE.fullmatch(line[:500]) for line in lines]
        listed = _listed([label["letter"].upper() if label else "" for label in labels])
        # A list that was announced, and that stops at its first entry.
        listed |= {
            index
            for index, label in enumerate(labels[1:], 1)
            if label and label["letter"] == "A" and _SURVEY.search(lines[index - 1])
        }
        return "\n".join(
            self._label(label, index in listed) if label else self._letter_texts(line)
            for index, (line, label) in enumerate(zip(lines, labels, strict=True))
        )

    def _label(self, label: re.Match[str], listed: bool) -> str:
        letter, rest = label["letter"].upper(), label["rest"]
        lead = label["lead"] if label["lead"] and label["lead"][0].isalpha() else ""
        described, *more = cues.SENTENCE_END.split(rest)
        following = "\n".join(more)
        if re.match(r"(?i)(?:or|and|/) ?\(?[A-H]\b", rest) or cues.CORRECTION.match(rest):
            return label[0]
        if self.options and re.fullmatch(r"[A-H]: \d+ ?(?:→|->) ?\d+", label[0]):
            return ""
        if cues.CONCLUSION.search(re.split(r"\b[A-H]\b", described)[0]):
            return label[0]
        if _VERDICT_NO.search(rest) and not lead and described.rstrip(".。").lower() not in self.options:
            return following
        if listed and not lead:
            return f"({letter}) is correct.\n" if _VERDICT_YES.search(rest) else ""
        if (
            not lead
            and described.rstrip(".。").lower() not in self.options
            and self._denies(letter, described)
        ):
            return following
        other = self.options.get(described.rstrip(".。").lower(), letter)
        rival = "" if other == letter else f" or ({other})"
        return f"{lead}({letter}){rival}.\n{following}"

    def _denies(self, letter: str, comment: str) -> bool:
        """Whether the words after a label negate its option, as in "A. The key did not move"."""
        text = next((text for text, each in self.options.items() if each == letter), "")
        clause = cues.CLAUSE_END.split(comment)[0]
        if not text or says_no_change(text) or _NOT_SO.search(text):
            return bool(cues.DENIED_AFTER.match(f" {clause}")) and clause.startswith("is ")
        return bool(_NOT_SO.search(clause))

    def _letter_texts(self, line: str) -> str:
        """A line with each option's text, where it is a clause of its own, turned into its letter."""
        for text in sorted(self.options, key=len, reverse=True):
            if text in line.lower():
                whole = f"(?i){_CLAUSE_START}{re.escape(text)}"
                line = re.sub(rf"{whole}(?=[.。\"!)]|,? or |$)", f" ({self.options[text]})", line)
        return line

    def claim(self, mention: Mention) -> Claim[str] | None:
        letter, lead, trail = mention.match[0], mention.lead, mention.trail
        labelled = bool(_OPTION_WORD.search(lead)) or (lead.endswith("(") and trail.startswith(")"))
        weight = mention.weight
        if weight == Weight.STATED and not _THE_RIGHT_ONE.match(
            cues.CLAUSE_END.split(lead.rstrip(':( "'))[-1]
        ):
            weight = Weight.NAMED
        if _QUOTING.search(lead) or _ALL_DENIED.match(trail):
            return None
        if letter.islower() and not labelled:
            closes = not re.match(r" ?\w", trail) or re.match(" or [a-h]\\b", trail)
            if not (closes and (weight > Weight.NAMED or lead.endswith(" or "))):
                return None
        mid_sentence = re.search(r"[a-z] \Z", lead)
        if letter == "A" and not labelled and not mid_sentence and not _AFTER_A_LETTER.search(trail):
            return None
        value = letter.upper() if letter.upper() in self.letters else None
        if _ENDORSED.search(trail) or _POINTED_TO.search(lead):
            return Claim(value, max(weight, Weight.DERIVED))
        opening = re.fullmatch(
            r"(?i)\W*(?:(?:option|choice|选项?|选择|so|therefore|thus|hence|definitely|probably"
            r"|i think|actually|wait|no|sorry|correction|i meant?|make that)\W*){0,3}",
            lead,
        )
        if (opening or re.search(r"(?:, so|\bnot [A-H],? but) \Z", lead)) and not re.search(
            r"\w", mention.after
        ):
            weight = max(weight, Weight.STATED)
        # A letter that is only talked about is not chosen, but it can still be the other half of a hedge.
        offered = cues.DOUBT.search(lead) or _AFTER_ANOTHER.search(lead) or _BEFORE_ANOTHER.match(trail)
        return Claim(value, weight) if weight > Weight.NAMED or offered else None

    def read(self, reply: str, declared: Declared | None) -> str | None:
        letter = super().read(reply, declared)
        if (
            letter is None
            and not re.search(r"\b[B-H]\b|\bA\b(?! [a-z])", reply)
            and not _ALL_OR_NONE.search(reply)
        ):
            same = [letter for text, letter in self.options.items() if says_no_change(text)]
            return same[0] if len(same) == 1 and says_no_change(reply) else None
        return letter


def _listed(letters: list[str]) -> set[int]:
    """The places of the labels that belong to a list: they follow each other in the alphabet's order."""
    places = [index for index, letter in enumerate(letters) if letter]
    pairs = pairwise(places)
    return {index for pair in pairs if letters[pair[0]] < letters[pair[1]] for index in pair}


class LabelReader(Reader[str]):
    names = re.compile(r"(?<![\w'#°-])[A-Za-z](?![\w'-]|\.[a-zA-Z]\b)|(?<=')[A-Z](?=')")
    joiner = cue(rf"{Reader.joiner.pattern}|\)?(?:, ?|,? and | ?[&+] ?| to | )\(?")

    def prepare(self, prose: str) -> str:
        return _NAMED_PANEL.sub(r"(\1)", prose)

    def claim(self, mention: Mention) -> Claim[str] | None:
        letter, weight = mention.match[0], mention.weight
        labelled = mention.lead.endswith("(") and mention.trail.startswith(")")
        # Before a word, "A" and "I" are English, and so is most of what is in lower case.
        if (
            not labelled
            and (letter in "AI" or letter.islower())
            and re.match(r" (?!or |and )\w", mention.trail)
        ):
            return None
        if weight == Weight.NAMED and (
            letter.islower() or _PASSED_OVER.search(mention.before + mention.after)
        ):
            return None
        joined = re.search(r"\b[A-Z]\)?(?:,|,? or|,? and| to| ?[/&+])? ?\Z", mention.lead)
        if weight == Weight.NAMED and not labelled and not joined:
            return None
        return Claim(letter.upper() if letter.upper() in LABELS else None, weight)
