"""Write the freeze from the cases in data/synthetic. For maintainers: see docs/VERSIONING.md.

python scripts/freeze.py                        # after the shipped cases changed
python scripts/freeze.py --standard count=432   # to set a track's size in the standard split
"""

import click

from spot_diff_bench.datasets import freeze
from spot_diff_bench.datasets.generate import Recipe, make_cases
from spot_diff_bench.datasets.load import load_cases
from spot_diff_bench.files import FORMAT
from spot_diff_bench.files.writing import write_json
from spot_diff_bench.parallel import Pool
from spot_diff_bench.progress import with_progress
from spot_diff_bench.tracks import get_track


@click.command(help=__doc__)
@click.option("--standard", multiple=True, metavar="TRACK=N")
def main(standard: tuple[str, ...]) -> None:
    old = freeze.load_freeze()
    sizes = {name: frozen.n for name, frozen in old.splits["standard"].items()}
    sizes |= {name: int(n) for name, n in (setting.split("=") for setting in standard)}
    tracks, extended, digests = {}, {}, {}
    for name, cases in freeze.by_track(load_cases(freeze.SHIPPED_FOLDER)).items():
        metric = get_track(name).primary_metric
        tracks[name] = freeze.FrozenTrack(n=len(cases), digest=freeze.digest_of(cases), primary_metric=metric)
        if name in sizes:
            further = range(len(cases), sizes[name])
            with Pool() as pool:
                cases += with_progress(make_cases(Recipe(name, old.seed), further, pool), name, len(further))
            extended[name] = freeze.FrozenCases(n=len(cases), digest=freeze.digest_of(cases))
        digests[name] = [case.digest()[: freeze.CASE_DIGEST_LENGTH] for case in cases]
    new = old.model_copy(update={"tracks": tracks, "splits": {**old.splits, "standard": extended}})
    write_json(freeze.FREEZE_FILE, new.model_dump())
    write_json(freeze.CASE_DIGESTS_FILE, {"format": FORMAT, "cases": digests})


if __name__ == "__main__":
    main()
