"""Points by part, in a form that is small enough to store beside a built exercise or a report."""

from collections import defaultdict

from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.report import Report

NO_PART = ""  # stands for the cases that are in none, so that the subtotals add up to the score
NO_PART_TITLE = "Other cases"

PartPoints = list[tuple[str, str, float]]  # name, title and points
Subtotals = list[tuple[str, float, float]]  # name, earned and points


def part_points(exercise: BuiltExercise) -> PartPoints | None:
    """Those of its cases and of its rubric together."""
    if not exercise.parts:
        return None
    points: dict[str, float] = defaultdict(float)
    for case in exercise.cases:
        points[case.part or NO_PART] += case.points
    for item in exercise.rubric:
        points[item.part or NO_PART] += max(0, item.points)
    rest = [(NO_PART, NO_PART_TITLE, points[NO_PART])] if points[NO_PART] else []
    if any(not item.part for item in exercise.rubric):
        rest = [(NO_PART, "Outside the parts", points[NO_PART])]
    return [(part.name, part.title, points[part.name]) for part in exercise.parts] + rest


def subtotals(report: Report) -> Subtotals | None:
    if not report.parts or report.score is None:
        return None
    found = [(part.name, part.earned, part.points) for part in report.parts]
    if rest := [case for case in report.cases if not case.part and case.points]:
        found.append((NO_PART, sum(case.earned for case in rest), sum(case.points for case in rest)))
    return found
