"""An exercise's published versions, numbered from 1, and how they differ."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.engine.model.blobs import Files
from grader.services.access.course_access import CourseAccess
from grader.services.authoring.editing import AuthoredExercise, files_id, find_authored, published_part
from grader.services.authoring.file_changes import compare_files
from grader.services.core.errors import NotFound
from grader.services.core.paging import Page, page_within
from grader.services.core.revisions import Difference
from grader.store import parts
from grader.store.models import Exercise, ExerciseVersion
from grader.store.models.audit import AuditEntry


@dataclass(frozen=True)
class VersionEntry:
    number: int
    title: str
    published_at: datetime
    who: str | None  # from the audit log, for those who may read it
    is_current: bool
    changes_grading: bool  # from the version before it


@dataclass(frozen=True)
class VersionView:
    exercise: AuthoredExercise
    entry: VersionEntry
    files: Files
    against: int  # 0 is nothing, before the first version
    differences: list[Difference]  # from that version to this one


def list_versions(course: CourseAccess, slug: str, cursor: str | None = None) -> Page[VersionEntry]:
    """Newest first."""
    course.require("author")
    with course.context.reading() as session:
        find_authored(session, course.id, slug)
        entries = _entries(session, course, slug, versions_in(session, course.id, slug))
    return page_within(entries[::-1], cursor, key=lambda entry: entry.number)


def get_version(course: CourseAccess, slug: str, number: int, against: int | None = None) -> VersionView:
    """It is compared with the version before it, unless `against` names another."""
    course.require("author")
    against = number - 1 if against is None else against
    with course.context.reading() as session:
        exercise, versions = find_authored(session, course.id, slug), versions_in(session, course.id, slug)
        if not (1 <= number <= len(versions) and 0 <= against <= len(versions)):
            raise NotFound("The exercise has no such version.")
        old, new = (files_of(session, versions, each) for each in (against, number))
        entry = _entries(session, course, slug, versions)[number - 1]
    return VersionView(exercise, entry, new, against, compare_files(old, new))


def versions_in(session: Session, course_id: int, slug: str) -> list[ExerciseVersion]:
    query = (
        select(ExerciseVersion)
        .join(Exercise, Exercise.id == ExerciseVersion.exercise_id)
        .where(Exercise.course_id == course_id, Exercise.slug == slug)
    )
    return list(session.scalars(query.order_by(ExerciseVersion.id)))


def files_of(session: Session, versions: list[ExerciseVersion], number: int) -> Files:
    return dict(parts.read(session, versions[number - 1].files_key)) if number else {}


def number_of(versions: list[ExerciseVersion], revision: str) -> int:
    """The last version with the files that were published at this revision, or 0 if there is none."""
    numbers = {files_id(version.files_key): number for number, version in enumerate(versions, 1)}
    return numbers.get(published_part(revision), 0)


def version_action(slug: str, number: int, is_edit: bool) -> str:
    """For the audit log, which is also the record of who made each version."""
    return f"published version {number} of {slug}" if is_edit else f"rebuilt {slug} as version {number}"


def _entries(
    session: Session, course: CourseAccess, slug: str, versions: list[ExerciseVersion]
) -> list[VersionEntry]:
    who: dict[str, str] = {}
    if versions and "read" in course.rights:
        log = select(AuditEntry.action, AuditEntry.who).filter_by(
            exercise_id=versions[0].exercise_id, enrolment_id=None
        )
        who = {row.action: row.who for row in session.execute(log)}
    return [
        VersionEntry(
            number,
            version.title,
            version.created_at,
            who.get(version_action(slug, number, True)) or who.get(version_action(slug, number, False)),
            number == len(versions),
            number > 1 and version.grading_digest != versions[number - 2].grading_digest,
        )
        for number, version in enumerate(versions, 1)
    ]
