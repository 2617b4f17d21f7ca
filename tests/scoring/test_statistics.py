import math
import re
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import statistics_simulation as simulation
from spot_diff_bench.scoring.evidence import Observation
from spot_diff_bench.scoring.intervals import Sample, estimate
from spot_diff_bench.scoring.lineup import find_gaps
from spot_diff_bench.scoring.thresholds import fit_threshold
from spot_diff_bench.tracks import get_track

TEXT, COUNT, RATIO = (get_track(name).axis for name in ("text_read", "count", "relative_size"))


def independent(values):
    return Sample.of(values, range(len(values)))


def threshold_of(axis, success, each=12, chance=0.0, repeats=1, series=""):
    rng = Random(1)
    trials = [(x, rng.random() < success(x), chance, series) for x in axis.levels for _ in range(each)]
    return fit_threshold(axis, apart(trials) * repeats)


def apart(trials):
    return [Observation(*trial, cluster=index) for index, trial in enumerate(trials)]


def test_right_or_wrong_cases_get_the_agresti_coull_interval():
    found = estimate([independent([1] * 810 + [0] * 190)])
    centre = (810 + 1.92) / 1003.84
    reach = 1.96 * math.sqrt(centre * (1 - centre) / 1003.84)
    assert (found.low, found.high) == pytest.approx((centre - reach, centre + reach), abs=1e-4)


def test_a_perfect_or_zero_score_has_an_honest_width():
    perfect, zero = (estimate([independent([value] * 48)]) for value in (1, 0))
    # The exact binomial bound is 0.926.
    assert (perfect.low, perfect.high) == (pytest.approx(0.91, abs=0.01), 1)
    assert (zero.low, zero.high) == (0, pytest.approx(1 - perfect.low))


def test_copies_within_a_cluster_add_no_confidence():
    values = [1] * 20 + [0] * 10
    once, copied = estimate([independent(values)]), estimate([Sample.of(values * 5, list(range(30)) * 5)])
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 5)), min_size=1, max_size=30))
def test_an_interval_holds_its_mean_and_has_width(pairs):
    found = estimate([Sample.of(*zip(*pairs, strict=True))])
    assert 0 <= found.low <= found.mean <= found.high <= 1
    assert found.high - found.low > 0.05


def test_a_threshold_is_found_and_put_in_words():
    found = threshold_of(TEXT, lambda px: 1 / (1 + (9 / px) ** 8), each=60, series="English")
    assert found.ci95[0] < 9 < found.ci95[1]
    assert found.value == pytest.approx(9, abs=0.5)
    low, high = map(TEXT.show, found.ci95)
    assert found.text.startswith(
        f"reads English text down to {TEXT.show(found.value)} px ({low} to {high}); "
    )
    assert found.reliable.ci95[0] < 9 * 9 ** (1 / 8) < found.reliable.ci95[1] < 15
    assert f"; 9 in 10 right at {TEXT.show(found.reliable.value)} px (" in found.text


def test_the_threshold_is_halfway_from_chance_to_perfect():
    found = threshold_of(RATIO, lambda r: 0.5 + 0.5 / (1 + (0.06 / (r - 1)) ** 2), each=300, chance=0.5)
    assert found.value == pytest.approx(1.06, abs=0.008)
    assert re.match(r"tells sizes apart from [\d.]+% \([\d.]+% to [\d.]+%\); ", found.text)
    # Chance counts towards 9 in 10, so seeing 4 times in 5 is enough.
    assert found.reliable.value == pytest.approx(1.12, abs=0.02)


def test_lapses_do_not_move_the_halfway_mark():
    found = threshold_of(TEXT, lambda px: 0.7 / (1 + 0.4 * (10 / px) ** 6), each=400)
    assert found.value == pytest.approx(10, abs=0.5)
    assert found.lapse == pytest.approx(0.3, abs=0.06)
    assert found.text.endswith("; never 9 in 10 right, even at 24 px")


def test_an_axis_may_grow_harder_upwards():
    found = threshold_of(COUNT, lambda count: 1 / (1 + (count / 12) ** 5), each=40)
    assert found.ci95[0] < 12 < found.ci95[1] < 16
    assert found.spread < 0


@pytest.mark.parametrize(
    ("success", "crossing", "ci95", "text"),
    [
        (
            1,
            "better_than",
            (None, 6),
            "text size: passes even at 6 px, the hardest level; probably 9 in 10 right even at 6 px",
        ),
        (0, "worse_than", (24, None), "text size: fails even at 24 px, the easiest level"),
    ],
)
def test_nothing_is_extrapolated(success, crossing, ci95, text):
    found = threshold_of(TEXT, lambda px: success, each=40)
    assert (found.crossing, found.value, found.ci95, found.text) == (crossing, None, ci95, text)


