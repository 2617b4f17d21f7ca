"""A reply that the token cap cut off is an answer only if it had declared one, outside its reasoning."""

import csv

from spot_diff_bench import Reply, load_dataset, run, tables

REPLIES = {
    "So the answer is 3. Wait, let me count": ("truncated", ""),
    "So the answer is 3. Now the other": ("truncated", ""),
    "Answer: 3\nLet me recount them": ("truncated", ""),
    "I must end with Answer: <number>\nThere are 3 stars. Next": ("truncated", ""),
    "<think>Answer: 3\n</think>There are 3 stars. Next": ("truncated", ""),
    "Answer: 3\nThey are near the": ("answered", "3"),
    "Is it 4?</think>Wait, it is 3.\n\\boxed{3}": ("answered", "3"),
    "3\nAnswer: 3\nThe image shows": ("answered", "3"),
    # Where the chat template opened the reasoning block, no tag marks these as drafts.
    "Wait, it is 3.\n\\boxed{3}": ("truncated", ""),
    "I count 3.\nAnswer: 3\nNow the top": ("truncated", ""),
    "Maybe\nAnswer: 7\nbut let me look once more at the": ("truncated", ""),
}


def test_cut_off_replies(tmp_path):
    cases = load_dataset(tracks=["count"], limit=len(REPLIES))
    texts = {case.images[0].png(): text for case, text in zip(cases, REPLIES, strict=True)}
    run(
        lambda question: Reply(texts[question.images[0]], finish_reason="length"),
        cases,
        tmp_path,
        probe=False,
    )
    tables(tmp_path, tmp_path)
    with (tmp_path / "cases.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["reply"]: (row["status"], row["answer"]) for row in csv.DictReader(file)} == REPLIES
