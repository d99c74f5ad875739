"""Figures in a report: numbers that we draw ourselves, so that no picture of a student's is ever shown."""

from pydantic import BaseModel, Field


class SketchAxis(BaseModel):
    label: str
    scale: str
    categories: list[tuple[float, str]]


class SketchLayer(BaseModel):
    kind: str
    label: str
    rows: list[list[float | None]] = Field(
        description="One for each point or bar, or an image's from the top. Null is not finite."
    )


class Sketch(BaseModel):
    """One plot of a figure, thinned out to what a small picture can show."""

    number: int
    title: str
    x: SketchAxis
    y: SketchAxis
    layers: list[SketchLayer]


class Figures(BaseModel):
    """Up to four plots of the returned figure and, unless the case passed, of the expected one."""

    returned: list[Sketch]
    expected: list[Sketch]
