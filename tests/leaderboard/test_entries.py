import json

import pytest
from click.testing import CliRunner

from spot_diff_bench import BenchError, InputError, load_dataset, score
from spot_diff_bench.api import leaderboard
from spot_diff_bench.cli import main
from tests.scoring.simulated import counting_cases, read_lines, skilled, truthful, write_lines, write_run


@pytest.fixture(scope="module")
def cases():
    return load_dataset(tracks=["count", "color"])


@pytest.fixture
def root(tmp_path):
    return tmp_path / "leaderboard"


@pytest.fixture
def entry(tmp_path, root, cases):
    return leaderboard.add(write_run(tmp_path / "run", cases, skilled(0.6)), "seer", root=root)


def command(*arguments):
    return CliRunner().invoke(main, ["leaderboard", *map(str, arguments)])


def edit(path, change):
    record = json.loads(path.read_text(encoding="utf-8"))
    change(record)
    path.write_text(json.dumps(record), encoding="utf-8")


def assert_fails(root, words):
    result = command("check", "--root", root)
    assert result.exit_code == 1, result.output
    assert any(line.startswith("  seer: ") and words in line for line in result.output.splitlines()), (
        result.output
    )


def test_an_added_run_keeps_its_score_and_passes(tmp_path, root, cases):
    run = write_run(tmp_path / "run", cases, skilled(0.6), repeats=2, temperature=0.5)
    assert command("add", run, "--slug", "seer-1.5", "--root", root).exit_code == 0
    score(run)
    assert (root / "runs/seer-1.5/score.json").read_bytes() == (run / "score.json").read_bytes()
    result = command("check", "--root", root)
    assert (result.exit_code, result.output[:12]) == (0, "ok  seer-1.5")


@pytest.mark.parametrize(
    ("file", "change", "words"),
    [
        ("score.json", lambda r: r["tracks"]["count"].update(score=0.99), "tracks.count.score: it says 0.99"),
        ("score.json", lambda r: r["tracks"]["count"]["ci95"].reverse(), "tracks.count.ci95[0]"),
        ("score.json", lambda r: r["tracks"]["count"]["threshold"][0].update(value=99), "threshold[0].value"),
        ("score.json", lambda r: r["tracks"]["count"]["status"].pop("unparsed"), "unparsed: it is missing"),
        ("score.json", lambda r: r["usage"].update(cost=0.01), "usage.cost"),
        ("score.json", lambda r: r.update(warnings=["See http://10.1.2.3/log"]), "warnings: holds a key"),
        ("score.json", lambda r: r.update(warnings=[{"rank": 1}]), "warnings: it is not text"),
        ("score.json", lambda r: r["vpi"].update(core=0.9), "vpi.core"),
        ("score.json", lambda r: r.update(signature="version:0.1.0"), "signature"),
        ("score.json", lambda r: r.update(rank=1), "rank: it is no part of a score"),
        ("score.json", lambda r: r.pop("adapter"), "adapter: it is missing"),
        ("score.json", lambda r: r.pop("dataset"), "dataset"),
        ("score.json", lambda r: r.update(tracks=[]), "tracks: it is missing"),
        ("score.json", lambda r: r["tracks"].update(luck={}), "tracks.luck"),
        ("score.json", lambda r: r["tracks"].pop("color"), "color-0000 is no question"),
        ("score.json", lambda r: r["dataset"].update(digest="0" * 64), "dataset.digest"),
        ("score.json", lambda r: r["dataset"].update(split="custom"), "dataset.split"),
        ("score.json", lambda r: r["dataset"].update(version="0.0.1"), "dataset.version"),
        ("run.json", lambda r: r.update(tools=["diff"]), "score.json: tools"),
        ("run.json", lambda r: r.pop("tools"), "tools: it is missing"),
        ("run.json", lambda r: r.update(model=" "), "model: it is missing"),
        ("run.json", lambda r: r.update(updated="lately"), "updated"),
        ("run.json", lambda r: r.update(repeats=1000), "count-0000, repeat 1 is missing"),
        ("run.json", lambda r: r.update(endpoint="http://gpu7.corp:8000"), "endpoint: holds a key"),
        ("run.json", lambda r: r.update(api_key="x"), "api_key"),
        ("entry.json", lambda r: r.update(baseline="perhaps"), "baseline"),
    ],
)
def test_an_edited_field_is_named(root, entry, file, change, words):
    edit(entry / file, change)
    assert_fails(root, words)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda lines: lines[1:], "color-0000 is missing"),
        (lambda lines: [*lines, lines[0]], "color-0000 is doubled"),
        (lambda lines: [{"case_id": "color-0000", "error": "x"}, *lines], "color-0000 is doubled"),
        (lambda lines: [lines[0] | {"error": "x"}, *lines[1:]], "color-0000 has an error"),
        (lambda lines: [*lines, {"case_id": "count-9999", "reply": "3"}], "count-9999 is no question"),
        (lambda lines: [line | {"reply": "Answer: 3"} for line in lines], "score.json: "),
        (lambda lines: [{"reply": "3"}], "line 1: case_id"),
    ],
)
def test_edited_replies_are_named(root, entry, change, words):
    write_lines(entry / "responses.jsonl", change(read_lines(entry / "responses.jsonl")))
    assert_fails(root, words)


