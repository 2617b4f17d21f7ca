"""Words, English and Chinese, that show how a reply stands towards a value that it names."""

import re

from spot_diff_bench.answers.words import cue

SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) +|\n+|(?<=[。])|(?<=[!?])(?=[\u4e00-\u9fff])"
)
CLAUSE_END = cue(
    r"""[,;:()—–]| - |\b(?:(?<!anything )but|while|whereas|because|since|so|though|although|however|yet
    |therefore|thus|hence)\b|\bas (?=it|the|they)|\band (?=the|it|i |there|not)|但是?|而是?|因为|所以|因此"""
)
NEGATION = cue(
    r"""\b(?:not(?! only| sure| certain)|never|neither|nor|cannot|unable|rather than|instead of|unlike
    |other than|except|rul(?:e|es|ed|ing) out|eliminat\w+|exclud\w+|reject\w*|discard\w*|ignor\w+|wrong
    |incorrect|least likely|mistaken? for|confused with|(?<!no )(?<!a )(?<!without )doubt|unlikely|no way
    |anything but|fails? to|far from|opposite of|lacks?|too \w+ (?:to be|for(?! me))|least (?:plausible
    |accurate)|pass for)\b|n't\b|不是|并非|不选|排除|而非|不像|不可能"""
)
DENIED_AFTER = cue(
    r"""^["')\]]? ?(?:[\w-]+ ){0,4}?(?:(?:is|are|was|were|does|do|did|would|should|could|can|will)(?:n't
    | not)\b(?! overlap| touch| hard| difficult)|can't|cannot|won't|(?:is|are|be|was|seems?
    |looks?) (?:\w+ly |also |all |both )?(?:wrong|incorrect|false|out\b|ruled out|eliminated|excluded
    |unlikely|too |a mistake|a distractor))|^["')\]]?.{0,3}(?:不对|不正确|错误|是错|不符|不是)"""
)
SUPPOSITION = cue(
    r"""\b(?:if(?! i (?:had|have|must|were|am forced)| forced| (?:you|i|we) (?:look|compare|zoom)
    | anything)|whether|suppose|unless|for example|for instance|typical(?= answer| response)
    |hypothetical\w*|assume|expect(?= the | it )|to make the|not (?:sure
    |certain)(?: that)?(?= \w+(?: \w+){0,2}\Z| \Z))\b|\be\.g\.|如果|是否|假如|例如"""
)
COUNTERFACTUAL = cue(
    r"\bwould\b[\w ]{0,40} (?:if(?! i (?:had|have|must|were))|had)\b|\bonly if\b|\bwould (?:need|have) to\b"
)
UNDONE_AFTER = cue(
    r"""\bbut it(?:'s not| is not| isn't)\W*$|^\)? if (?!i )[^.]*\b(?:if|otherwise)\b
    |^\)? is the (?:\w+ )?one [\w ]{0,15}\b(?:exclude|eliminate|rule out|reject)"""
)
FIRST_IMPRESSION = cue(
    r"""\b(?:at first|initially|originally|first (?:thought|glance|guess|count\w*)|i thought|earlier
    |previously|tempting|one might|you might|you said)\b|起初|乍一?看|一开始"""
)
INSTRUCTION = cue(
    r"""^\W*(?:question:|please (?:answer|reply|choose)|(?:answer|reply|respond) (?:with|only|using|in)\b
    |end (?:your|with)\b|finish (?:your|with)\b|(?:choose|pick|select) (?:one|from|the one)\b|name the\b
    |is (?:it|the|this) [\w ]+$|(?:the )?(?:options|candidates|choices)(?: are| include|:)|you (?:asked
    |want)|the (?:user|question|task) (?:asks|wants))"""
)
_SURELY = "(?<!if )(?<!possible )(?<!possible that )(?<!case )(?<!unless )(?<!maybe )"
CORRECTION = cue(
    rf"""\b(?:wait|actually|on (?:second|closer|further) (?:thought|look|inspection|review)s?
    |on reflection|upon (?:closer|further|re)[\w -]{{0,14}}(?=,)|correction|i meant?|scratch that
    |make that|oops|(?:edit|update)(?=:)|apologies(?! if| for any)|{_SURELY}i overlooked|my mistake
    |or rather|in fact|looking (?:again|closer|more closely)|(?:let me )?re-?(?:count|check)(?:ing)?
    |i was wrong|{_SURELY}i mis(?:counted|read)|sorry(?=,))\b|(?:^|(?<=[,.…—-] )|(?<=[…—]))no(?=[,!]
    | [—–-]| wait)|等等|不对(?=,)|更正|其实|实际上"""
)
RETRACTION = cue(
    rf"""\b(?:scratch that|that(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|it))|i was wrong
    |my mistake|{_SURELY}i (?:mis(?:counted|read|sed)|overlooked)|i take (?:that|it) back|wait,? no|no,? wait
    |disregard that|the (?:reverse|opposite) is true
    |it(?:'s| is) the (?:reverse|opposite|other way))\b|我错了|看错|数错"""
)
_SECOND_THOUGHT = cue(
    r"""(?<!["'“])(?<!please )\b(?:wait(?! (?:times?|for|list))|oops|correction|edit(?=:)|apologies(?! if
    | for any)|on second thoughts?|on reflection|actually(?=,)|hold on)\b|等等|不对,|更正"""
)
_ANOTHER_ANSWER = cue(r"\b(?:answer|final|choose|pick|go with)\b|答案|^\W*(?:(?:or|and)\b|[\[{(]\W*\d)")
_CONFIRMATION = cue(
    r"""\b(?:yes|yep|confirm\w*|still|stands?|holds|never mind|(?:is|was|looks|seems|that's) (?:right
    |correct))\b|没错|是的|确认"""
)
_ONLY_CHECKING = cue(
    r"\W*(?:let me|let's|i'll|i will) (?:double-check|check|verify)(?: that| this| it)?(?: again)?\W*"
)
REFUSAL = cue(
    r"""(?:\b(?:cannot|can not|unable to|not able to|impossible to|not possible to|no way to
    |too \w+ (?:for me )?to)|\b(?:can|could)n?'t|\bcould not) (?:\w+ly |really |even )?(?:tell|say|confirm
    |be (?:read|determined)|transcribe|determine|decide|choose|count|read|view|identify|distinguish|answer
    |compare|help|assist|access|process|provide|give|make out|open|load|judge|discern|(?:see|find
    |locate)(?! any| a (?:\w+ )?(?:difference|change)))\b|\b(?:do not|don't) know\b|\bno idea\b
    |\bhave(?: not|n't) (?:yet )?(?:examined|counted|finished) the\b|\b(?:did|does)(?: not|n't) load
    |\bfailed to load|\bno (?:image|picture)s?\b|(?:n't|not) (?:see|receive|have) (?:an|any|the) (?:image
    |picture)|\b(?:only (?:\w+ )?one|received one) (?:image|picture|screenshot)|无法(?:识别|确定|判断|看
    |辨|读|回答|提供|比较|数|处理|查看|准确|区分|给出|分辨|访问)|(?:不能|很难|难以)(?:确定|判断)|看不清
    |看不到(?=方块|图)|不知道"""
)
CONTRAST = cue(r"\b(?:but|however|still|though|yet|guess|nevertheless|estimate)\b|但|不过")
DOUBT = cue(
    r"""(?:\b(?:or|maybe|perhaps|possibly|alternatively|(?:could|might|may)(?: also| well| just)? be)
    |或者?|也许|也?可能是)[ ,]*(?:(?:it's|it is|even|the|a|an|option|just) ){0,2}["'(]?\Z"""
)
_FILLER = r"""(?:(?:most|either|probably|likely|definitely|clearly|therefore|thus|then|the|a|an|option
    |choice|letter|about|approximately|around|roughly|exactly|indeed|still|that|it's|it is|on|one|to|digit
    |number|capital|uppercase|lowercase|light|dark|bright|deep|pale) ){0,4}["'(\[{<~≈ ]{0,3}\Z"""