def test_a_bound_from_few_trials_says_how_far_it_may_be_off():
    found = threshold_of(TEXT, lambda px: 1, each=2)
    sure = TEXT.show(found.ci95[1])
    assert found.text.startswith(
        f"text size: probably passes at 6 px, the hardest level, and with 95% confidence passes at {sure} px"
    )
    assert found.ci95[1] > 6


@pytest.mark.parametrize(("success", "each"), [(lambda px: px < 9, 12), (lambda px: px > 9, 1)])
def test_reversed_or_scant_data_give_no_fit(success, each):
    found = threshold_of(TEXT, success, each)
    assert (found.crossing, found.value, found.ci95) == ("no_fit", None, None)


def test_an_observer_who_ignores_the_level_seldom_gets_a_threshold():
    rng = Random(0)
    runs = (apart((px, rng.random() < 0.5, 0) for px in TEXT.levels * 12) for _ in range(200))
    assert sum(fit_threshold(TEXT, trials).value is not None for trials in runs) <= 10


def test_identical_repeats_do_not_narrow_a_threshold():
    once, repeated = (threshold_of(TEXT, lambda px: 1 / (1 + (9 / px) ** 5), repeats=n) for n in (1, 5))
    assert repeated.ci95 == pytest.approx(once.ci95)


def test_a_gap_that_would_stand_alone_falls_to_the_correction():
    lead = independent([1] * 14 + [-1] * 4 + [0] * 82)
    alone, _ = find_gaps({"count": lead}, None)
    among, _ = find_gaps({"count": lead} | {name: independent([0] * 100) for name in "abcdefg"}, None)
    assert (alone["count"].verdict, among["count"].verdict) == ("better", "too close to call")
    assert among["a"].cases_needed is None


def test_the_cases_needed_settle_a_close_call_about_four_times_in_five():
    gaps, _ = find_gaps({"count": independent([1] * 15 + [-1] * 10 + [0] * 75)}, None)
    draws = np.random.default_rng(0).choice(
        [1, -1, 0], (200, gaps["count"].cases_needed), p=[0.15, 0.1, 0.75]
    )
    calls = [find_gaps({"count": independent(row)}, None)[0]["count"].verdict for row in draws]
    assert 0.7 < calls.count("better") / len(calls) < 0.92


# A slice of benchmarks/statistics_simulation.py. With this few runs only means over observers are steady.


@pytest.mark.parametrize("layout", simulation.SCORE_LAYOUTS, ids=lambda layout: layout.name)
def test_score_intervals_cover_the_truth(layout):
    tallies = list(simulation.score_tallies(np.random.default_rng(0), 100, layout, "lite"))
    assert np.mean([tally.coverage for tally in tallies]) >= 0.95
    assert min(tally.coverage for tally in tallies) >= 0.88
    assert max(tally.width for tally in tallies) < 0.5


@pytest.mark.parametrize("layout", simulation.CURVE_LAYOUTS, ids=lambda layout: layout.name)
def test_threshold_intervals_cover_the_truth(layout):
    tallies = list(simulation.threshold_tallies(np.random.default_rng(0), 25, layout, "lite"))
    assert np.mean([tally.coverage for tally in tallies]) >= 0.95
    assert np.mean([tally.no_fit for tally in tallies]) < 0.08
    assert np.median([tally.width for tally in tallies]) < 0.4


def test_equal_observers_are_seldom_told_apart_and_unequal_ones_are():
    rng = np.random.default_rng(0)
    false_calls, _, _ = simulation.comparisons(rng, 300, "lite", (0.5,) * 8, 0.0, lead=0)
    calls, coverage, _ = simulation.comparisons(rng, 100, "lite", (0.5,) * 8, 0.9, lead=0.2)
    assert false_calls <= 0.06
    assert calls > 0.95
    assert coverage >= 0.92


def test_an_interval_that_leaves_the_levels_tested_is_open_at_that_end():
    levels = [level for level in TEXT.levels for _ in range(3)]
    seen = [(level, level > 16 or index == 3, 0.0, "English") for index, level in enumerate(levels)]
    found = fit_threshold(TEXT, apart(seen))
    assert (found.crossing, found.ci95[1]) == ("within", None)
    assert f"({TEXT.show(found.ci95[0])} or more)" in found.text
