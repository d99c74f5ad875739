"""Withheld results. While a submission has a visible report, that is all its student may know of its grading.

The writer of marks decides which have one. Whatever a student can reach reads the columns below, or a mark's
`shown_` columns, and so needs neither the assignment nor the clock.
"""

from collections.abc import Mapping

from sqlalchemy import bindparam, case, exists, func, select, update
from sqlalchemy.orm import Session

from grader.engine.model.report import Report
from grader.engine.model.withheld import without_hidden
from grader.services.marks.deadlines import deadlines_for
from grader.services.outbox.outbox import ExerciseOutbox
from grader.store.models import Enrolment, Result, Submission
from grader.store.models.marks import Mark
from grader.store.models.submissions import IS_WITHHELD
from grader.store.transaction import Transaction

SHOWN_VERDICT = func.coalesce(Submission.visible_verdict, Submission.verdict)
SHOWN_SCORE = case((~IS_WITHHELD, Submission.score))
SHOWN_REPORT = func.coalesce(Submission.visible_report, Result.report)  # joined on the result that counts
_SEEM_SCORED = select(func.count()).where(
    Submission.exercise_id == Mark.exercise_id,
    Submission.enrolment_id == Mark.enrolment_id,
    SHOWN_VERDICT.in_(["passed", "failed"]),
)
SHOWN_ATTEMPTS = case((Mark.is_withheld, _SEEM_SCORED.correlate(Mark).scalar_subquery()), else_=Mark.attempts)
# Of a submission. Hand marks on any of the student's, practice included, would tell which one counts.
MAY_SHOW_MARKINGS = ~exists().where(
    Mark.exercise_id == Submission.exercise_id, Mark.enrolment_id == Submission.enrolment_id
).where(Mark.is_withheld).correlate(Submission)

_REPORTS_AT_ONCE = 200
_SET = update(Submission).where(Submission.id == bindparam("submission"))
_REPORTS = (
    select(Submission.id, Result.report)
    .join_from(Submission, Result, Result.id == Submission.result_id)
    .where(Submission.id.in_(bindparam("submissions", expanding=True)))
)


def applies(session: Session, exercise_id: int, enrolment_id: int) -> bool:
    """Whether a result that came now would be withheld."""
    role = session.scalar(select(Enrolment.role).filter_by(id=enrolment_id))
    return role is not None and deadlines_for(session, exercise_id, enrolment_id).withholds_from(role)


def withhold(session: Session, reports: Mapping[int, Report]) -> None:
    """Show these, by submission, in place of its results. The caller holds `marks.lock`."""
    rows = [
        {"submission": submission_id, "visible_verdict": report.verdict, "visible_report": report.as_json()}
        for submission_id, report in reports.items()
    ]
    if rows:
        session.connection().execute(_SET, rows)


def change(session: Transaction, exercise_id: int, is_withheld: Mapping[int, bool]) -> None:
    """Withhold or release results, by submission.

    One that is withheld only after it was graded keeps the visible part of what its student could see.
    """
    hiding, releasing = (
        [key for key in sorted(is_withheld) if is_withheld[key] is way] for way in (True, False)
    )
    for start in range(0, len(hiding), _REPORTS_AT_ONCE):
        reports = _reports(session, hiding[start : start + _REPORTS_AT_ONCE])
        withhold(session, {key: without_hidden(report) for key, report in reports.items()})
    if not releasing:
        return
    cleared = {"visible_verdict": None, "visible_report": None}
    session.connection().execute(_SET, [{"submission": key, **cleared} for key in releasing])
    outbox = ExerciseOutbox(session, exercise_id)
    if outbox.wants_results:
        for start in range(0, len(releasing), _REPORTS_AT_ONCE):
            outbox.results_counted(_reports(session, releasing[start : start + _REPORTS_AT_ONCE]))


def _reports(session: Session, submission_ids: list[int]) -> dict[int, Report]:
    rows = session.connection().execute(_REPORTS, {"submissions": submission_ids})
    return {submission_id: Report.model_validate(report) for submission_id, report in rows}
