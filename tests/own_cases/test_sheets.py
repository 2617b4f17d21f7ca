"""A sheet as people save it reads like a clean one, and a bad one names each row and its cause."""

import csv
import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spot_diff_bench import InputError, score_reply

ROWS = [
    ["image", "question", "answer", "group"],
    ["p0.png", "How long is it, in cm?", "2.5", "Größe"],
    ["p1.png", 'Is the "lid" on?', "Yes.", "lids"],
    ["p2.png", "What is it?", "café", "lids"],
]


def separated(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


def workbook(edit=lambda sheet: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(sheet)
    book.save(content := io.BytesIO())
    return content.getvalue()


RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
SAVED = {
    "semicolons.csv": separated(ROWS, ";").replace("2.5", "2,5"),
    "bom.csv": separated(ROWS).encode("utf-8-sig"),
    "unicode.txt": separated(ROWS, "\t").encode("utf-16"),
    "tabs.tsv": separated(ROWS, "\t", lineterminator="\r"),
    "title.csv": separated([["Shelf audit; March"], [], ROWS[0], ["", "", "", ""], *ROWS[1:], []]),
    "sep.csv": "sep=;\n" + separated(ROWS, ";"),
    "names.CSV": separated([["Image Path", " QUESTION ", "Correct_Answer", "Category"], *ROWS[1:]]),
    "pandas.csv": separated([[n - 1 if n else "", *row] for n, row in enumerate(ROWS)]),
    "joined.csv": separated([*ROWS[:2], ROWS[0], *ROWS[2:]], quoting=csv.QUOTE_ALL),
    "windows.csv": separated(ROWS).replace("p0.png", ".\\P0.PNG"),
    "groups.csv": separated([*ROWS[:3], [*ROWS[3][:3], " Lids."]]),
    "book.xlsx": workbook(notes=[["Read me"]], cases=[["Audit"], [], *ROWS]),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).replace('"2.5"', "2.5"),
    "list.json": json.dumps(RECORDS, indent=2).replace('"Yes."', "true"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_reads_like_a_clean_one(bring, name):
    clean = bring(separated(ROWS))
    assert [(case.track, case.truth, case.attributes["group"]) for case in clean] == [
        ("own_number", 2.5, "Größe"),
        ("own_yes_no", "yes", "lids"),
        ("own_text", "café", "lids"),
    ]
    assert bring(SAVED[name], name) == clean


def test_columns_are_named_by_a_flag_and_the_command_says_what_it_decided(cli, photos):
    (photos / "q.csv").write_text("Alt,Neu,Lösung,Notiz\np0.png,p1.png,ja,x\n", "utf-8")
    flags = ["--column", "image=Alt,Neu", "--column", "answer=lösung", "--question", "Changed?"]
    result = cli("import-cases", photos / "q.csv", "--out", photos / "out", *flags)
    assert result.exit_code == 0
    for words in ("image from 'Alt', 'Neu'", "Not used: 'Notiz'", "own_yes_no: 1 case", "--dataset"):
        assert words in result.output


@pytest.mark.parametrize(
    ("cells", "options", "truths"),
    [
        (["1.234", "7"], {}, [1.234, 7]),
        (["1,234", "2,5"], {}, [1.234, 2.5]),
        (["1,234", "2.5"], {}, [1234, 2.5]),
        (["1,234"], {"decimal": "point"}, [1234]),
        (["1.234,5", "−3", "$4.50", "12%", "1 000"], {}, [1234.5, -3, 4.5, 12, 1000]),
        (["4 705,23 €", "4.705 €", "EUR 0,125", "12,-"], {}, [4705.23, 4705, 0.125, 12]),
        (["($1,234.50)", "₹1,23,456", "1'200 CHF", "7.50-"], {}, [-1234.5, 123456, 1200, -7.5]),
        (["10:30", "5k", "10²"], {}, ["10:30", "5k", "10²"]),
        (["007", "3 cm"], {}, ["007", "3 cm"]),
        (["007", "3 cm"], {"kind": "number"}, [7, 3]),
        (["1", "0"], {"kind": "Yes/No"}, ["yes", "no"]),
    ],
)
def test_numbers_are_read_as_the_file_spells_them(bring, cells, options, truths):
    rows = [[f"p{n}.png", "How much?", cell] for n, cell in enumerate(cells)]
    assert [case.truth for case in bring(separated([ROWS[0][:3], *rows]), **options)] == truths


def test_all_bad_rows_are_listed_at_once_and_nothing_is_written(bring, photos):
    (photos / "cut.png").write_bytes((photos / "p0.png").read_bytes()[:-40])
    (photos / "note.png").write_text("no image", "utf-8")
    faults = {
        "gone.png,Q?,1,": "there is no image 'gone.png'",
        "p1.png,Q?,,": "the answer is empty",
        'p2.png,Q?,"1,234",': "may be 1.234 or 1234",
        "p3.png,Q?,bird,cat|dog": "neither one of its options",
        "p4.png,Q?,#N/A,": "spreadsheet error",
        "p5.png,Q?,a,b,c": "more cells than the header",
        'p6.png,Q?,"[5, 5, 90, 20]",': "lies outside p6.png",
        'p7.png,Q?,"[0.1, 0.1, 0.5, 0.5]",': "fractions",
        'p8.png,Q?,"[30, 30, 10, 10]",': "--box-format xywh",
        "p0.png,Q?,no,": "row 2 has the same image and question",
        "p9.png,Q?,NA,": "may stand for an empty cell",
        "cut.png,Q?,1,": "cannot be decoded",
        "note.png,Q?,1,": "is not a PNG",
        "https://example.com/a.png,Q?,1,": "is a URL",
    }
    before = set(photos.iterdir())
    with pytest.raises(InputError, match=f"{len(faults)} bad rows") as raised:
        bring("\n".join(["image,question,answer,options", "p0.png,Q?,yes,", *faults]))
    lines = str(raised.value).splitlines()[1:]
    for number, (line, cause) in enumerate(zip(lines, faults.values(), strict=True), 3):
        assert f"row {number}:" in line
        assert cause in line
    assert set(photos.iterdir()) == {*before, photos / "q.csv"}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("q.csv", "", "is empty"),
        ("q.csv", "image,question,answer\n", "holds no cases"),
        ("q.csv", "image,question,result\np0.png,Q?,1", "--column answer=NAME"),
        ("q.csv", "image,question,answer,Answer\np0.png,Q?,1,2", "two columns named"),
        ("q.csv", 'image,question,answer\np0.png,Q?,"cat\np1.png,Q?,dog\n', "quote"),
        ("q.csv", "image,question,answer\np0.png,Q?,café".encode("cp1252"), 'Excel.*"CSV UTF-8"'),
        ("q.csv", "id,image,question,answer\na,p0.png,Q?,1\nA,p1.png,Q?,1", "row 3: its id"),
        ("q.csv", "image,question,answer,level\np0.png,Q?,1,3\np1.png,Q?,1,hard", "row 3: the level"),
        ("q.xls", "old", "cannot be imported"),
        ("q.xlsx", "not a workbook", "as an Excel file"),
        ("q.xlsx", workbook(a=ROWS, b=ROWS), "--sheet"),
        ("q.xlsx", workbook(a=[ROWS[0], ["p0.png", "Q?", datetime.time(10, 30)]]), "row 2: .* a time"),
        ("q.xlsx", workbook(a=[ROWS[0], ["p0.png", "Q?", "=1+1"]]), "row 2: the answer is empty"),
        ("q.json", "[" * 100_000, "nested too deeply"),
        ("q.jsonl", json.dumps(RECORDS[0]) + "\n{", "line 2: it is not valid JSON"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gets_its_cause(bring, name, content, words):
    with pytest.raises(InputError, match=words):
        bring(content, name)


def test_excel_cells_are_read_as_they_are_shown(bring):
    def edit(sheet):
        sheet["C2"].number_format, sheet["C3"].number_format = "0%", "000"
        sheet.merge_cells("A2:A4")

    rows = [ROWS[0], ["p0.png", "Share?", 0.25], [None, "Code?", 7], [None, "Sum?", 0.1 + 0.2]]
    assert [case.truth for case in bring(workbook(edit, a=rows), "q.xlsx")] == [25, "007", 0.3]


def asking(*rows):
    return separated([ROWS[0][:3], *([f"p{n}.png", *row] for n, row in enumerate(rows))])


@pytest.mark.parametrize(
    ("question", "answer", "track", "truth"),
    [
        ("Which firmware version is shown?", "1.10", "text", "1.10"),
        ("Which firmware version is shown?", "2024.1.2", "text", "2024.1.2"),
        ("What is the serial number?", "12E3", "text", "12E3"),
        ("What is the phone number?", "+44 207 946", "text", "+44 207 946"),
        ("Which lanes are closed?", "1,2", "text", "1,2"),
        ("What is the price?", "1.10", "number", 1.1),
        ("What is the total under this order number?", "12.50", "number", 12.5),
        ("What does the gauge show, in bar?", "2,4", "number", 2.4),
        ("What temperature is shown?", "-5", "number", -5),
        ("What is the release date?", "2024.1.2", "date", "2024-01-02"),
        ("Where are the numbers?", "[3, 7, 20, 30]", "boxes", [[3, 7, 20, 30]]),
        ("Which tile is cracked?", "[3, 7, 20, 30]", "boxes", [[3, 7, 20, 30]]),
    ],
)
def test_the_question_settles_what_an_answer_only_looks_like(bring, question, answer, track, truth):
    (case,) = bring(asking((question, answer)))
    assert (case.track, case.truth) == (f"own_{track}", truth)


@pytest.mark.parametrize(
    ("question", "answer", "words"),
    [
        ("What is printed on it?", "12E3", "a number or text"),
        ("Closed lanes?", "1,2", "a number or text"),
        ("Which lanes have a fee?", "8,9", "a number or text"),
        ("Which rooms are closed?", "101,102", "a number or text"),
        ("What is the barcode?", "4.00638E+12", "has rounded"),
        ("Which numbers are circled?", "[3, 7]", "a list of numbers"),
        ("Which numbers changed?", "[3, 7, 20, 30]", "a list of numbers"),
        ("What is the score?", "[3, 7]", "a list of numbers"),
        ("What is the total?", "4.705 €", "may be 4705 or 4.705"),
        ("When is it due?", "01/02/2026", "2026-01-02 or 2026-02-01"),
        ("When is it due?", "46035", "as spreadsheets count it"),
        ("When is it due?", "13/02/26", "without its century"),
    ],
)
def test_an_answer_in_doubt_gets_a_message(bring, question, answer, words):
    with pytest.raises(InputError, match=f"row 2: .*{words}"):
        bring(asking((question, answer)))


def test_text_says_nothing_of_the_decimal_mark(bring):
    lanes, total = ("Which lanes are closed?", "1,2"), ("What is the total?", "1,234")
    with pytest.raises(InputError, match=r"row 3: .*--decimal"):
        bring(asking(lanes, total))
    cases = bring(asking(lanes, total, ("What is the tax?", "2.5")))
    assert [case.truth for case in cases] == ["1,2", 1234, 2.5]
    assert [score_reply(cases[0], reply) for reply in ("Answer: 1, 2", "Answer: 1.2")] == [1, 0]


@pytest.mark.parametrize(
    ("cell", "decimal", "in_english", "wrong"),
    [
        ("4.705", "comma", "4,705", "4.7050"),
        ("4.705 €", "comma", "4705", "4,7050"),
        ("1,799 €", "comma", "1.799", "1799"),
        ("1,799 €", "point", "1,799", "1.799"),
        ("€1.799", "point", "1.799", "1,799"),
    ],
)
def test_a_reply_that_is_spelt_like_the_cell_is_right(bring, cell, decimal, in_english, wrong):
    (case,) = bring(asking(("How much?", cell)), decimal=decimal)
    replies = [f"Answer: {cell}", f"It comes to {cell}.", f"Answer: {in_english}", f"Answer: {wrong}"]
    assert [score_reply(case, reply) for reply in replies] == [1, 1, 1, 0]


def test_a_date_cell_is_right_in_any_clear_spelling(bring):
    (case,) = bring(workbook(a=[ROWS[0], ["p0.png", "Due?", datetime.date(2026, 1, 2)]]), "q.xlsx")
    assert (case.track, case.truth) == ("own_date", "2026-01-02")
    replies = [
        "2026-01-02",
        "Answer: 2 January 2026",
        "It is due on Jan. 2, 2026.",
        "01/02/2026",
        "2026-02-01",
    ]
    assert [score_reply(case, reply) for reply in replies] == [1, 1, 1, 0, 0]


def test_what_excel_turned_into_a_date_is_not_taken_for_one(bring):
    def edit(sheet):
        sheet["C2"].number_format = "d-mmm"

    with pytest.raises(InputError, match="what was typed is lost"):
        bring(workbook(edit, a=[ROWS[0], ["p0.png", "How full?", datetime.date(2026, 3, 4)]]), "q.xlsx")


@pytest.mark.parametrize(("other", "day"), [("13/02/2026", "2026-02-01"), ("02/13/2026", "2026-01-02")])
def test_a_date_is_read_in_the_order_of_the_files_others(bring, other, day):
    cases = bring(asking(("Due?", "01/02/2026"), ("Due?", other)))
    assert [case.truth for case in cases] == [day, "2026-02-13"]


def test_an_import_replaces_nothing(cli, photos):
    (photos / "q.csv").write_text(separated(ROWS), "utf-8")
    assert cli("import-cases", photos / "q.csv", "--out", photos).exit_code == 2
    assert (photos / "p0.png").exists()


CELLS = st.lists(st.sampled_from([*'AB12.,;|[]()"% -\n', "yes", "cat", "e9", "Answer:", "猫"])).map("".join)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(answer=CELLS, options=st.just("") | CELLS)
def test_any_row_is_refused_or_can_earn_full_marks(bring, answer, options):
    try:
        (case,) = bring(
            separated([["image", "question", "answer", "options"], ["p0.png", "Q?", answer, options]])
        )
    except InputError:
        return
    assert case.track == "own_point" or score_reply(case, f"Answer: {case.truth}") == 1