@pytest.mark.parametrize("name", ["entry.json", "score.json", "run.json", "responses.jsonl"])
def test_a_broken_or_missing_file_is_named(root, entry, name):
    (entry / name).write_text("{")
    assert_fails(root, name)
    (entry / name).unlink()
    assert_fails(root, f"{name} is missing")


def test_files_saved_on_windows_still_pass(root, entry):
    for path in entry.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert [found.slug for found in leaderboard.check(root).entries] == ["seer"]


def test_nothing_is_built_from_a_failing_entry_until_it_is_scored_again(root, entry):
    original = (entry / "score.json").read_bytes()
    edit(entry / "score.json", lambda record: record["tracks"]["count"].update(score=1))
    assert command("build", "--root", root).exit_code == 1
    assert not (root / "LEADERBOARD.md").exists()
    assert leaderboard.rescore(root).rewritten == ["seer"]
    assert (entry / "score.json").read_bytes() == original


FORGED = "It sees better than any person."


def forge_sentences(record):
    record["warnings"] = [FORGED]
    record["vpi_details"]["balanced"]["why_null"] = FORGED
    record["tracks"]["count"]["threshold"][0]["text"] = FORGED


def test_a_sentence_may_differ_and_never_reaches_a_page(root, entry):
    true = score(entry).tracks["count"].threshold[0].text
    edit(entry / "score.json", forge_sentences)
    edit(entry / "run.json", lambda record: record.update(warnings=[FORGED]))
    for page in [*leaderboard.build(root), root / "site/runs/seer/score.json"]:
        text = page.read_text("utf-8")
        assert FORGED not in text and (true in text or page.suffix == ".md")
        assert "run.json records 1 warning" in text


def test_an_entry_may_lack_the_fields_that_have_a_default(root, entry):
    edit(entry / "score.json", lambda r: (r.pop("latency"), r["tracks"]["count"].pop("from_prose")))
    edit(entry / "score.json", lambda r: (r["variant"].pop("side_by_side"), r["usage"].pop("cached_tokens")))
    edit(entry / "run.json", lambda r: r.pop("side_by_side"))
    assert [found.slug for found in leaderboard.check(root).entries] == ["seer"]


def test_nothing_private_is_published(tmp_path, root, cases, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "plain-words-as-a-key")
    leak = "http://10.1.2.3/v1 https://gpu.acme.example/x sk-proj-abcdefghijk plain-words-as-a-key /home/jo/a"
    run = write_run(
        tmp_path / "run",
        cases,
        lambda case, wording, repeat: {"reply": f"{leak}\n{wording.write(case.truth)}", "reasoning": leak},
        model=r"C:\Users\jo\checkpoints\seer-2",
        endpoint="https://gpu.acme.example",
        extra_body={"headers": {"X-Key": "hunter2"}, "template": "/opt/jo/chat.jinja", "top_k": 5},
        warnings=[leak],
        probe={"passed": False, "error": leak},
    )
    entry = leaderboard.add(run, "seer", root=root, note=leak)
    published = "".join(path.read_text(encoding="utf-8") for path in entry.iterdir())
    for private in (
        "10.1.2.3",
        "acme.example",
        "sk-proj",
        "plain-words",
        "/jo",
        "Users",
        "hunter2",
        str(tmp_path),
    ):
        assert private not in published
    assert '"top_k": 5' in published
    assert leaderboard.check(root).entries[0].score.model == "seer-2"


