"""Find the least that can be sent to a model, for a given loss of answers."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from os import PathLike
from pathlib import Path
from typing import Any

from spot_diff_bench.api.running import chosen_cases, estimate_in_folder, folder_of
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.config import RunConfig, read_config
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import Picture
from spot_diff_bench.core.messages import counted, listing, visible
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.interop.sheets.photos import Photo, PhotoFolder, store_photo
from spot_diff_bench.models.base import Answerer
from spot_diff_bench.models.registry import ModelSpec, choose_model
from spot_diff_bench.reports.shrink.result import Shrunk, summarise
from spot_diff_bench.runs.estimate import Estimate
from spot_diff_bench.runs.plan import Plan, in_folder, plan_run
from spot_diff_bench.runs.session import ask
from spot_diff_bench.runs.shrinking import Shrinking
from spot_diff_bench.scoring.loss import least_images, least_loss
from spot_diff_bench.stored.folder import open_folder
from spot_diff_bench.stored.records import ShrinkRecord, text_sha256
from spot_diff_bench.stored.run import read_run
from spot_diff_bench.tracks.own import ONE_LEVEL, OWN_TEXT
from spot_diff_bench.tracks.probes.survey import sample_files

USUAL_IMAGES = 200
_log = logging.getLogger(__name__)


def shrink(
    adapter: str | Answerer | None = None,
    dataset: str | Path | Iterable[Case] | None = None,
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    **options: Any,
) -> Shrunk:
    """Find the smallest size, and then the lowest JPEG quality, that lose at most `max_loss` (0.05).

    Give a `dataset`, or a folder of `images` with a `question`: the model's own answers on the originals are
    then the reference. The adapter and the other options are as in `run`, and the same call resumes.

    The result's `max_side` and `jpeg_quality` are None where the originals should be kept. They are also None
    while `complete` is false, as after a failed call or at `max_cost`.
    """
    from spot_diff_bench.reports.shrink.page import write_files

    model = _model(adapter, dataset, out, config, options)
    path, plan = folder_of(model.config), _plan(model, dataset)
    with open_folder(path) as folder:
        if model.config.images:
            plan = _checked(plan, _with_pixels(plan.chosen, path))
        ask(plan, folder)
        stored = read_run(path)
        asked = in_folder(plan, stored)
        source = Shrinking(asked, stored.responses)
        result = summarise(source, stored)
        write_files(path, result, source)
    return result


def estimate_shrink(*, config: str | Path | None = None, **options: Any) -> Estimate:
    """The most that `shrink` would ask."""
    model = _model(options.pop("adapter", None), options.pop("dataset", None), None, config, options)
    plan = _plan(model, None)
    if model.config.images:
        plan = _checked(plan, _with_pixels(plan.chosen, None))
    return estimate_in_folder(plan)


def _model(
    adapter: Any, dataset: Any, out: Any, file: str | Path | None, options: dict[str, Any]
) -> ModelSpec:
    path = dataset if isinstance(dataset, str | PathLike) else None
    config = read_config("shrink", {"adapter": adapter, "dataset": path, "out": out, **options}, file)
    has_cases = dataset is not None or config.dataset is not None
    if has_cases == bool(config.images) or bool(config.images) != bool(config.question):
        raise InputError("Give `shrink` either --dataset, or --images with a --question to ask of each.")
    if config.images and config.tracks:
        raise InputError("--track chooses among the cases of a --dataset. Leave it out.")
    return choose_model(config)


def _plan(model: ModelSpec, dataset: str | Path | Iterable[Case] | None) -> Plan:
    config = model.config
    plan = plan_run(model, _unlabelled(config) if config.images else chosen_cases(config, dataset))
    plan.settings.shrink = ShrinkRecord(labelled=not config.images)
    return _checked(plan, plan.chosen)


def _checked(plan: Plan, cases: Sequence[Case]) -> Plan:
    """The plan for these cases, unless they are too few to show what is asked."""
    max_loss, images = plan.config.max_loss, len({case.images[0].digest for case in cases})
    if not images:
        raise InputError("None of these images can be read.")
    if images < (needed := least_images(max_loss)):
        shown = ceil(least_loss(images) * 1000) / 1000
        raise InputError(
            f"Showing a loss of at most {max_loss:g} takes {needed:,} different images, even if no answer is "
            f"lost, and there {'is 1' if images == 1 else f'are {images:,}'}. Add more, or give "
            f"--max-loss {shown:g}, which is the least that these can show. Nothing was asked."
        )
    return replace(plan, chosen=cases)


def _unlabelled(config: RunConfig) -> list[Case]:
    """A case for each of a sample of the images. Until `_with_pixels`, its picture only names the file."""
    assert config.question is not None
    wanted = config.limit or max(USUAL_IMAGES, 3 * least_images(config.max_loss))
    cases, skipped = [], []
    for given in config.images:
        label, _, paths = sample_files(given, ceil(wanted / len(config.images)))
        for path, name in paths.items():
            try:
                size = _photo(path).size
            except InputError as error:
                skipped.append(visible(str(error)))
                continue
            prompt, key = OWN_TEXT.prompt(config.question, size), text_sha256(f"{label}/{name}")[:12]
            picture = Picture(key, path)
            cases.append(
                Case(f"image-{key}", OWN_TEXT.name, prompt, (picture,), size, "", ONE_LEVEL, {"file": name})
            )
    _note_skipped(skipped)
    return list({case.id: case for case in cases}.values())


def _photo(path: Path) -> Photo:
    return PhotoFolder(path.parent, None).find(path.name)


def _with_pixels(cases: Sequence[Case], folder: Path | None) -> list[Case]:
    photos = [_photo(Path(str(case.images[0].source))) for case in cases]
    with Pool() as pool:
        stored = pool.map(partial(store_photo, folder, None), photos)
        pictures = list(with_progress(stored, "Reading images", len(photos)))
    _note_skipped([visible(picture) for picture in pictures if isinstance(picture, str)])
    found = zip(cases, pictures, strict=True)
    return [replace(case, images=(picture,)) for case, picture in found if isinstance(picture, Picture)]


def _note_skipped(reasons: Sequence[str]) -> None:
    if reasons:
        _log.warning(f"Note: {counted(len(reasons), 'file is', 'files are')} left out:\n{listing(reasons)}")
