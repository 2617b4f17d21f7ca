"""What is said of the images before the first call: which are left out or too large, and where they go."""

from collections.abc import Iterable, Iterator

from spot_diff_bench.core.messages import counted, listing, visible
from spot_diff_bench.core.sending import sent_bytes
from spot_diff_bench.models.hosted.size_limits import passed_limit
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.stored.records import Limit
from spot_diff_bench.tracks.probes.series import is_private
from spot_diff_bench.tracks.probes.survey import Survey


def image_notes(plan: Plan) -> Iterator[str]:
    yield from _where_they_go(plan)
    if too_large := list(dict.fromkeys(_too_large(plan))):
        yield (
            f"the provider may refuse {counted(len(too_large), 'image')}. --max-side and --jpeg-quality "
            f"make them smaller.\n{listing(too_large)}"
        )


def _too_large(plan: Plan) -> Iterator[str]:
    model, sending = plan.model, plan.settings.sending
    # A gateway passes Claude's images on to Anthropic.
    api = "anthropic" if model.api and "claude" in model.model.lower() else model.api
    if api is None:
        return
    images = [(str(each.path), each.size, 0) for found in plan.image_sets.values() for each in found.images]
    for case in {job.case.id: job.case for job in plan.to_ask()}.values():
        unchanged = not sending.jpeg_quality and sending.size_of(case.size) == case.size
        file_bytes = max(map(sent_bytes, case.images)) if unchanged else 0
        images.append((str(case.attributes.get("file", case.id)), case.size, file_bytes))
    for name, size, file_bytes in images:
        width, height = sending.size_of(size)
        if limit := passed_limit(api, (width, height), file_bytes):
            yield visible(f"{name} ({width}×{height}) is past {limit}.")


def _where_they_go(plan: Plan) -> Iterator[str]:
    chart, model = plan.settings.eyechart, plan.model
    begun = [limit for limit in chart.limits if not limit.unable] if chart else []
    where = "stay on this machine" if model.free else f"go to {model.origin or f'your function {model.name}'}"
    if plan.settings.shrink and plan.config.images:
        yield f"{counted(len(plan.chosen), 'image')} will {where}, without their metadata."
    for series, found in plan.image_sets.items():
        if not is_private(series):
            continue
        if left_out := list(_left_out(found, plan)):
            yield f"some images of {visible(found.label)} are left out:\n{listing(left_out)}"
        usual = _used(plan, series, [*begun, *(forms[0] for forms in plan.new_limits)])
        most = _used(plan, series, [*begun, *(form for forms in plan.new_limits for form in forms)])
        more = (
            f" If the model needs one probe at a time, {most} will."
            if most > usual and plan.config.probe
            else ""
        )
        yield (
            f"{usual} of the {counted(found.found, 'image')} in {visible(found.label)} will {where}, with "
            f"probes on them and without their metadata.{more} Their limits have the series {series}."
        )


def _used(plan: Plan, series: str, limits: Iterable[Limit]) -> int:
    own = (limit for limit in limits if limit.series == series)
    return len({path for limit in own for path in plan.files_for(limit)[: limit.calls]})


def _left_out(found: Survey, plan: Plan) -> Iterator[str]:
    yield from found.skipped
    chosen = {name.strip().lower() for name in plan.config.tracks}
    for image in found.images:
        unfit = {name: why for name, why in image.unfit.items() if name in chosen or not chosen}
        if unfit:
            reasons = " and ".join(dict.fromkeys(unfit.values()))
            yield visible(f"{image.path}, for {', '.join(unfit)}: {reasons}.")
