"""An exercise's teaching material, as built. Prose is Markdown."""

from pydantic import Field

from grader.engine.model.formula import Formula
from grader.engine.model.frozen import Frozen


class Question(Frozen):
    question: str
    choices: tuple[str, ...]
    answer: int  # an index into choices
    explanation: str


class Plot(Frozen):
    """A call over a public grid, whose result is drawn and never scored."""

    call: str
    xs: tuple[float, ...]
    labels: tuple[str, ...]
    expected: tuple[tuple[float | None, ...], ...]  # a series for each label; None where it is not finite


class Curve(Frozen):
    name: str | None  # by which later curves' formulas may use it
    label: str
    formula: Formula
    style: str  # "line", "thin" or "dashed"


class Figure(Frozen):
    """Curves of x, given by formulas."""

    title: str
    x: tuple[float, float]
    y: tuple[float, float] | None
    curves: tuple[Curve, ...]


class Slider(Frozen):
    name: str
    label: str
    min: float
    max: float
    step: float
    start: float


class Lab(Frozen):
    """Sliders that a figure's formulas use, and whose values are submitted as code."""

    figure: Figure
    sliders: tuple[Slider, ...]
    returns: str  # an expression in the sliders' names

    def source(self, values: dict[str, float]) -> str:
        settings = "".join(f"    {slider.name} = {values[slider.name]!r}\n" for slider in self.sliders)
        return f"def solve():\n{settings}    return {self.returns}\n"


class WorkedSolution(Frozen):
    code: str  # for reading
    files: dict[str, bytes] = Field(default_factory=dict)  # where it is not one solution.py
    steps: tuple[str, ...]
    pitfalls: tuple[str, ...]


class Lesson(Frozen):
    glossary: dict[str, str] = Field(default_factory=dict)
    hints: tuple[str, ...] = ()
    solution: WorkedSolution | None = None
    quiz: tuple[Question, ...] = ()
    plot: Plot | None = None
    lab: Lab | None = None
