"""Getting a database ready: its tables, and the bundled course."""

import logging
import tempfile
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.exc import ProgrammingError
from sqlalchemy.orm import Session

from grader.bundled import EXERCISES
from grader.engine.building.folder import find_exercises, read_folder
from grader.engine.building.outline import Outline, read_outline
from grader.engine.building.problems import BrokenExercise, LacksPackages
from grader.engine.model.blobs import Files
from grader.engine.sandbox.faults import SandboxUnavailable
from grader.engine.sandbox.warm import Sandbox
from grader.services.access.course_access import STARTER, course_by_id
from grader.services.authoring.file_changes import files_digest
from grader.services.core.context import Context
from grader.services.core.errors import CannotStart
from grader.services.core.periodic import Periodic
from grader.services.core.text import digest, new_token
from grader.services.exercises.exercises import CURRENT_VERSION, add_version
from grader.services.exercises.hidden_draws import build_version
from grader.services.queue.lanes import move_held_jobs
from grader.store import parts, schema
from grader.store.models import Course, Exercise, ExerciseVersion, Secret

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60.0
_LOADED = "bundled_course"  # the name of its row among the secrets


def check_temporary_folder() -> None:
    """gunicorn keeps a file there, and a build its exercise's data."""
    try:
        tempfile.gettempdir()
    except FileNotFoundError:
        raise CannotStart(
            "Cannot write a temporary file. Make /tmp writable and free some space there, "
            "or set TMPDIR to another folder."
        ) from None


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


class _Loaded(BaseModel):
    """What the bundle last put in its course. Whatever differs from this, staff have changed."""

    course_id: int  # never given out again, so a deleted course stays deleted
    title: str
    page_digest: str
    positions: dict[str, int | None] = {}  # of each exercise that was ever loaded, by slug


def load_bundled_course(context: Context, sandbox: Sandbox, folder: Path = EXERCISES) -> None:
    """Add what is new or changed in the bundle, but leave alone whatever staff have edited or deleted.

    The sandbox is used only if there is an exercise to build. The homeworks are left for later.
    """
    outline = read_outline(folder)
    with context.startup_lock():
        with context.writing() as session:
            loaded = _recall(session, lock=True) or _create_course(session, outline)
            if not _follow_outline(session, loaded, outline):
                return
        for path in find_exercises(folder):
            if path.name not in outline.homeworks:
                _load_exercise(context, sandbox, outline, path)


def keep_loading_homeworks(context: Context) -> Periodic:
    """They take seconds to build, so the serving process adds them, one a step, while it answers."""
    due = list(read_outline(EXERCISES).homeworks)

    def load_next() -> bool:
        if due:
            load_homework(context, due[0])
            del due[0]  # only now, so that an outage leaves it to be tried again
        return bool(due)

    return Periodic("adding the bundled homeworks", load_next, _RETRY_SECONDS)


def load_homework(context: Context, slug: str, folder: Path = EXERCISES) -> None:
    """With no start-up lock, which would hold up another replica's start."""
    try:
        with Sandbox() as sandbox:  # of its own, so that the packages' memory is let go at once
            _load_exercise(context, sandbox, read_outline(folder), folder / slug)
    except LacksPackages as lack:
        log.info("The bundled homework %s is left out. %s", slug, lack.problems[0].message)
    except (BrokenExercise, SandboxUnavailable) as cause:
        log.warning("The bundled homework %s cannot be built here. %s", slug, cause)


def _load_exercise(context: Context, sandbox: Sandbox, outline: Outline, path: Path) -> None:
    slug, files = path.name, read_folder(path)
    with context.reading() as session:
        if not (loaded := _recall(session)) or not _is_due(session, loaded, slug, files):
            return
    built = build_version(context, sandbox, loaded.course_id, slug, files)
    with context.writing() as session:
        # Meanwhile staff may have changed the course, or another replica may have added this.
        loaded = _recall(session, lock=True) or loaded
        course_by_id(session, loaded.course_id, lock=True)
        if _is_due(session, loaded, slug, files):
            exercise = add_version(session, loaded.course_id, slug, files, built.exercise, built.secret)
            move_held_jobs(session, exercise.id)
            exercise.bundled_digest = files_digest(files)
            exercise.is_practice |= slug not in loaded.positions
            loaded.positions.setdefault(slug, exercise.position)
            _follow_outline(session, loaded, outline)


def _recall(session: Session, lock: bool = False) -> _Loaded | None:
    """With `lock`, it stays true until the transaction ends."""
    row = session.get(Secret, _LOADED, with_for_update=lock)
    return _Loaded.model_validate_json(row.value) if row else None


def _create_course(session: Session, outline: Outline) -> _Loaded:
    course = Course(slug=STARTER, title=outline.title, solutions="always", join_token=new_token())
    session.add(course)
    session.flush()
    return _Loaded(course_id=course.id, title=course.title, page_digest=digest(""))


def _follow_outline(session: Session, loaded: _Loaded, outline: Outline) -> bool:
    """Update the title, page and order, and remember them. False if the course has been deleted."""
    if not (course := course_by_id(session, loaded.course_id, lock=True)):
        return False
    if course.title == loaded.title:
        course.title = loaded.title = outline.title
    if digest(course.page or "") == loaded.page_digest:
        course.page, loaded.page_digest = outline.page, digest(outline.page)
    exercises = session.scalars(select(Exercise).filter_by(course_id=course.id)).all()
    if all(exercise.position == loaded.positions.get(exercise.slug) for exercise in exercises):
        positions = {slug: position for position, slug in enumerate(outline.exercises)}
        for exercise in exercises:
            if exercise.bundled_digest:
                exercise.position = loaded.positions[exercise.slug] = positions.get(exercise.slug)
    session.merge(Secret(name=_LOADED, value=loaded.model_dump_json()))
    return True


def _is_due(session: Session, loaded: _Loaded, slug: str, files: Files) -> bool:
    exercise = session.scalar(select(Exercise).filter_by(course_id=loaded.course_id, slug=slug))
    if not exercise:
        return slug not in loaded.positions and course_by_id(session, loaded.course_id) is not None
    if exercise.bundled_digest in (None, files_digest(files)):
        return False
    current = select(ExerciseVersion.files_key).join_from(Exercise, ExerciseVersion, CURRENT_VERSION)
    stored = session.scalars(current.where(Exercise.id == exercise.id)).one()
    return files_digest(parts.read(session, stored)) == exercise.bundled_digest