def test_public_names_are_left_alone(tmp_path, root, cases):
    stated = {"model": "hf-internal-testing/tiny-random", "endpoint": "https://openrouter.ai"}
    reply = "The left/right link says https://example.com/pricing\nAnswer: 3"
    entry = leaderboard.add(write_run(tmp_path / "run", cases, lambda *_: reply, **stated), "seer", root=root)
    assert stated.items() <= json.loads((entry / "run.json").read_text()).items()
    assert read_lines(entry / "responses.jsonl")[0]["reply"] == reply


def test_only_whole_frozen_finished_runs_are_taken(tmp_path, root, cases):
    runs = {
        "color are not a whole frozen set": write_run(tmp_path / "a", cases[:-1], truthful),
        "count are not a whole frozen set": write_run(tmp_path / "b", counting_cases(48), truthful),
        "no reply": write_run(tmp_path / "c", cases, lambda *_: None),
        "--circular": write_run(tmp_path / "d", cases, truthful, circular=True),
    }
    for message, run in runs.items():
        with pytest.raises(InputError, match=message):
            leaderboard.add(run, "seer", root=root)
    assert not root.exists()


@pytest.mark.parametrize("slug", ["../up", "a/b", "", "Seer", ".git", "a" * 65, "seer\n"])
def test_a_slug_is_a_plain_name(tmp_path, root, entry, slug):
    with pytest.raises(InputError, match="cannot name an entry"):
        leaderboard.add(tmp_path / "run", slug, root=root)


def test_an_entry_is_replaced_only_on_request(tmp_path, root, entry):
    with pytest.raises(InputError, match="--force"):
        leaderboard.add(tmp_path / "run", "seer", root=root)
    leaderboard.add(tmp_path / "run", "seer", root=root, model="acme/seer-2", force=True)
    assert [found.score.model for found in leaderboard.check(root).entries] == ["acme/seer-2"]


KEY = "sk-proj-abcdefghijklmnop"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"finish_reason": f"stop\n{KEY}"}, "holds a key"),
        ({"finish_reason": "see /home/jo/log"}, "holds a key"),
        ({"headers": {"authorization": KEY}}, "holds a key"),
        ({KEY: 1}, "holds a key"),
        ({"auth": "hunter2"}, "auth: it is no part of a reply"),
        ({"usage": {"account": "hunter2"}}, "usage.account: it is no part of a reply"),
    ],
)
def test_no_field_of_a_reply_can_carry_a_key(root, entry, fields, words):
    first, *rest = read_lines(entry / "responses.jsonl")
    write_lines(entry / "responses.jsonl", [first | fields, *rest])
    assert_fails(root, f"responses.jsonl, line 1: {words}")
    result = command("build", "--root", root)
    assert KEY not in result.output and not (root / "site").exists()


def test_nor_can_a_nested_setting_or_a_score(root, entry):
    edit(entry / "run.json", lambda record: record.update(probe={"passed": True, "auth": "hunter2"}))
    assert_fails(root, "probe.auth: it is no setting")
    edit(entry / "score.json", lambda record: record.update(warnings=[KEY]))
    with pytest.raises(BenchError, match=r"seer: score\.json: holds a key"):
        leaderboard.check(root)


def test_a_hidden_file_fails_unless_a_file_manager_left_it(root, entry):
    (entry / ".DS_Store").write_bytes(b"\0\1")
    assert leaderboard.check(root).entries
    (entry / ".env").write_text(f"OPENAI_API_KEY={KEY}")
    assert_fails(root, ".env does not belong")
    (entry / ".env").rename(root / "runs" / ".env")
    assert command("check", "--root", root).exit_code == 1


def test_a_gated_entry_of_the_first_release_passes_and_gets_its_true_floor(tmp_path, root):
    run = write_run(tmp_path / "run", load_dataset(tracks=["vdiff"]), truthful, tools=["diff"])
    path = leaderboard.add(run, "seer", root=root) / "score.json"
    edit(path, lambda record: (record.pop("eyechart"), record["tracks"]["vdiff"].update(floor=0.25)))
    assert leaderboard.check(root).entries[0].score.tracks["vdiff"].floor == 0.5
    edit(path, lambda record: record["tracks"]["vdiff"].update(floor=0.1))
    assert_fails(root, "tracks.vdiff.floor")