CONCLUSION = cue(
    rf"""(?:\b(?:answer|(?:my|best|final|correct|right) (?:choice|guess|option|estimate|pick|match|count)
    |verdict|conclusion)(?: to (?:the|this|your) question| here)?
    (?: is| would be| must be| should be| remains|:| =){{1,2}}
    |\bi(?:'d|'ll| would| will)? (?:go with|choose|pick|select|settle on|answer)|\bgoing with
    |\b(?:had|have|forced) to (?:guess|choose|pick)[,:]|\bi(?:'d| would) say|答案(?:应该)?[是为:]{{1,2}}
    |(?:应|故|我|因此|所以)选择?) ?{_FILLER}"""
)
STATEMENT = cue(
    rf"(?:\b(?:is|are|be|it's|that's|appears?|looks?(?: like)?|seems?|leaves)\b:?|[是为:]) ?{_FILLER}"
)


def reopens(afterword: str) -> bool:
    """Whether the words after an answer call it into question, and do not then confirm it."""
    *earlier, last = _SECOND_THOUGHT.split(afterword)
    return bool(earlier) and not (_CONFIRMATION.search(last) or _ONLY_CHECKING.fullmatch(last))


def withdraws(afterword: str) -> bool:
    return bool(RETRACTION.search(afterword)) or reopens(afterword)


def may_revise(afterword: str) -> bool:
    """Whether the words after a declared answer are worth reading for another one."""
    return any(each.search(afterword) for each in (CORRECTION, RETRACTION, _SECOND_THOUGHT, _ANOTHER_ANSWER))
