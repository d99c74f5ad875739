"""Reports in a terminal. Everything is a Text object, so that users' brackets are never markup."""

from collections import Counter
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

from grader.judging.rendering import printable
from grader.judging.report import CaseReport, Report, percent

_COLOURS = {"passed": "green", "skipped": "dim", "invalid": "yellow", "grader_error": "magenta"}


def show(files: tuple[str, ...], reports: Iterator[Report]) -> list[str]:
    """One file is shown case by case, and several a line each. Returns the verdicts."""
    console = Console(highlight=False)
    if len(files) == 1:
        done = list(reports)
        _show_cases(console, done[0])
    else:
        errors = Console(stderr=True)
        done = list(
            track(
                reports, "Grading", len(files), console=errors, transient=True, disable=not errors.is_terminal
            )
        )
        _show_files(console, files, done)
    return [report.verdict for report in done]


def _verdict(verdict: str) -> Text:
    return Text(verdict, style=f"bold {_COLOURS.get(verdict, 'red')}")


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(
            heading, overflow="fold", justify="right" if heading in ("Points", "Score") else "left"
        )
    return table


def _show_cases(console: Console, report: Report) -> None:
    if report.cases:
        table = _table("Case", "Verdict", "Points", "Details")
        for case in report.cases:
            points = f"{case.points if case.verdict == 'passed' else 0:g}/{case.points:g}"
            name = Text.assemble(case.name, ("" if case.visible else " (hidden)", "dim"))
            table.add_row(name, _verdict(case.verdict), points, _details(case))
        console.print(table, "")
    score = "" if report.score is None else f" {percent(report.score)}"
    console.print(Text.assemble(_verdict(report.verdict), score, ": ", report.message), soft_wrap=True)
    if report.staff_note:
        console.print(Text(report.staff_note), soft_wrap=True)


def _details(case: CaseReport) -> Text:
    if case.verdict == "passed":
        return Text()
    labelled = {
        **(case.inputs or {}),
        "expected": case.expected,
        "returned": case.returned,
        "printed": case.printed,
        "hint": case.hint,
        "for staff": case.staff_note,
    }
    lines = [Text.assemble((f"{label}: ", "dim"), _brief(text)) for label, text in labelled.items() if text]
    return Text("\n").join([Text(case.message), *lines] if case.message else lines)


def _brief(text: str) -> str:
    return text.rstrip() if len(text) <= 200 else f"{text[:200]} ..."


def _show_files(console: Console, files: tuple[str, ...], reports: list[Report]) -> None:
    names = [printable(file) for file in files]
    width = max(map(len, names))
    # Plain lines: laying out a rich table of thousands of rows takes longer than grading them.
    console.print(Text(f"{'File':<{width}}  {'Verdict':<12}  Score  Next step", "bold"), soft_wrap=True)
    for name, report in zip(names, reports, strict=True):
        score = "" if report.score is None else percent(report.score)
        verdict = _verdict(report.verdict)
        verdict.pad_right(12 - len(report.verdict))
        advice = "" if report.verdict == "passed" else "  " + " ".join(report.message.split())
        console.print(Text.assemble(f"{name:<{width}}  ", verdict, f"  {score:>5}", advice), soft_wrap=True)
    totals = Counter(report.verdict for report in reports)
    console.print("\n" + ", ".join(f"{number} {verdict}" for verdict, number in totals.most_common()))
