"""A reply that says, in words, that two images are the same."""

from spot_diff_bench.answers.markup import plain
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.thinking import strip_thinking
from spot_diff_bench.answers.words import cue

_SAME = cue(
    r"""(?:\bno|\bzero|(?:\bnot|n't|\bcannot|\bunable to) (?:\w+ ){0,2}(?:any|a)) (?:(?!other|more|further
    |additional|major|big|significant|large|colou?r|text|size|position|layout)\w+,? ){0,3}?(?:differences?
    |changes?)\b(?: (?:or|and) (?:differences|changes))?(?! (?:in|to|of|on|for|at|near|around) (?!(?:the[ ]
    |these |either |both )?(?:two |second )?(?:images?|pictures?|pages?|screenshots?)))
    |\bnothing (?:\w+ ){0,4}?(?:changed|differs|different)\b(?! (?:in|on|at) the (?!image|page|second))
    |(?:\b(?:images?|pictures?|screenshots?|pages?|they|both|two|everything|panels|crops|versions
    |before and after)(?: \d(?: and image \d)?)?(?:'re| (?:are|is|look|looks|appear|appears|seem|seems
    |remains?))(?: to be)? (?:(?:exactly|completely|visually|pixel-for-pixel|entirely|totally
    |perfectly) )?|^\W*)(?:pixel-)?(?:identical|the same|same(?=\W*$)|unchanged
    |indistinguishable)\b(?! (?:size|in|shape|colou?r|layout|scene|web|page|site|\w+ (?:is|are)))
    |\b(?:images?|pages?) (?:has|have|did|do)(?: not|n't) (?:changed?|differ)\b|^\W*(?:none|nothing)\W*$
    |(?:没有|未|无)(?:发现|发生|看到)?(?:任何|明显的?)?(?:差异|区别|不同|变化|差别|改变)|完全(?:相同|一样
    |一致)|图片?是?(?:相同|一样)"""
)
_CHANGE = cue(
    r"""\b(?:except|apart from|aside from|other than|besides|otherwise|save|differs?|different
    |differences?|changed|changes?|moved|shifted|added|removed|missing|disappeared|appeared|became|turned
    |resized|replaced|recolou?red|now|larger|smaller|bigger|bolder|darker|lighter|brighter|wider|thicker
    |thinner|(?!(?:und|ov|oth|eith|neith|head|foot|bord|cent|corn|numb|lett|ord|bann)er)\w+er(?= (?:in
    |than) )|went from|only the|rather than|instead of|in (?:the (?:second|first)
    |image [12])(?![^.]{0,80}\b(?:same|both|match|also|too|as in|identical|and in))|extra|but|yet|however
    |although|though)\b|除了|但|变成|移动|消失|多了|少了"""
)
_SEARCHING = cue(
    r"""\b(?:for|spot|find|identify) (?:any |the )?(?:differences?|changes?)
    |\bbut\b(?=[^.]*(?:\bno|\bnot|n't)\b)"""
)
_EXCEPTION = cue(
    r"\b(?:except|apart from|aside from|other than|besides|otherwise|else|not identical|not the same)\b|除了"
)
_MAX_CHARS = 20_000


def says_no_change(reply: str) -> bool:
    """True if it says so outright, claims no change anywhere else, and does not refuse to compare."""
    sentences = dict.fromkeys(cues.SENTENCE_END.split(plain(reply)))
    if sum(map(len, sentences)) > _MAX_CHARS:
        return False
    said = False
    for sentence in sentences:
        if sentence.endswith("?") or cues.SUPPOSITION.search(sentence) or cues.INSTRUCTION.match(sentence):
            if cues.REFUSAL.search(sentence):
                return False
            continue
        for same in _SAME.finditer(sentence):
            clause = cues.CLAUSE_END.split(sentence[max(0, same.start() - 120) : same.start()])[-1]
            if cues.NEGATION.search(clause) or "不" in clause[-2:] or "not sure" in clause:
                return False
            said = True
        rest = _SAME.sub(" ", _SEARCHING.sub("", sentence))
        if cues.REFUSAL.search(rest) or _claims_change(rest):
            return False
    return said


def denies_change(reply: str) -> bool:
    """True if it says so anywhere, whatever else it says. For a check that must not pass in doubt."""
    prose = plain(reply)
    return any(
        not _EXCEPTION.search(prose[max(0, same.start() - 120) : same.end() + 40])
        for same in _SAME.finditer(prose)
    )


def refuses(reply: str) -> bool:
    return bool(cues.REFUSAL.search(_SAME.sub(" ", plain(reply))))


def read_description(reply: str) -> str | None:
    """A free description of a pair, for a judge. None if it only refuses, which is not "no change"."""
    said = (strip_thinking(reply) or "").strip()
    if len(said) > _MAX_CHARS or not refuses(said):
        return said or None
    sentences = cues.SENTENCE_END.split(plain(said))
    clauses = (clause for sentence in sentences for clause in cues.CONTRAST.split(sentence))
    rest = (_SEARCHING.sub("", clause) for clause in clauses if not refuses(clause))
    return said if any(_SAME.search(clause) or _claims_change(clause) for clause in rest) else None


def _claims_change(sentence: str) -> bool:
    change = _CHANGE.search(sentence)
    if change is None:
        return False
    lead = sentence[: change.start()].lower()
    denied = cues.NEGATION.search(lead) or any(word in lead.split() for word in ("no", "nothing", "none"))
    return not denied or bool(_EXCEPTION.search(sentence) or cues.CONTRAST.search(sentence))
