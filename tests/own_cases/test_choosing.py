"""On a user's own cases, every table goes by one figure: how many are right."""

import csv
import re

import pytest
from PIL import Image

from spot_diff_bench import CallFailed, InputError, Reply, Usage, compare, rank, report, run, score, tables


@pytest.fixture
def sheet(bring, photos):
    """Imports `n` cases, each on its own photo. The first `texts` ask for text, and the rest for a number."""

    def sheet(n, texts=6, **options):
        rows = ["id,image,question,answer,group"]
        for row in range(n):
            Image.new("RGB", (80, 60), (row, 0, 0)).save(photos / f"s{row}.png")
            answer, group = ("Acme", "<b>names</b>") if row < texts else (7, "totals")
            rows.append(f"inv-{row:03d},s{row}.png,Row {row}?,{answer},{group}")
        bring("\n".join(rows), **options)

        def model(name, right, cost=0.01, fails=()):
            def ask(question):
                row = int(re.search(r"Row (\d+)", question.prompt)[1])
                if row in fails:
                    raise CallFailed("The provider is down.")
                answer = ("Acme" if row < texts else 7) if row in right else 8
                return Reply(f"Answer: {answer}", usage=Usage(cost=cost))

            run(ask, dataset, photos / name, model=name)
            return photos / name

        dataset = bring.imported.path
        return model

    return sheet


def said(result):
    return " ".join(result.output.split())


def test_20_of_30_beats_6_of_30_everywhere(sheet, photos, cli):
    model = sheet(30)
    good, cheap = model("good", range(20)), model("cheap", [0, 1, 2, 3, 4, 6], cost=0.001)
    own = score(cheap).own
    assert (own.right, own.n, own.score) == (6, 30, 0.2) and own.ci95[0] < 0.2 < own.ci95[1] < 0.4
    assert {name: (each.right, each.n) for name, each in own.groups.items()} == {
        "<b>names</b>": (5, 6),
        "totals": (1, 24),
    }
    assert re.search(r"20 of 30 right 67%, with a 95% .* totals 14 of 24", said(cli("score", good)))
    gap, ranking = compare(good, cheap).own.gap, rank([cheap, good], photos / "ranking.html")
    assert (gap.verdict, gap.difference) == ("better", pytest.approx(14 / 30, abs=1e-6))
    assert [(each.name, each.rank, each.tied) for each in ranking.standings] == [
        ("good", 1, False),
        ("cheap", 2, False),
    ]
    assert (ranking.standings[1].mean, ranking.standings[1].behind, ranking.bargain) == (0.2, gap, None)
    assert "A has 20 of 30 right, and B 6 of 30. A is better" in said(cli("compare", good, cheap))
    assert "good is the best, by 47 points" in said(cli("compare", good, cheap, "--rank"))
    for page in (photos / "ranking.html", report([good, cheap], photos / "both.html").path):
        text = page.read_text("utf-8")
        assert "20 of 30" in text and "14 of 24" in text and "<b>names</b>" not in text


def test_a_cheaper_run_is_recommended_only_if_it_cannot_be_far_behind(sheet, cli):
    model = sheet(90)
    dear = model("dear", range(80))
    same, close = model("same", range(80), cost=0.002), model("close", range(77), cost=0.001)
    assert "Choose same: it costs $2.00 for 1,000 cases, against $10.00" in said(
        cli("compare", dear, same, close)
    )
    for runs, options in (([dear, close], ()), ([dear, same], ("--limit", 6))):
        printed = said(cli("compare", *runs, "--rank", *options))
        assert "tied for first" in printed and "Choose" not in printed
        assert re.search(
            r"may score as much as [\d.]+ points lower. It would take about \d+ more cases", printed
        )


def test_a_missing_reply_withholds_the_share(sheet, cli):
    model = sheet(8)
    whole, holed = model("whole", range(8)), model("holed", range(8), fails=[7])
    assert (score(holed).own.score, score(holed).own.groups["<b>names</b>"].score) == (None, 1)
    assert "7 of 7 right so far" in said(cli("score", holed))
    result = cli("compare", whole, holed)
    assert result.exit_code == 3 and "No verdict" in said(result)


def test_cases_imported_at_two_sizes_get_a_remedy_that_works(sheet):
    runs = sheet(3)("full", range(3)), sheet(3, max_side=40)("small", range(3))
    for refused in (lambda: compare(*runs), lambda: rank(runs)):
        with pytest.raises(InputError, match=r"Import the cases once.*`run --max-side N`") as error:
            refused()
        assert "--rank" not in str(error.value)


def test_the_table_joins_to_the_sheet_and_the_signature_names_no_version(sheet, photos):
    folder = sheet(7)("m", range(7))
    with tables(folder, photos / "tables")[0].open(encoding="utf-8-sig") as file:
        rows = {row["case_id"]: (row["image_name"], row["group"]) for row in csv.DictReader(file)}
    assert (len(rows), rows["inv-000"], rows["inv-006"]) == (
        7,
        ("s0.png", "<b>names</b>"),
        ("s6.png", "totals"),
    )
    assert score(folder).signature.startswith("split:custom(not-frozen)|data:")


def test_a_loss_in_one_group_fails_the_check_and_its_name_stays_text(sheet, photos, cli):
    model = sheet(40, texts=16)
    before, after = model("before", range(28)), model("after", range(16, 40))
    result = cli("compare", before, after, "--fail-if-worse", "--markdown", photos / "summary.md")
    assert result.exit_code == 1
    assert "worse group <b>names</b>: From 16 of 16 right to 0 of 16. It lost 100 points" in said(result)
    assert "passed all cases: From 28 of 40 right to 24 of 40." in said(result)
    assert "**worse** `group <b>names</b>`" in (photos / "summary.md").read_text("utf-8")
