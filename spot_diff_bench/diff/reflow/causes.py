"""What each step proves: a row came or went, space grew, a box was stretched, or a block only moved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from spot_diff_bench.diff.explaining.proof import CONTENT_CHANGED, proven
from spot_diff_bench.diff.explaining.shapes import PlainBox, redrawn, stretched
from spot_diff_bench.diff.geometry import (
    contains,
    frame_of,
    gaps,
    intersection,
    padded,
    shifted,
    size_of,
    union,
    window,
)
from spot_diff_bench.diff.reflow.marks import MARKS_OF_A_PAGE, SHADOW, Mark
from spot_diff_bench.diff.reflow.matching import STILL, Alignment, Match, moved
from spot_diff_bench.diff.reflow.steps import ACROSS, DOWN, Step, find_steps
from spot_diff_bench.diff.result import PixelBox, Property, Region

_PUSHED = "pushed_sideways", "pushed"
_BAND = "column", "row"
_MANY_MARKS = 3
_TALLEST_WORD = 48
_ROUNDING = 2
_LEAST_ROW = 64
_BUTTON_REACH = 800, 160
_MOST_BUTTONS = 4


@dataclass
class Causes:
    regions: list[Region] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    """Those that the regions account for."""
    explained: set[Mark] = field(default_factory=set)
    by_themselves: set[Match] = field(default_factory=set)
    """The marks that moved, and that nothing pushed."""

    def add(self, region: Region, *steps: Step) -> None:
        if steps and steps[0].axis == DOWN and region.is_a_step and not region.pushes:
            # It was pushed itself. What it gave up has a box in the image before, which goes along.
            above = round(steps[0].shift - steps[0].push)
            taken_out = steps[0].push < 0 and region.kind != "content_changed"
            box = shifted(region.box, 0, above * taken_out)
            region = replace(region, box=box, details={**region.details, "shifted": above})
        self.regions.append(region)
        self.steps += steps


def find_causes(found: Alignment) -> Causes:
    causes, empty = Causes(), []
    steps = [step for axis in (DOWN, ACROSS) for step in find_steps(found, axis)]
    crossing = {match for step in steps if step.crosses and step.shift for match in step.block}
    for step in steps:
        if step.crosses or step.upper in crossing or not step.push:
            continue
        held = [[mark for mark in marks if mark not in causes.explained] for marks in step.leftovers]
        if region := _what_pushed(found, step, *held):
            causes.add(region, step)
            causes.explained.update(*held)
        elif not step.block[0].is_the_end:
            empty.append(step)
    _add_stretched_boxes(found, empty, causes)
    _add_line_heights([step for step in empty if step.axis == DOWN and step not in causes.steps], causes)
    # A block that moved and one that stayed each make a step, and the one that moved is the cause.
    for step in sorted(empty, key=lambda step: (not step.shift, -step.axis, -abs(step.push))):
        if step not in causes.steps and not _follows(step, causes):
            if _is_space(found, step, steps):
                causes.add(_space(_empty_gaps(found, step), step, step.push, "spacing"), step)
            else:
                causes.by_themselves.update(step.block)
                causes.steps.append(step)
    for step in sorted((step for step in steps if step.crosses and step.shift), key=lambda s: len(s.block)):
        if not any(max(gaps(_reach(step), _reach(other))) <= 0 for other in causes.steps):
            causes.by_themselves.update(step.block)
            causes.steps.append(step)
    # A shift of less than a pixel makes no step.
    if not causes.steps:
        causes.by_themselves.update(found.matches)
    return causes


def _reach(step: Step) -> PixelBox:
    return union((step.box(0), step.box(1)))


def _what_pushed(found: Alignment, step: Step, gone: list[Mark], come: list[Mark]) -> Region | None:
    """None if the gap is empty, or if what changed in it may have nothing to do with the block."""
    axis, grew = step.axis, step.push > 0
    if step.takes_back:
        return None
    band, other = (come, gone) if grew else (gone, come)
    boxes = [padded(union(mark.box for mark in marks), -1) if marks else None for marks in (gone, come)]
    details, box = _pushed(step, step.push), boxes[grew]
    pushes_much = len(step.block) >= _MANY_MARKS or step.block[-1].is_the_end
    whole = [mark for mark in band if mark.is_whole]
    # Corners alone may belong to a box that was stretched, unless they are new at both ends of a row.
    is_a_thing = box and (whole or (axis == DOWN and not other and size_of(box)[0] >= _LEAST_ROW))
    if box and is_a_thing and not any(mark.is_content for mark in other):
        thickness = size_of(union(mark.box for mark in whole or band))[axis]
        takes_its_place = max(gaps(box, step.box(1 - grew))) < 0
        fits = thickness <= abs(step.push) + 3 and (pushes_much or takes_its_place)
        if fits and not found.is_elsewhere(whole or band, int(grew)):
            if axis == DOWN or size_of(box)[1] > _TALLEST_WORD:
                details[_BAND[axis]] = abs(step.push)
            return Region(box, "appeared" if grew else "disappeared", 0, details)
    if not pushes_much or not (is_a_thing or any(mark.is_content for mark in (*gone, *come))):
        return None
    above = step.upper.shift if step.upper else STILL
    box = union((*(moved(mark.box, above) for mark in gone), *(mark.box for mark in come)))
    claim = CONTENT_CHANGED
    if boxes[0] and boxes[1]:
        old, new = (
            i[window(intersection(padded(b, 3), frame_of(i)))]
            for b, i in zip(boxes, found.images, strict=True)
            if b
        )
        claim = proven(claim for claim in redrawn(old, new, found.noise) if claim.kind == "resized")
    box = intersection(box, frame_of(found.images[1]))
    return replace(claim.about(box), details={**claim.details, **details})


def _add_stretched_boxes(found: Alignment, steps: Sequence[Step], causes: Causes) -> None:
    """Space that grew on both sides of a label, inside its button."""
    labels = dict.fromkeys(m for step in steps[:_MOST_BUTTONS] for m in (step.block[0], step.upper) if m)
    for label in (label for label in labels if not label.is_the_end):
        if any(contains(region.box, label.boxes[1]) for region in causes.regions):
            continue
        old = PlainBox.at(found.images[0], label.boxes[0][:2], _BUTTON_REACH, found.noise)
        new = old and PlainBox.at(found.images[1], label.boxes[1][:2], _BUTTON_REACH, found.noise)
        if not old or not new:
            continue
        growth = [now - was for was, now in zip(moved(old.box, label.shift), new.box, strict=True)]
        on_both_sides = any(abs(growth[k]) > 1 and growth[k] * growth[k + 2] < 0 for k in (ACROSS, DOWN))
        if on_both_sides and (claim := proven(stretched(old, new, found.noise))).kind == "resized":
            inside = [step for step in steps if max(gaps(step.gaps[1], new.box)) <= 0]
            causes.add(claim.about(new.box), *inside)
            for side, plain in enumerate((old, new)):
                around = padded(plain.box, SHADOW)
                causes.explained.update(mark for mark in found.leftovers[side] if contains(around, mark.box))


def _add_line_heights(steps: Sequence[Step], causes: Causes) -> None:
    """Steps of one way, from each line to the next."""
    runs: list[list[Step]] = []
    for step in steps:
        last = runs[-1][-1] if runs else None
        one_line = last and size_of(last.box(1))[1] <= 2 * max(size_of(m.boxes[1])[1] for m in last.block)
        if last and one_line and step.upper in last.block and last.push * step.push > 0:
            runs[-1].append(step)
        else:
            runs.append([step])
    for run in (run for run in runs if len(run) >= _MANY_MARKS):
        pushes = [step.push for step in run[1:-1]]
        if max(pushes) - min(pushes) > 2:
            continue
        old, new = (union(step.box(side) for step in run[:-1]) for side in (0, 1))
        spaces = (
            min(size_of(gap)[1] for gap in b.gaps) / size_of(a.box(1))[1] for a, b in pairwise(run[:-1])
        )
        name: Property = "line_height" if max(spaces) < 1 else "spacing"
        causes.add(_space((old, new), run[0], sum(step.push for step in run), name), *run)


def _follows(step: Step, causes: Causes) -> bool:
    """Whether a step with nothing in it only passes on, or takes up, another step's push."""
    if not step.shift or step.takes_back:
        return True
    if step.axis == ACROSS:
        boxes: Iterable[PixelBox] = (*map(_reach, causes.steps), *(region.box for region in causes.regions))
        return any(gaps(box, _reach(step))[1] < 0 for box in boxes)
    pushes = [other.push for other in causes.steps if other.axis == DOWN]
    if not pushes:
        return any(max(gaps(_reach(other), _reach(step))) < 0 for other in causes.steps)
    # What is centred moves by less, or the other way.
    furthest = max(abs(sum(pushes)), *map(abs, pushes))
    return abs(step.push) <= _ROUNDING or abs(step.shift) <= furthest + _ROUNDING


