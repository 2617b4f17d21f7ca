"""Check the eye chart on a real observer, and time it.

python benchmarks/eyechart_observers.py tesseract    # five charts of 40 calls, beside 480 fixed calls
python benchmarks/eyechart_observers.py speed        # the default chart, with instant replies
python benchmarks/eyechart_observers.py local --chart board:smolvlm-500m-chart
                                                     # each limit of a local model, beside 60 fixed cases
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from spot_diff_bench import Question, compare, eyechart, generate, run, score
from spot_diff_bench.api.opening import open_run
from spot_diff_bench.core.images import decode_png, pixel_digest
from spot_diff_bench.datasets.records import CASES_FILE, read_cases
from spot_diff_bench.scoring.limits import ratio_of
from spot_diff_bench.scoring.results import grade_run
from spot_diff_bench.scoring.thresholds import Scale, fit_threshold, observed
from spot_diff_bench.tracks import Variant, get_track

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from examples.tesseract_adapter import tesseract

SIZES = (24, 18, 14, 12, 11, 10, 9, 8, 7, 6)


def against_fixed_cases(folder: Path) -> None:
    generate(folder / "cases", tracks=["text_read"], n=480, seed=7, levels=SIZES, series="English")
    fixed = run(tesseract, folder / "cases", folder / "fixed")
    print(f"480 fixed calls: {(fixed.tracks['text_read'].threshold or [])[0].text}")
    for seed in range(1, 6):
        chart = eyechart(tesseract, folder / str(seed), tracks=["text_read"], seed=seed).tracks["text_read"]
        (ratio,) = compare(folder / str(seed), folder / "fixed").limits
        print(f"{chart.n} calls, seed {seed}: {(chart.threshold or [])[0].text}; {ratio.verdict}", flush=True)


def local_against_fixed_cases(folder: Path, chart: str) -> None:
    """The fixed levels run from a third of the chart's limit to three times it.

    They are asked in the plain wording, which like a chart's has no placeholder.
    """
    charted = score(chart)
    settings = charted.model_dump(include={"adapter", "model", "max_tokens", "processor_options", "dtype"})
    for name, track in charted.tracks.items():
        for limit in (each for each in track.threshold or () if each.value):
            axis, place = get_track(name).for_series(limit.series).axis, folder / name
            offsets = ((limit.value - axis.origin) * 3 ** (step / 2) for step in range(-2, 3))
            levels = sorted({axis.nearest(axis.origin + float(f"{offset:.2g}")) for offset in offsets})
            generate(place / "cases", tracks=[name], n=60, seed=7, levels=levels, series=limit.series)
            run(dataset=place / "cases", out=place / "run", probe=False, wording="plain", **settings)
            # Fitted here, since a score gives `color` no limit unless every colour meets every size.
            outcomes = [each for case in grade_run(open_run(place / "run"))[name] for each in case.outcomes]
            found = fit_threshold(axis, [trial for outcome in outcomes for trial in observed(outcome)])
            words = " | ".join(each.text.partition(";")[0] for each in (limit, found))
            verdict = ratio_of(name, axis, limit, found).verdict if found.ci95 else "no fit"
            print(f"| {name} | {words} | {verdict} |", flush=True)


def speed(folder: Path) -> None:
    def halfway_along(question: Question) -> str:
        """Right on the easier half of each axis, so that no limit stops early."""
        digest = pixel_digest(decode_png(question.images[-1]))
        line = next(line for line in (folder / CASES_FILE).open(encoding="utf-8") if digest in line)
        (folder.parent / CASES_FILE).write_text(line, "utf-8")
        (case,) = read_cases(folder.parent / CASES_FILE)
        track = get_track(case.track)
        assert track.axis is not None
        seen = Scale.of_axis(track.axis).position(json.loads(line)["level"]) > 0.5
        return track.wordings(case, Variant())[0].write(case.truth) if seen else "I cannot tell."

    began = time.monotonic()
    found = eyechart(halfway_along, folder, seed=1, probe=False, concurrency=1)
    calls = sum(track.n for track in found.tracks.values())
    print(f"{len(found.tracks)} limits, {calls} calls: {time.monotonic() - began:.1f} s, with the report")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=["tesseract", "speed", "local"])
    parser.add_argument("--chart", default="board:smolvlm-500m-chart")
    parser.add_argument(
        "--work", type=Path, default=Path("build/fixed_cases"), help="kept, so that it resumes"
    )
    arguments = parser.parse_args()
    if arguments.check == "local":
        local_against_fixed_cases(arguments.work, arguments.chart)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            (speed if arguments.check == "speed" else against_fixed_cases)(Path(scratch) / "run")
