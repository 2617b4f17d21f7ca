"""Amounts, dates, and yes or no, as replies to users' own cases spell them."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import InputError, parse_reply

quick = settings(derandomize=True, deadline=None, max_examples=100, database=None)
FORMS = st.sampled_from(["{}", "Answer: {}", "**Answer:** {}.", '{{"answer": "{}"}}', "It is {}."])


@quick
@given(
    st.integers(-(10**10), 10**10),
    st.sampled_from([("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), (" ", ","), ("\u202f", ",")]),
    st.sampled_from(["{}", "${}", "€ {}", "{} €", "{} EUR", "CHF {}", "{} zł", "{} kg"]),
    FORMS,
)
def test_an_amount_comes_back_from_every_spelling(cents, marks, currency, form):
    digits = f"{cents / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    assert parse_reply("number", form.format(currency.format(digits))) == cents / 100


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("Answer: 4 705,23 €", 4705.23),
        ("4.705,23", 4705.23),
        ("0,125", 0.125),
        ("1,234", 1234),
        ("1.234", 1.234),
        ("1.234.567", 1234567),
        ("Answer: $3.459", 3.459),
        ("Answer: €1,234", 1234),
        ("Answer: ₹1,23,456", 123456),
        ("Answer: ($1,234.50)", -1234.5),
        ("Answer: 12,-", 12),
        ("It shows -5.", -5),
        ("\\boxed{4\\,705{,}23}", 4705.23),
        ('{"answer": 4705,23}', 4705.23),
        ('{"answer": 4705,"sure": 1}', 4705),
        ("There are 3 red and 4 blue, so 7 in total.", 7),
    ],
)
def test_a_clear_number_is_read(reply, number):
    assert parse_reply("number", reply) == number


@pytest.mark.parametrize(
    "said",
    [
        *(
            "10:30",
            "10:30 AM",
            "10h30",
            "3/4",
            "3½",
            "2-3",
            "2026-01-02",
            "1.2.3",
            "1,2,3",
            "5 ft 11",
            "12€50",
        ),
        *("5k", "1.2 million", "5 Mio. €", "10²", "at least 5.5", "not 12.50", "12.50 or 13.50"),
        *("4.705 €", "€4.705", "1,799 €", "4.705 EUR", "Rp 10.000"),
    ],
)
def test_what_is_not_one_clear_number_is_no_answer(said):
    assert [parse_reply("number", form.format(said)) for form in ("{}", "Answer: {}", "It is {}.")] == [
        None
    ] * 3


def test_the_caller_may_say_which_marks_are_decimal():
    assert [parse_reply("number", said, decimal_marks=",") for said in ("4.705 €", "1,799")] == [4705, 1.799]
    with pytest.raises(InputError, match="decimal_marks"):
        parse_reply("number", "1", decimal_marks="comma")


@quick
@given(
    st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 12, 31)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y‑%m‑%d",
            "%Y/%m/%d",
            "%d.%m.%Y",
            "%d %B %Y",
            "%d-%b-%Y",
            "%b. %d, %Y",
            "%A, %B %d, %Y",
        ]
    ),
    FORMS,
)
def test_a_date_comes_back_from_every_clear_spelling(day, spelling, form):
    assert parse_reply("date", form.format(format(day, spelling))) == day.isoformat()


@pytest.mark.parametrize(
    ("reply", "day"),
    [
        ("Answer: 13/02/2026", "2026-02-13"),
        ("Answer: 02/13/2026", "2026-02-13"),
        ("Answer: 2. März 2026", "2026-03-02"),
        ("Answer: 2 de enero de 2026", "2026-01-02"),
        ("答案：2026年1月2日", "2026-01-02"),
        ("Answer: 01/02/2026", None),
        ("Answer: 02-Jan-26", None),
        ("Answer: January 2026", None),
        ("Answer: 2026-02-30", None),
        ("Answer: 2 or 3 Jan 2026", None),
        ("Some time before 2 Jan 2026.", None),
        ("Issued 2 Jan 2026, due 2 Feb 2026.", None),
    ],
)
def test_a_date_is_read_only_if_it_is_one_day(reply, day):
    assert parse_reply("date", reply) == day


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("Yes, I can see the shelf. It is not full.", None),
        ("Yes, I can see the shelf. It is half empty.", None),
        ("Yes, there is a shelf, but it isn't full.", None),
        ("Yes\nNo, it is half empty.", None),
        ("No, wait, yes.", None),
        ("Yes, I can see the shelf. It is not full.\nAnswer: no", "no"),
        ("Yes, I see it. The answer is no.", "no"),
        ("Yes, I can see a cat.", "yes"),
        ("Yes, it is full. There are no gaps.", "yes"),
        ("Yes\nIt is not empty.", "yes"),
        ("Answer: Yes, it is not broken.", "yes"),
        ("No, it is not full.", "no"),
    ],
)
def test_an_opening_yes_counts_only_if_the_rest_may_agree(reply, said):
    assert parse_reply("yes_no", reply) == said
