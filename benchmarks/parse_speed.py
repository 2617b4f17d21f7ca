"""Show that `parse_reply` takes linear time: each kind, on ordinary and pathological replies of 1 MB.

    python benchmarks/parse_speed.py

Exits with 1 if a reply four times as long takes over eight times the CPU time (linear is 4, quadratic 16).
"""

import sys
import time

import click

from spot_diff_bench.answers import KINDS, parse_reply

READERS = {kind: (kind, None) for kind in KINDS} | {
    "options": ("choice", ("The ball moved left.", "The cup is gone.", "No difference.")),
    "candidates": ("text", ("l", "1", "I")),
}
FILLERS = {
    "prose": "Let me look at the picture once more, with care. ",
    "claims": "There are 7 red dots on the left, so B is right, not A. ",
    "answer lines": "Answer: 7\n",
    "placeholders": "Answer: <number>\n",
    "bare markers": "answer:",
    "boxed": "\\boxed{",
    "tags": "<answer>",
    "thinking": "<think></think>",
    "brackets": "[",
    "braces": '{"a":',
    "boxes": "[1, 2, 3, 4], ",
    "points": "(1,2),",
    "quotes": '["\\"“',
    "digits": "1",
    "numbers": "1 ",
    "letters": "A. B ",
    "one word": "a",
    "spaces": " ",
    "lines": "\n",
    "short lines": "a\n",
    "stops": ". ",
    "stars": "*",
    "underscores": "_",
    "fences": "```\n",
    "negations": "no not ",
    "corrections": "wait actually ",
    "denials": "no difference ",
    "cues": "the text reads ",
    "fields": "Property: color\n",
    "Chinese": "左十红是",
    "combining marks": "\u0301\u0316",
}
MOST_GROWTH = 8
NOISE = 0.05


def seconds(kind: str, options: tuple[str, ...] | None, filler: str, size: int) -> float:
    body = filler * (size // len(filler.encode()))
    slowest = 0.0
    for reply in (f"x {body} x", f"Answer: [{body} x"):
        began = time.process_time()
        parse_reply(kind, reply, (896, 672), options=options)
        slowest = max(slowest, time.process_time() - began)
    return slowest


@click.command()
@click.option("--size", default=1_000_000, help="Bytes in a reply.")
def main(size: int) -> None:
    linear = True
    print(f"{'kind':<12}{'prose':>8}{'slowest':>10}  {'on':<17}{'growth for 4x':>14}")
    for name, (kind, options) in READERS.items():
        small, medium = (
            {what: seconds(kind, options, filler, size // part) for what, filler in FILLERS.items()}
            for part in (16, 4)
        )
        # Only prose and the slowest fillers are timed at the full size.
        suspects = ["prose", *sorted(medium, key=medium.__getitem__)[-2:]]
        times = {what: seconds(kind, options, FILLERS[what], size) for what in suspects}
        steps = ((small, medium), (medium, times))
        growth = max(long[what] / max(short[what], NOISE) for short, long in steps for what in long)
        slowest = max(times, key=times.__getitem__)
        print(
            f"{name:<12}{times['prose']:>7.2f}s{times[slowest]:>9.2f}s  {slowest:<17}{growth:>13.1f}x",
            flush=True,
        )
        linear = linear and growth <= MOST_GROWTH
    sys.exit(not linear)


if __name__ == "__main__":
    main()
