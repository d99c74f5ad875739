"""What is wrong with an exercise, by file and case."""

from dataclasses import dataclass

from grader.engine.model.rendering import printable


@dataclass(frozen=True)
class Problem:
    file: str
    message: str
    case: str | None = None

    def __str__(self) -> str:
        case = f', case "{self.case}"' if self.case else ""
        return printable(f"{self.file}{case}: {self.message}")


class BrokenExercise(Exception):
    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


class LacksPackages(BrokenExercise):
    """It names packages that are not installed or not allowed here, and may be sound elsewhere."""


def refuse_if_any(problems: list[Problem]) -> None:
    if problems:
        raise BrokenExercise(*problems)
