"""Weighing what a reply says, for the kinds whose answer is one word or number.

A kind finds the values that a sentence names and weighs each. This module holds what they share:
declarations, negations, questions, hedges, refusals and second thoughts, and the rule that the weightiest
claims must agree.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from typing import Generic, TypeVar

from spot_diff_bench.answers.declared.finding import Declared
from spot_diff_bench.answers.markup import bold_spans, plain
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.words import cue

T = TypeVar("T")

_WINDOW = 120
_MAX_PROSE = 12_000
_MAX_MENTIONS = 400
_JOINER = cue(
    r"""["')\]]? ?(?:[,(]? ?(?:or|and/or|或者?是?|还是)(?: maybe| possibly| perhaps)?|[/|~]) ?
    (?:the |option |an? )?["'(\[]?"""
)


class Weight(IntEnum):
    NAMED = 1
    STATED = 2
    DERIVED = 3
    SUMMED_UP = 4
    CONCLUDED = 5


@dataclass(frozen=True)
class Claim(Generic[T]):
    value: T | None
    """None where the reply offers several values at once, or one that is no answer."""
    weight: Weight
    doubtful: bool = False
    """Offered as another possibility: it undoes a claim of a different value before it."""
    partial: bool = False
    """Said of only a part of the image, such as its left. Two such claims give no answer, even if equal."""


@dataclass(frozen=True)
class Mention:
    """A value's name in a sentence, with the words around it."""

    match: re.Match[str]
    lead: str
    trail: str
    before: str
    """`lead`, as far as it is in the same clause."""
    after: str

    @classmethod
    def around(cls, match: re.Match[str]) -> "Mention":
        lead = match.string[max(0, match.start() - _WINDOW) : match.start()]
        trail = match.string[match.end() : match.end() + _WINDOW]
        before = cues.CLAUSE_END.split(lead.rstrip("("))[-1]
        return cls(match, lead, trail, before, cues.CLAUSE_END.split(trail.removeprefix(")"), 1)[0])

    @property
    def rejected(self) -> bool:
        impression = cues.FIRST_IMPRESSION.split(self.lead)
        return bool(
            cues.NEGATION.search(self.before)
            or cues.DENIED_AFTER.search(self.after)
            or cues.SUPPOSITION.search(self.lead)
            or cues.UNDONE_AFTER.search(self.trail)
            or cues.COUNTERFACTUAL.search(self.after)
            or (len(impression) > 1 and not cues.CONTRAST.search(impression[-1]))
            or cues.FIRST_IMPRESSION.search(self.after)
        )

    @property
    def alone(self) -> bool:
        """It opens its sentence, and is a clause of its own."""
        return not re.search(r"\w", self.lead + self.after)

    @property
    def weight(self) -> Weight:
        if cues.CONCLUSION.search(self.lead):
            return Weight.CONCLUDED
        return Weight.STATED if self.alone or cues.STATEMENT.search(self.lead) else Weight.NAMED


class Reader(ABC, Generic[T]):
    names: re.Pattern[str]
    """Matches the name of any value."""
    joiner = _JOINER
    """Matches the words between two values that are offered as alternatives."""

    @abstractmethod
    def claim(self, mention: Mention) -> Claim[T] | None:
        """What a mention says of the answer, if it is not rejected. None for one that is beside the point."""

    def prepare(self, prose: str) -> str:
        """Rewrite plain text before it is split into sentences."""
        return prose

    def settle(self, claims: list[Claim[T]]) -> T | None:
        """The value that claims of equal weight and different values still point to."""
        return None

    def read(self, reply: str, declared: Declared | None) -> T | None:
        if declared is None:
            return self._decide(self._claims(reply), reply)
        claims = self._claims(f"answer: {plain(declared.value)}")
        below = plain(reply[declared.end : declared.end + _WINDOW]).partition("\n")[0]
        if self.names.fullmatch(below):
            claims += self._claims(f"answer: {below}")
        value = self._decide(claims, declared.value)
        declaration, afterword = Claim(value, Weight.CONCLUDED), reply[declared.end :]
        claims = self._claims(afterword, declaration)
        if len(claims) == 1 and claims[0] is declaration and cues.reopens(afterword):
            return None
        return self._decide(claims, "")

    def sentence_claims(self, sentence: str) -> Iterator[Claim[T]]:
        mentions = [Mention.around(match) for match in self.names.finditer(sentence)]
        found = [(mention, claim) for mention in mentions if (claim := self.claim(mention))]
        for index, (mention, claim) in enumerate(found):
            if mention.rejected:
                continue
            for other, rival in found[index + 1 : index + 2]:
                between = sentence[mention.match.end() : other.match.start()]
                next_clause = claim.weight == Weight.CONCLUDED and between == ", " and other.rejected
                if rival.value != claim.value and self.joiner.fullmatch(between) and not next_clause:
                    claim = Claim(None, max(claim.weight, rival.weight))
            yield replace(claim, doubtful=True) if cues.DOUBT.search(mention.lead) else claim

    def _claims(self, text: str, declared: Claim[T] | None = None) -> list[Claim[T]]:
        """The claims that still stand at the end of a text, which may follow a declaration."""
        standing = [declared] if declared else []
        revising = refused = False
        sentences, whole = self._sentences(self.prepare(plain(text)))
        for sentence in sentences:
            if cues.INSTRUCTION.match(sentence):
                continue
            for index, part in enumerate(_split_at_corrections(sentence)):
                revising = revising or index > 0
                if cues.RETRACTION.search(part):
                    standing, revising = [], True
                claims = [] if part.rstrip("\"') ").endswith("?") else list(self.sentence_claims(part))
                if cues.REFUSAL.search(part):
                    standing = [claim for claim in standing if claim.weight > Weight.STATED and not revising]
                    refused = True
                if refused or (declared and not revising):
                    claims = [claim for claim in claims if claim.weight == Weight.CONCLUDED]
                if not whole:
                    claims = [claim for claim in claims if claim.weight > Weight.NAMED]
                if revising and any(claim.weight > Weight.NAMED and not claim.doubtful for claim in claims):
                    standing, revising, declared = [], False, None
                standing += [replace(claim, doubtful=True) for claim in claims] if revising else claims
        return standing

    def _sentences(self, prose: str) -> tuple[list[str], bool]:
        """The sentences to weigh, and whether they are all that matter. Of very many, only the last count."""
        sentences = [sentence.strip() for sentence in cues.SENTENCE_END.split(prose)]
        if len(prose) > _MAX_PROSE:
            distinct = reversed(dict.fromkeys(reversed(sentences)))
            last = sentences[-3:]
            sentences = [each for each in distinct if each in last or self.names.search(each)]
        telling = "\n".join(sentences)
        start = max(0, len(telling) - _MAX_PROSE)
        names = list(self.names.finditer(telling, start))
        if len(names) > _MAX_MENTIONS:
            start = names[-_MAX_MENTIONS].start()
        return telling[start:].split("\n"), start == 0

    def _decide(self, claims: list[Claim[T]], text: str) -> T | None:
        if not claims:
            return None
        weight = max(claim.weight for claim in claims)
        best = [claim for claim in claims if claim.weight == weight]
        values = {claim.value for claim in best}
        if sum(claim.partial for claim in best) > 1:
            return None
        if len(values) == 1:
            value = best[0].value
        elif None in values or any(claim.doubtful for claim in best) or weight == Weight.CONCLUDED:
            return None
        elif (value := self.settle(best)) is None:
            value = self._emphasised(text, values)
        last = max(index for index, claim in enumerate(claims) if claim.weight == weight)
        rivals = claims[last:] if weight > Weight.NAMED else claims
        return None if any(claim.doubtful and claim.value != value for claim in rivals) else value

    def _emphasised(self, text: str, values: set[T | None]) -> T | None:
        spans = "\n".join(span for span in bold_spans(text) if not span.endswith(":"))
        bold = {claim.value for claim in self._claims(spans)}
        return bold.pop() if len(bold) == 1 and bold <= values else None


def _split_at_corrections(sentence: str) -> list[str]:
    """A sentence, cut before each clause that takes something back."""
    cuts = []
    for correction in cues.CORRECTION.finditer(sentence):
        lead = sentence[max(0, correction.start() - _WINDOW) : correction.start()]
        clause = cues.CLAUSE_END.split(lead)[-1]
        # "The left is actually larger" keeps its subject; "7, no wait 8" does not keep the 7.
        inside = correction[0].lower() in ("actually", "in fact", "其实", "实际上") and "..." not in clause
        cuts.append(correction.start() - len(clause) if inside else correction.start())
    edges = [0, *sorted(cuts), len(sentence)]
    return [sentence[start:end] for start, end in pairwise(edges)]
