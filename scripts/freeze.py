"""Fill in a new split's digests in the freeze. For maintainers: see docs/architecture.md.

python scripts/freeze.py hard
"""

import click

from spot_diff_bench.core.files import read_json, write_json
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets import freeze
from spot_diff_bench.datasets.generate import Recipe, generate_track, make_cases
from spot_diff_bench.datasets.records import CASES_FILE, read_cases


@click.command(help=__doc__)
@click.argument("name")
def main(name: str) -> None:
    split = freeze.load_freeze().split(name)
    files = [freeze.DATA_FOLDER / file for file in (freeze.FREEZE_FILE, freeze.CASE_DIGESTS_FILE)]
    record, digests = map(read_json, files)
    known = digests["versions"].setdefault(split.version, {})
    with Pool() as pool:
        for track, frozen in split.tracks.items():
            if frozen.digest:
                continue
            recipe = Recipe.of_split(split, track)
            if frozen.shipped:
                generate_track(recipe, frozen.n, freeze.DATA_FOLDER / frozen.shipped, pool)
                cases = read_cases(freeze.DATA_FOLDER / frozen.shipped / track / CASES_FILE)
            else:
                draws = [recipe.draw(index) for index in range(frozen.n)]
                cases = list(with_progress(make_cases(draws, pool), track, frozen.n))
            record["splits"][name]["tracks"][track]["digest"] = freeze.digest_of(cases)
            short = [case.digest()[: freeze.CASE_DIGEST_LENGTH] for case in cases]
            known[track] = list(dict.fromkeys([*known.get(track, ()), *short]))
    for file, content in zip(files, (record, digests), strict=True):
        write_json(file, content)


if __name__ == "__main__":
    main()