def _is_space(found: Alignment, step: Step, steps: Sequence[Step]) -> bool:
    """Rather than a move of the block: the two give the same pixels unless the push goes on."""
    if step.axis == DOWN and len(found.images[0]) != len(found.images[1]):
        return abs(step.shift) > 1 or len(step.block) >= MARKS_OF_A_PAGE
    later = [
        other
        for other in steps
        if other.axis == step.axis and other.upper in step.block
        if gaps(other.block[0].boxes[1], step.box(1))[1 - step.axis] < 0
    ]
    goes_on = any(other.shift * step.shift > 0 for other in later) or not later
    many = len(step.block) >= (MARKS_OF_A_PAGE if step.axis == DOWN else _MANY_MARKS + 1)
    return bool(step.upper) and abs(step.push) > 1 and goes_on and (many or bool(later))


def _empty_gaps(found: Alignment, step: Step) -> tuple[PixelBox, PixelBox]:
    """With no mark above, the space lies above the highest corner that moved along."""
    if step.upper or step.axis == ACROSS:
        return step.gaps
    top = min(
        match.boxes[0][1] for match in (*found.matches, *step.block) if abs(match.shift[1] - step.shift) <= 1
    )
    old, new = (shifted(gap, 0, max(top - step.gaps[0][3], -gap[1])) for gap in step.gaps)
    return old, new


def _pushed(step: Step, push: int) -> dict[str, Any]:
    """Only if what is above stayed. Otherwise what is below moved by the sum of several pushes."""
    return {_PUSHED[step.axis]: push} if abs(step.shift - step.push) < 1 else {}


def _space(boxes: tuple[PixelBox, PixelBox], step: Step, push: int, name: Property) -> Region:
    """Its box is in the image where it is larger."""
    box = boxes[push > 0]
    sizes = [list(size_of(box)), list(size_of(box))]
    sizes[push < 0][step.axis] = max(0, sizes[0][step.axis] - abs(push))
    sizes[push > 0][step.axis] = sizes[push < 0][step.axis] + abs(push)
    return Region(box, "resized", 0, {"from": sizes[0], "to": sizes[1], **_pushed(step, push)}, name)
