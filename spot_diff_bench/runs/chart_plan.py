"""Which limits an eye chart is to measure, and the forms that may measure each."""

from collections.abc import Iterator, Sequence

from spot_diff_bench.core.config import RunConfig
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.registry import HUMAN, ModelSpec
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS
from spot_diff_bench.stored.records import Limit
from spot_diff_bench.tracks import Track, canonical_name, get_track, track_names
from spot_diff_bench.tracks.making import check_series, series_names
from spot_diff_bench.tracks.probes.series import PROBES, is_image_set
from spot_diff_bench.tracks.probes.survey import Survey, probe_forms

CALLS, CALLS_OF_SEVERAL_PROBES, MOST_CALLS = 40, 12, 2000


def wanted_limits(model: ModelSpec, image_sets: Sequence[Survey]) -> list[tuple[Limit, ...]]:
    """Each is a limit's forms, in the order to try them."""
    config = model.config
    if config.calls is not None and not LEAST_CLUSTERS <= config.calls <= MOST_CALLS:
        raise InputError(f"A limit takes {LEAST_CLUSTERS} to {MOST_CALLS:,} calls, not {config.calls}.")
    wanted = _on_images(model, image_sets) if image_sets else _on_drawings(config)
    return list({tuple((form.track, form.series) for form in forms): forms for forms in wanted}.values())


def form_of(limit: Limit) -> Track:
    return get_track(limit.track).for_series(limit.series)


def _on_drawings(config: RunConfig) -> Iterator[tuple[Limit, ...]]:
    measurable = [name for name in track_names() if get_track(name).axis]
    for text in config.tracks or measurable:
        name, _, series = text.partition(":")
        track = get_track(canonical_name(name))
        if track.axis is None:
            raise InputError(
                f"{track.name} has no physical axis. An eye chart takes: {', '.join(measurable)}."
            )
        if forms := _series_of(track, series.strip(), config):
            yield tuple(Limit(track=track.name, series=each, calls=config.calls or CALLS) for each in forms)
        elif config.tracks:
            raise InputError(f"{track.name} has no simple form. Leave out that track, or --form simple.")


def _series_of(track: Track, named: str, config: RunConfig) -> list[str]:
    """Those that may measure this track. One that the user names is the only one."""
    standard, simple = list(track.series[:1] or [""]), [track.simple_series] if track.simple_series else []
    if named:
        series = next((known for known in series_names(track) if known.lower() == named.lower()), named)
        check_series(track, series)
        if is_image_set(series):
            raise InputError(f"{series} is a set of images. Give --track {track.name}, and it as --images.")
        return [series]
    if config.is_auto("form"):
        return standard + simple
    return simple if config.form == "simple" else standard


def _on_images(model: ModelSpec, image_sets: Sequence[Survey]) -> Iterator[tuple[Limit, ...]]:
    config, measurable = model.config, list(probe_forms())
    names = [canonical_name(name) for name in config.tracks] or measurable
    if others := [name for name in names if name not in measurable]:
        raise InputError(f"--images measures {', '.join(measurable)}, and not {others[0]}.")
    # A person's page takes one click.
    one_at_a_time = config.form == "simple" or model.name == HUMAN
    counts = [1] if one_at_a_time else [PROBES, 1] if config.is_auto("form") else [PROBES]
    calls = {PROBES: config.calls or CALLS_OF_SEVERAL_PROBES, 1: config.calls or CALLS}
    for images in image_sets:
        for name in names:
            if images.fit_for(name):
                yield tuple(Limit(track=name, series=images.series, calls=calls[n], probes=n) for n in counts)
            elif config.tracks:
                first = images.images[0]
                raise InputError(
                    f"No image of {images.label} has a fair place for {name}. "
                    f"One is {first.path}, and {first.unfit[name]}."
                )
