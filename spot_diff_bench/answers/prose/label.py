"""The letter of one of twelve labelled panels or terminals."""

import re

from spot_diff_bench.answers.declared.values import LABELS
from spot_diff_bench.answers.patterns import cue
from spot_diff_bench.answers.prose.weighing import Claim, Mention, Reader, Weight

_NAMED = cue(r"\b(?:panel|terminal|card|chart|line|button) \(?(?-i:([A-Z]))\b\)?")
_PASSED_OVER = cue(r"\b(?:same|unchanged|identical|parallel|match\w*|no)\b")


class LabelReader(Reader[str]):
    names = re.compile(r"(?<![\w'#°-])[A-Za-z](?![\w'-]|\.[a-zA-Z]\b)|(?<=')[A-Z](?=')")
    joiner = cue(rf"{Reader.joiner.pattern}|\)?(?:, ?|,? and | ?[&+] ?| to | )\(?")

    def prepare(self, prose: str) -> str:
        return _NAMED.sub(r"(\1)", prose)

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
