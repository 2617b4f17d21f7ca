"""Guessers that never do the task. Each learns from some cases and is scored on the others."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from spot_diff_bench.core.case import Case, Reply
from spot_diff_bench.tracks import Variant, track_of
from spot_diff_bench.tracks.grading import grade_reply

FOLDS = 5
PERIODS = (2, 3, 4, 5, 7, 8, 11, 16)
"""Answers that repeat along the index with one of these periods are tried."""
_WORD = re.compile(r"[A-Za-z]+|\d+|\S")


@dataclass(frozen=True)
class _Example:
    index: int
    truth: str
    """As JSON, so that any truth can be counted."""
    options: Mapping[str, str]
    """The truths on offer, as JSON, with their texts. Empty where the answer is free."""
    words: frozenset[str]
    cues: Mapping[str, float]

    @property
    def label(self) -> str:
        """What the answer means, whichever letter it stands under."""
        return self.options.get(self.truth, self.truth)


_Guess = Callable[[_Example], str]
_Learner = Callable[[Sequence[_Example]], _Guess]


def shortcut_scores(cases: Sequence[Case], cues: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Each shortcut's cross-validated score on the cases of one track."""
    if len(cases) < FOLDS:
        return {}
    track = track_of(cases[0])
    examples = [
        _Example(
            index,
            json.dumps(case.truth),
            {json.dumps(truth): text for truth, text in track.options(case).items()},
            _words(case.prompt),
            {"index": index, **cues[index]},
        )
        for index, case in enumerate(cases)
    ]
    learners: dict[str, _Learner] = {"commonest answer": partial(_commonest_by, lambda example: None)}
    for period in PERIODS:
        learners[f"index modulo {period}"] = partial(_commonest_by, partial(_phase, period))
    learners["the prompt's words"] = _from_prompt
    if any(example.options for example in examples):
        learners["the options' wording"] = _from_options
    for cue in dict.fromkeys(name for example in examples for name in example.cues):
        learners[cue] = partial(_from_neighbours, cue)

    @cache
    def score(index: int, truth: str) -> float:
        wording = track.wordings(cases[index], Variant())[0]
        return grade_reply(cases[index], wording, Reply(wording.write(json.loads(truth)))).grade.score

    # Neighbouring cases, and those of one scene, are balanced among themselves. Split between folds, they
    # would push every guesser below chance and hide a leak. So a fold is a stretch of whole scenes.
    clusters = list(dict.fromkeys(map(track.cluster, cases)))
    keys = [track.cluster(case) for case in cases] if len(clusters) >= FOLDS else [case.id for case in cases]
    names = list(dict.fromkeys(keys))
    fold_of = {name: place * FOLDS // len(names) for place, name in enumerate(names)}
    totals = dict.fromkeys(learners, 0.0)
    for fold in range(FOLDS):
        held_out = [example for example in examples if fold_of[keys[example.index]] == fold]
        known = [example for example in examples if fold_of[keys[example.index]] != fold]
        for name, learn in learners.items():
            guess = learn(known)
            totals[name] += sum(score(example.index, guess(example)) for example in held_out)
    return {name: total / len(cases) for name, total in totals.items()}


def _phase(period: int, example: _Example) -> int:
    return example.index % period


def _commonest_by(group_of: Callable[[_Example], Hashable], known: Sequence[_Example]) -> _Guess:
    groups: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for example in known:
        groups[group_of(example)][example.truth] += 1

    @cache
    def commonest(group: Hashable, options: tuple[str, ...]) -> str:
        counts = groups[group]
        return max(options or counts or [known[0].truth], key=lambda truth: counts[truth])

    return lambda example: commonest(group_of(example), tuple(example.options))


def _from_prompt(known: Sequence[_Example]) -> _Guess:
    """Naive Bayes on the words that vary between prompts."""
    truths = Counter(example.truth for example in known)
    constant = frozenset.intersection(*(example.words for example in known))
    seen = Counter(word for example in known for word in example.words - constant)
    together = Counter((word, example.truth) for example in known for word in example.words - constant)
    common = [truth for truth, _ in truths.most_common(50)]

    def guess(example: _Example) -> str:
        words = sorted(word for word in example.words if seen[word] > 1)

        def belief(truth: str) -> float:
            rates = (
                (together[word, truth] + seen[word] / len(known)) / (truths[truth] + 1) for word in words
            )
            return math.log(truths[truth] + 0.5) + sum(map(math.log, rates))

        return max(example.options or common, key=belief)

    return guess


def _from_options(known: Sequence[_Example]) -> _Guess:
    """Picks the option whose words, place, length and likeness to the others were most often right."""
    right: Counter[str] = Counter()
    expected: dict[str, float] = defaultdict(float)
    for example in known:
        for truth, features in _option_features(tuple(example.options.items())).items():
            for feature in features:
                right[feature] += truth == example.truth
                expected[feature] += 1 / len(example.options)

    def guess(example: _Example) -> str:
        features = _option_features(tuple(example.options.items()))
        return max(
            features or [known[0].truth],
            key=lambda truth: sum(
                math.log((right[f] + 2) / (expected[f] + 2)) for f in features.get(truth, ())
            ),
        )

    return guess


def _option_features(options: tuple[tuple[str, str], ...]) -> dict[str, list[str]]:
    words = [_words(text) for _, text in options]
    lengths = [len(text) for _, text in options]
    likeness = [sum(len(own & other) / len(own | other) for other in words if other) for own in words]
    return {
        truth: [
            *sorted(words[place]),
            f"place {place}",
            f"shorter than {sum(length > lengths[place] for length in lengths)}",
            f"less typical than {sum(value > likeness[place] + 1e-9 for value in likeness)}",
        ]
        for place, (truth, _) in enumerate(options)
    }


def _from_neighbours(cue: str, known: Sequence[_Example]) -> _Guess:
    """By the cases nearest in one measurement: their commonest answer, or their most often right option."""
    measured = [example for example in known if cue in example.cues]
    values = np.array([example.cues[cue] for example in measured], float)
    offering: dict[str | None, list[int]] = defaultdict(list)
    for place, example in enumerate(measured):
        for text in (None, *example.options.values()):
            offering[text].append(place)

    values_of = cache(lambda text: values[offering[text]])

    def nearest(text: str | None, value: float) -> list[_Example]:
        """Among the cases that offer this option, or with None among all."""
        if not (places := offering[text]):
            return []
        gaps, count = np.abs(values_of(text) - value), math.isqrt(len(places))
        # Only the nearest are sorted, since this is done once for each case.
        near = np.flatnonzero(~(gaps > np.partition(gaps, count - 1)[count - 1]))
        return [measured[places[place]] for place in near[np.argsort(gaps[near], kind="stable")[:count]]]

    def guess(example: _Example) -> str:
        if cue not in example.cues or not measured:
            return next(iter(example.options), known[0].truth)
        value = example.cues[cue]
        if not example.options:
            return Counter(other.truth for other in nearest(None, value)).most_common(1)[0][0]

        def hit_rate(truth: str) -> float:
            others = nearest(text := example.options[truth], value)
            return (sum(other.label == text for other in others) + 2 / len(example.options)) / (
                len(others) + 2
            )

        return max(example.options, key=hit_rate)

    return guess


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))
