"""Figures: curves given by formulas, in a lab or in a ```plot block of any Markdown page."""

import keyword
from collections.abc import Iterable
from typing import Annotated, Literal

from markdown_it import MarkdownIt
from pydantic import AfterValidator, Field

from grader.engine.building.problems import BrokenExercise, Problem
from grader.engine.building.schema import MAX_PROBLEMS_TOLD, Name, read_toml
from grader.engine.model import formula
from grader.engine.model.frozen import Frozen
from grader.engine.model.lesson import Curve, Figure

MAX_MARKDOWN_LENGTH = 200_000  # A longer text is shown as it was written, without figures.


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not -1e100 < ends[0] < ends[1] < 1e100:
        raise ValueError("give the lower end and then the higher one")
    return ends


def _usable_name(name: str) -> str:
    if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name) or name == "x":
        raise ValueError("must be a Python name other than x")
    return name


Span = Annotated[tuple[float, float], AfterValidator(_rising)]
Identifier = Annotated[str, Field(max_length=40), AfterValidator(_usable_name)]


class CurveEntry(Frozen):
    label: Name
    y: str
    name: Identifier | None = None
    style: Literal["line", "thin", "dashed"] = "line"


class FigureEntry(Frozen):
    title: Name
    x: Span
    y: Span | None = None
    curves: list[CurveEntry] = Field(min_length=1, max_length=8)


def build_figure(entry: FigureEntry, file: str, sliders: Iterable[str] = ()) -> Figure:
    names, curves = ["x", *sliders], []
    for curve in entry.curves:
        try:
            tree = formula.parse(curve.y, names)
        except formula.BadFormula as bad:
            raise BrokenExercise(Problem(file, f'The formula of "{curve.label}" {bad}')) from None
        curves.append(Curve(name=curve.name, label=curve.label, formula=tree, style=curve.style))
        names += [curve.name] if curve.name else []
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise BrokenExercise(Problem(file, f"Two sliders or curves are named {twice}."))
    return Figure(title=entry.title, x=entry.x, y=entry.y, curves=tuple(curves))


def read_figure(block: str, file: str) -> Figure:
    """The contents of a ```plot block."""
    return build_figure(read_toml(block, FigureEntry, file), file)


def figure_problems(markdown: str, file: str) -> list[Problem]:
    problems: list[Problem] = []
    has_figures = "plot" in markdown and len(markdown) <= MAX_MARKDOWN_LENGTH
    for token in MarkdownIt().disable("inline").parse(markdown) if has_figures else []:
        if token.type == "fence" and token.info.strip() == "plot" and token.map:
            try:
                read_figure(token.content, f"{file}, the plot on line {token.map[0] + 1}")
            except BrokenExercise as broken:
                problems += broken.problems
        if len(problems) >= MAX_PROBLEMS_TOLD:
            break
    return problems
