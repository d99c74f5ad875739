"""Adds to visible cases' reports what helps a student see why they went wrong."""

import ast
import contextlib
from collections.abc import Callable

import numpy as np

from grader.engine.comparing import diagnosis
from grader.engine.comparing.comparison import Difference
from grader.engine.comparing.error_causes import error_cause
from grader.engine.comparing.numeric import Array, Numeric, grid, real_block, spread
from grader.engine.grading.judging import CaseResult
from grader.engine.hand_in.listing import Listing
from grader.engine.model import codec
from grader.engine.model.rendering import shorten
from grader.engine.model.report import CaseReport
from grader.engine.model.tables import Table
from grader.engine.sandbox.replies import Warned

# More would repeat the same lesson, and delay the verdict.
MAX_DIAGNOSED = 5
_STATE_KEPT = (
    "This case passes when it runs alone, so something is kept from an earlier call. "
    "Look for a global variable, or a default argument such as [] that the code changes."
)

Visible = list[tuple[CaseResult, CaseReport]]


def note_overflows(visible: Visible, code: Listing) -> None:
    for result, report in visible:
        if result.verdict != "passed" or not result.outcome:
            continue
        if overflow := next((w for w in result.outcome.warnings if "overflow" in w.text), None):
            report.note = (
                f"The result is right, but a step on the way overflowed. {quote_warning(overflow, code)}"
            )


def diagnose(
    visible: Visible, guess: bool, passes_alone: Callable[[CaseResult], bool], code: Listing
) -> None:
    """`guess` is off where an author's mistake already names the cause."""
    failed = [(result, report) for result, report in visible if result.verdict in ("wrong", "error")]
    if not failed:
        return
    pairs = {result.case.name: pair for result, _ in visible if (pair := _numeric(result))}
    for result, report in failed[:MAX_DIAGNOSED]:
        pair = pairs.get(result.case.name)
        if pair and _is_positional(result):
            report.spread, report.grid = spread(pair), grid(pair)
        if (found := result.difference) and isinstance(found.got, Table):
            _diagnose_table(
                result, found, report, guess, [other for other, _ in visible if other is not result]
            )
        if guess and not report.cause:
            with np.errstate(all="ignore"):
                report.cause = _cause(
                    result, pair, [other for other in pairs.values() if other is not pair], code
                )
    result, report = failed[0]
    had_earlier_call = result is not visible[0][0] or result.draw > 0
    if guess and not report.cause and had_earlier_call and passes_alone(result):
        report.cause = _STATE_KEPT


def _diagnose_table(
    result: CaseResult, found: Difference, report: CaseReport, guess: bool, others: list[CaseResult]
) -> None:
    from grader.engine.comparing import table_feedback  # Few exercises need it, so no start waits for it.

    if found.kind == "type" and guess:
        report.cause = table_feedback.wrong_container(found.got, found.want, result.case.compare)
    if found.kind != "within":
        return
    pair = table_feedback.table_pair(found.got, found.want, result.case.compare)
    report.spread, report.grid = table_feedback.table_spread(pair), table_feedback.table_grid(pair)
    if guess:
        evidence = [
            table_feedback.table_pair(*tables, other.case.compare)
            for other in others
            if (tables := _tables(other))
        ]
        with np.errstate(all="ignore"):
            report.cause = table_feedback.table_cause(pair, evidence)


def _tables(result: CaseResult) -> tuple[Table, Table] | None:
    match _values(result):
        case Table() as got, Table() as want if got.is_series == want.is_series:
            return got, want
    return None


def _is_positional(result: CaseResult) -> bool:
    """Under a checker or in any order, an element need not match the one in its place."""
    return result.difference is not None and result.case.compare.order == "exact"


def _values(result: CaseResult) -> tuple[object, object] | None:
    expected = result.case.draws[result.draw].expected
    if (
        not (result.outcome and result.outcome.value and expected)
        or result.case.is_program
        or result.case.is_open
    ):
        return None
    return codec.decode(result.outcome.value), codec.decode(expected)


def _numeric(result: CaseResult) -> Numeric | None:
    values = _values(result)
    is_bounded = result.case.draws[result.draw].is_bounded
    return Numeric.of(*values, result.case.compare) if values and not is_bounded else None


def _cause(result: CaseResult, pair: Numeric | None, others: list[Numeric], code: Listing) -> str | None:
    if not result.outcome:
        return None
    if error := result.outcome.error:
        # A case that expects an exception is about which one, and not about why this one came.
        if not error.line or result.case.raises:
            return None
        return error_cause(error.classes[0], error.text, code.place(error.line).where)
    if pair is None:
        if not (values := _values(result)):
            return None
        if result.case.draws[result.draw].is_bounded and values[0] is not None:
            return None
        return diagnosis.printed_not_returned(*values, result.outcome.printed) or diagnosis.unfinished(
            *values
        )
    if not _is_positional(result):
        return None
    warnings = result.outcome.warnings
    return (
        diagnosis.not_finite(pair, quote_warning(warnings[0], code) if warnings else None)
        or diagnosis.rearranged(pair, _input_matrices(result))
        or diagnosis.one_of_many(pair)
        or diagnosis.miscalculated(pair, others)
    )


def quote_warning(warning: Warned, code: Listing) -> str:
    where = f" {code.place(warning.line).where}" if warning.line else ""
    return f"numpy warned{where}: {shorten(warning.text, 200).rstrip('.')}."


def _input_matrices(result: CaseResult) -> list[Array]:
    """Those among the stored inputs, and those written out in the call."""
    inputs = list(codec.decode(result.case.draws[result.draw].inputs).values())
    call = result.case.call
    for node in ast.walk(ast.parse(call)) if call.count("[") > 2 else ():
        if isinstance(node, ast.List) and node.elts and isinstance(node.elts[0], ast.List):
            with contextlib.suppress(ValueError, TypeError):
                inputs.append(ast.literal_eval(node))
    blocks = filter(None, map(real_block, inputs))
    return [block.values.astype(float, copy=False) for block in blocks if block.values.ndim == 2]
