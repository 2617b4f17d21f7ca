"""A cheap first look at a model behind an API: a few cases of each track, spread over its levels.

    python scripts/pilot_frontier.py --model x-ai/grok-4.5 --out results/pilot/my-run

It reads OPENAI_BASE_URL and OPENAI_API_KEY. The same command resumes, and a larger --per-track extends.
"""

import argparse
import sys
from collections import Counter

from spot_diff_bench import BenchError, Case, load_dataset, run
from spot_diff_bench.api.running import estimate
from spot_diff_bench.core.case import COORDS
from spot_diff_bench.reports.terminal.score import print_score


def balanced_sample(cases: list[Case], per_track: int) -> list[Case]:
    """In each track, every level gives one case before any level gives another."""
    seen: Counter[object] = Counter()
    tracks: dict[str, list[tuple[int, Case]]] = {}
    for case in cases:
        seen[case.track, case.level] += 1
        tracks.setdefault(case.track, []).append((seen[case.track, case.level], case))
    return [
        case for turns in tracks.values() for _, case in sorted(turns, key=lambda turn: turn[0])[:per_track]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", required=True)
    parser.add_argument("--out", required=True)
    parser.add_argument("--per-track", type=int, default=9, help="cases of each track (default: 9)")
    parser.add_argument("--dataset", help="default: the lite split")
    parser.add_argument("--adapter", default="openai")
    parser.add_argument("--base-url")
    parser.add_argument("--coords", choices=COORDS)
    parser.add_argument("--max-tokens", type=int)
    parser.add_argument("--config", help="a YAML file with any other settings of `spot_diff_bench run`")
    parser.add_argument("--dry-run", action="store_true", help="count the requests, and ask nothing")
    options = vars(parser.parse_args())
    per_track, dry_run = options.pop("per_track"), options.pop("dry_run")
    if per_track < 1:
        parser.error("--per-track must be at least 1")

    try:
        options["dataset"] = balanced_sample(load_dataset(options["dataset"]), per_track)
        if dry_run:
            print(estimate(**options).describe())
            return 0
        score = run(**options)
    except BenchError as error:
        print(f"Error: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes.", file=sys.stderr)
        return 130
    print_score(score)
    return 0 if score.complete else 3


if __name__ == "__main__":
    sys.exit(main())
