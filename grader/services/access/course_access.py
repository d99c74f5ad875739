"""Courses, and what an actor may do in each."""

from dataclasses import dataclass

from sqlalchemy import and_, bindparam, select
from sqlalchemy.orm import Session

from grader.services.access.rights import Actor, Right, Rights, require, rights_of
from grader.services.core.context import Context
from grader.services.core.errors import NotFound
from grader.services.core.text import is_line
from grader.store.models import Course, Enrolment, Role
from grader.store.models.courses import Solutions

STARTER = "starter"

# Outer-joined to a course, this gives the enrolment of the user bound as `user_id`, if any.
OWN_ENROLMENT = and_(
    Enrolment.course_id == Course.id,
    Enrolment.user_id == bindparam("user_id"),
    Enrolment.removed_at.is_(None),
)
_COURSES = (
    select(Course, Enrolment.role)
    .outerjoin(Enrolment, OWN_ENROLMENT)
    .where(~Course.is_deleted)
    .order_by(Course.id)
)


@dataclass(frozen=True)
class CourseAccess:
    id: int
    slug: str
    title: str
    time_zone: str
    solutions: Solutions
    rights: Rights  # the actor's
    join_token: str | None  # for those who may bring people in, unless the link is turned off

    @property
    def is_staff(self) -> bool:
        return "read" in self.rights


def list_courses(context: Context, actor: Actor) -> list[CourseAccess]:
    with context.reading() as session:
        rows = session.execute(_COURSES, {"user_id": actor.user_id}).all()
    views = [_view(course, rights_of(actor, course.id, role)) for course, role in rows]
    return [view for view in views if view.rights]


def get_course(context: Context, actor: Actor, slug: str, needs: Right | None = None) -> CourseAccess:
    """Staff services start here, naming the right that they need."""
    query = _COURSES.where(Course.slug == slug)
    with context.reading() as session:
        row = session.execute(query, {"user_id": actor.user_id}).first() if is_line(slug) else None
    if not row or not (rights := rights_of(actor, row.Course.id, row.role)):
        raise NotFound("There is no such course, or you are not in it.")
    if needs:
        require(rights, needs)
    return _view(row.Course, rights)


def get_course_page(context: Context, actor: Actor, slug: str) -> str | None:
    """The course's own Markdown, if it has any."""
    course = get_course(context, actor, slug)
    with context.reading() as session:
        return session.scalars(select(Course.page).filter_by(id=course.id)).one()


def lock_course(session: Session, course_id: int) -> Course:
    """Staff's changes to one course take turns on this. Submissions do not wait for it."""
    course = session.get(Course, course_id, with_for_update={"key_share": True})
    if not course or course.is_deleted:
        raise NotFound("This course has been deleted.")
    return course


def course_to_join(context: Context, join_token: str) -> CourseAccess:
    query = select(Course).filter_by(join_token=join_token, is_joinable=True)
    with context.reading() as session:
        course = session.scalar(query) if is_line(join_token) else None
    if not course:
        raise NotFound("This link to join a course is not valid. Ask your instructor for a new one.")
    return _view(course, frozenset())


def role_on_joining(actor: Actor) -> Role:
    return "instructor" if actor.is_admin else "student"


def _view(course: Course, rights: Rights) -> CourseAccess:
    join_token = course.join_token if "people" in rights and course.is_joinable else None
    return CourseAccess(
        course.id, course.slug, course.title, course.time_zone, course.solutions, rights, join_token
    )
