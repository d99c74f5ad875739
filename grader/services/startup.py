"""Getting a database ready: its tables, and the bundled course."""

from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import ProgrammingError

from grader.authoring.build import build
from grader.authoring.folder import find_exercises, read_folder
from grader.bundled import EXERCISES
from grader.sandbox.warm import Sandbox
from grader.services.context import Context
from grader.services.courses import STARTER
from grader.services.errors import CannotStart
from grader.services.exercises import add_version
from grader.services.outline import Outline, read_outline
from grader.services.text import digest, new_token
from grader.store import schema
from grader.store.models import Course, Exercise


def schema_is_current(context: Context) -> bool:
    with context.reading() as session:
        state = schema.schema_state(session.connection())
    if state == "ahead":
        raise CannotStart(
            f"The database at {context.database.location} was set up by a later release of grader, "
            "or by another program. Upgrade grader, or give it a database of its own."
        )
    return state == "current"


def migrate(context: Context) -> None:
    with context.startup_lock():
        if schema_is_current(context):
            return
        try:
            with context.writing() as session:
                schema.upgrade(session.connection())
        except ProgrammingError as error:
            cause = str(error.orig).partition("\n")[0]
            raise CannotStart(
                f"Cannot create the tables at {context.database.location}: {cause}. "
                "Give grader a database of its own, owned by the user in GRADER_DATABASE_URL."
            ) from error


def load_bundled_course(context: Context, sandbox: Sandbox, folder: Path = EXERCISES) -> None:
    """Add each bundled exercise that is new or changed. The sandbox is used only if there is one."""
    with context.startup_lock():
        outline = read_outline(folder)
        course_id, loaded = _starter_course(context, outline)
        for path in find_exercises(folder):
            files = read_folder(path)
            files_digest = digest(*(part for file in sorted(files.items()) for part in file))
            if loaded.get(path.name) == files_digest:
                continue
            built = build(sandbox, files)
            with context.writing() as session:
                exercise = add_version(session, course_id, path.name, files, built)
                exercise.bundled_digest = files_digest
                exercise.is_practice |= path.name not in loaded
        with context.writing() as session:
            positions = {slug: position for position, slug in enumerate(outline.exercises)}
            for exercise in session.scalars(select(Exercise).filter_by(course_id=course_id)):
                exercise.position = positions.get(exercise.slug)


def _starter_course(context: Context, outline: Outline) -> tuple[int, dict[str, str | None]]:
    """Its id, and the digest last loaded for each slug."""
    with context.writing() as session:
        course = session.scalar(select(Course).filter_by(slug=STARTER))
        if not course:
            course = Course(slug=STARTER, solutions="always", join_token=new_token())
            session.add(course)
        course.title, course.page = outline.title, outline.page
        session.flush()
        exercises = session.scalars(select(Exercise).filter_by(course_id=course.id))
        return course.id, {exercise.slug: exercise.bundled_digest for exercise in exercises}
