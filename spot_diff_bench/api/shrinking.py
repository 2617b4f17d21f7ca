"""Find the least that can be sent to a model, for a given loss of answers."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from spot_diff_bench.api.running import chosen_cases, config_of, estimate_in_folder, folder_of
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
_NONE_READABLE = "None of these images can be read."
_log = logging.getLogger(__name__)


class _SampledImage(NamedTuple):
    name: str
    """Its path in the user's folder."""
    photo: Photo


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

    model = _model(config_of("shrink", adapter, dataset, out, config, options), dataset)
    path = folder_of(model.config)
    # Too few cases are refused before the folder is made, and images are stored only once it is locked.
    sample = _sample(model.config) if model.config.images else {}
    labelled = None if sample else _plan(model, chosen_cases(model.config, dataset))
    with open_folder(path) as folder:
        plan = labelled or _plan(model, _unlabelled_cases(sample, model.config, path))
        ask(plan, folder)
        stored = read_run(path)
        source = Shrinking(in_folder(plan, stored), stored.responses)
        result = summarise(source, stored)
        write_files(path, result, source)
    return result


def estimate_shrink(*, config: str | Path | None = None, **options: Any) -> Estimate:
    """The most that `shrink` would ask."""
    model = _model(read_config("shrink", options, config), None)
    settings = model.config
    cases = (
        _unlabelled_cases(_sample(settings), settings, None)
        if settings.images
        else chosen_cases(settings, None)
    )
    return estimate_in_folder(_plan(model, cases))


def _model(config: RunConfig, dataset: object) -> ModelSpec:
    has_cases = dataset is not None or config.dataset is not None
    if has_cases == bool(config.images) or bool(config.images) != bool(config.question):
        raise InputError("Give `shrink` either --dataset, or --images with a --question to ask of each.")
    if config.images and config.tracks:
        raise InputError("--track chooses among the cases of a --dataset. Leave it out.")
    return choose_model(config)


def _plan(model: ModelSpec, cases: Sequence[Case]) -> Plan:
    plan = plan_run(model, cases)
    _refuse_too_few(len({case.images[0].digest for case in plan.chosen}), model.config.max_loss)
    plan.settings.shrink = ShrinkRecord(labelled=not model.config.images)
    return plan


def _refuse_too_few(images: int, max_loss: float) -> None:
    if not images:
        raise InputError(_NONE_READABLE)
    if images < (needed := least_images(max_loss)):
        shown = ceil(least_loss(images) * 1000) / 1000
        raise InputError(
            f"Showing a loss of at most {max_loss:g} takes {needed:,} different images, even if no answer is "
            f"lost, and there {'is 1' if images == 1 else f'are {images:,}'}. Add more, or give "
            f"--max-loss {shown:g}, which is the least that these can show. Nothing was asked."
        )


def _sample(config: RunConfig) -> dict[str, _SampledImage]:
    """By the ids of their cases."""
    wanted = config.limit or max(USUAL_IMAGES, 3 * least_images(config.max_loss))
    sample, skipped = {}, []
    for given in config.images:
        label, _, paths = sample_files(given, ceil(wanted / len(config.images)))
        for path, name in paths.items():
            try:
                photo = PhotoFolder(path.parent, None).find(path.name)
            except InputError as error:
                skipped.append(visible(str(error)))
                continue
            sample[f"image-{text_sha256(f'{label}/{name}')[:12]}"] = _SampledImage(name, photo)
    _note_skipped(skipped)
    _refuse_too_few(len(sample), config.max_loss)
    return sample


def _unlabelled_cases(
    sample: Mapping[str, _SampledImage], config: RunConfig, folder: Path | None
) -> list[Case]:
    assert config.question is not None
    with Pool() as pool:
        stored = pool.map(partial(store_photo, folder, None), [image.photo for image in sample.values()])
        pictures = list(with_progress(stored, "Reading images", len(sample)))
    _note_skipped([visible(picture) for picture in pictures if isinstance(picture, str)])
    cases = []
    for (key, (name, photo)), picture in zip(sample.items(), pictures, strict=True):
        if isinstance(picture, Picture):
            prompt = OWN_TEXT.prompt(config.question, photo.size)
            cases.append(
                Case(key, OWN_TEXT.name, prompt, (picture,), photo.size, "", ONE_LEVEL, {"file": name})
            )
    if not cases:
        raise InputError(_NONE_READABLE)
    return cases


def _note_skipped(reasons: Sequence[str]) -> None:
    if reasons:
        _log.warning(f"Note: {counted(len(reasons), 'file is', 'files are')} left out:\n{listing(reasons)}")
