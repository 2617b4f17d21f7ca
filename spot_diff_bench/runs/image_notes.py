"""What is said of a user's images before the first call: which are left out, and where the rest go."""

from collections.abc import Iterable, Iterator

from spot_diff_bench.core.messages import counted, listing, visible
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.stored.records import Limit
from spot_diff_bench.tracks.probes.series import is_private
from spot_diff_bench.tracks.probes.survey import Survey


def image_notes(plan: Plan) -> Iterator[str]:
    chart, model = plan.settings.eyechart, plan.model
    begun = [limit for limit in chart.limits if not limit.unable] if chart else []
    where = "stay on this machine" if model.free else f"go to {model.origin or f'your function {model.name}'}"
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
