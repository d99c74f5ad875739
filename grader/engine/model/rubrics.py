"""A rubric by part, small enough to store beside an exercise. Its points are in the cases' unit."""

import math
from collections.abc import Iterable
from typing import Self

from grader.engine.model.exercise import BuiltExercise
from grader.engine.model.frozen import Frozen
from grader.engine.model.subtotals import NO_PART

WHOLE_TITLE = "The whole exercise"


class RubricPart(Frozen):
    """What is marked in one go: a part, or the exercise as a whole, whose name is `NO_PART`."""

    name: str
    title: str
    items: dict[str, float]  # points by name, in the author's order
    limit: float  # all that its cases and items are worth

    @property
    def points(self) -> float:
        """What its items add to the exercise's points."""
        return math.fsum(max(0, points) for points in self.items.values())

    def earned(self, ticked: Iterable[str], adjustment: float) -> float:
        """A marker can neither give nor take off more than the part is worth."""
        total = math.fsum([adjustment, *(self.items[name] for name in ticked)])
        return max(self.points - self.limit, min(self.limit, total))


class Rubric(Frozen):
    automatic: float  # the cases' points
    parts: tuple[RubricPart, ...]

    @classmethod
    def of(cls, exercise: BuiltExercise) -> Self | None:
        if not exercise.rubric:
            return None
        worths = [(case.part, case.points) for case in exercise.cases]
        worths += [(item.part, max(0, item.points)) for item in exercise.rubric]
        parts = [
            RubricPart(
                name=name,
                title=title,
                items=items,
                limit=math.fsum(points for part, points in worths if name in (part, NO_PART)),
            )
            for name, title in [*((part.name, part.title) for part in exercise.parts), (NO_PART, WHOLE_TITLE)]
            if (items := {i.name: i.points for i in exercise.rubric if (i.part or NO_PART) == name})
        ]
        return cls(automatic=math.fsum(case.points for case in exercise.cases), parts=tuple(parts))

    @property
    def by_hand(self) -> float:
        return math.fsum(part.points for part in self.parts)

    @property
    def total(self) -> float:
        return self.automatic + self.by_hand

    def part(self, name: str) -> RubricPart | None:
        return next((part for part in self.parts if part.name == name), None)

    def share(self, score: float, by_hand: float) -> float:
        """Of all the points, for this automatic score and these points from markers."""
        return max(0.0, min(1.0, (score * self.automatic + by_hand) / self.total))
