"""Courses, their settings and their audit logs."""

from datetime import datetime

from pydantic import Field

from grader.api.framework.operations import Operations
from grader.api.framework.requests import enrolment_id
from grader.api.framework.shapes import (
    PERSON,
    Paged,
    Query,
    RequestBody,
    ResponseBody,
    Revision,
    page_of,
    unchanged,
)
from grader.handlers import site_url
from grader.services.access import course_access
from grader.services.access.course_access import CourseAccess
from grader.services.access.rights import ALLOWS, Actor, Right
from grader.services.core.context import Context
from grader.services.core.paging import page_by_id
from grader.services.courses import audit_log, course_admin
from grader.store.models.courses import Solutions

blueprint = Operations(__name__, "Courses", "/courses")


class CourseSummary(ResponseBody):
    slug: str
    title: str
    time_zone: str


class Course(CourseSummary):
    page: str | None = Field(description="Markdown.")
    solutions: Solutions = Field(description="When students may see worked solutions.")
    rights: list[Right] = Field(description="This token's, here.")
    join_url: str | None = Field(description="Null if it is turned off, or without the right `people`.")
    revision: str


class _Named(RequestBody):
    title: str
    slug: str = Field(default="", description="Letters from a to z, digits and hyphens. Else from the title.")


class NewCourse(_Named):
    time_zone: str = Field(default="UTC", description="Such as Europe/Paris.")


class CourseCopy(_Named):
    days: int = Field(default=0, description="How much later its assignments' dates are.")


class CourseChanges(RequestBody):
    title: str = unchanged()
    time_zone: str = unchanged()
    page: str = unchanged("Markdown.")
    solutions: Solutions = unchanged()
    revision: Revision = None


class _Confirmed(Query):
    confirmation: str = Field(description="The course's short name, again.")


class AuditEntry(ResponseBody):
    id: int
    at: datetime
    who: str
    action: str
    reason: str
    enrolment_id: int | None
    student_name: str | None = Field(validation_alias="student")
    exercise: str | None


class _AuditFilter(Paged):
    person: str | None = Field(default=None, description=PERSON)
    exercise: str | None = None


@blueprint.operation("GET", "any", gives=page_of(CourseSummary, "CoursePage"))
def list_courses(context: Context, actor: Actor, query: Paged) -> object:
    """List the token's courses"""
    return page_by_id(course_access.list_courses(context, actor), query.cursor)


@blueprint.operation("POST", "admin", gives=Course, status=201)
def create_course(context: Context, actor: Actor, body: NewCourse) -> object:
    """Create a course"""
    return _in_full(course_admin.create_course(context, actor, **dict(body)))


@blueprint.operation("GET /<course>", "any", gives=Course)
def get_course(course: CourseAccess) -> object:
    """Read a course, and the token's rights in it"""
    return _in_full(course)


@blueprint.operation("PATCH /<course>", "manage", gives=Course, refuses=(409,))
def change_course(course: CourseAccess, body: CourseChanges) -> object:
    """Change a course's settings"""
    return _in_full(course_admin.change_course(course, **dict(body)))


@blueprint.operation("DELETE /<course>", "manage")
def delete_course(course: CourseAccess, query: _Confirmed) -> None:
    """Delete a course, with all its work"""
    course_admin.delete_course(course, confirmation=query.confirmation)


@blueprint.operation("POST /<course>/copies", "admin", gives=Course, status=201)
def copy_course(course: CourseAccess, body: CourseCopy) -> object:
    """Copy a course for a new term

    The copy has the exercises, and the assignments as drafts. It has no people and no work.
    """
    return _in_full(course_admin.copy_course(course, **dict(body)))


@blueprint.operation("GET /<course>/audit", "read", gives=page_of(AuditEntry, "AuditPage"))
def list_audit_entries(course: CourseAccess, query: _AuditFilter) -> object:
    """List what staff changed, newest first"""
    whose = None if query.person is None else enrolment_id(course, query.person, "read")
    return audit_log.list_entries(course, enrolment_id=whose, exercise=query.exercise, cursor=query.cursor)


def _in_full(course: CourseAccess) -> object:
    page = course_access.get_course_page(course)
    return vars(course) | {
        "page": page,
        "revision": course_admin.settings_revision(course, page),
        "rights": [right for right in ALLOWS if right in course.rights],
        "join_url": course.join_token and site_url(f"/join/{course.join_token}"),
    }
