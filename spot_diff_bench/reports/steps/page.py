"""The plots as a page, with each step's figure."""

from pathlib import Path

from spot_diff_bench.reports.html.runs import public_score
from spot_diff_bench.reports.ranking.words import no_answer
from spot_diff_bench.reports.sheets import write_sheet
from spot_diff_bench.reports.steps.drawing import draw_course
from spot_diff_bench.reports.steps.series import Course, step_in_words


def write_course(path: Path, course: Course) -> None:
    write_sheet(
        path,
        "steps.html.jinja",
        course=course,
        picture=draw_course(course),
        scores=[public_score(run) for _, run in course.runs],
        step_in_words=step_in_words,
        no_answer=no_answer,
    )
